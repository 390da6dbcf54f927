# SPDX-License-Identifier: GPL-2.0-or-later
"""Every strongswan.conf setting that the manual prints works when it is pasted."""

import re
import textwrap

import pytest

from scripts.guest.guest import CommandError
from scripts.hosts.gateway import EXAMPLES, gateway, gateways, site
from selftests.harness import manual

pytest_plugins = ["selftests.ipsec.fixtures"]

TOP_SECTION = r"(?:charon[\w-]*|libstrongswan|swanctl)"
# strongSwan's own manual names a setting by such a path, but its parser refuses one.
DOTTED = re.compile(rf"\b{TOP_SECTION}(?:\.[\w-]+)+`?\s*=")
# The only proposal that a snippet needs to end up with AES-CWC.
PROPOSALS = {
    "prefer": "aes128gcm16",
    "send_vendor_id": "aes128cwc16",
    "accept_private_algs": "aes128cwc16",
}


def snippets():
    """Return the blocks that open a section of strongswan.conf, fenced or indented."""
    pattern = rf"^( *){TOP_SECTION} *\{{(?:.*\}}$|(?s:.*?)^\1\}})"
    found = (re.finditer(pattern, text, re.M) for text in manual.pages().values())
    return sorted({textwrap.dedent(match[0]) + "\n" for matches in found for match in matches})


def setting(snippet):
    return re.search(r"(\w+) *=", snippet)[1]


def paste(peer, text):
    peer.sh("rm -f /etc/strongswan.d/send-vendor-id.conf")
    peer.guest.run(f"cat >>{peer.root}/etc/strongswan.conf", text.encode())


def test_no_page_or_example_prints_a_dotted_setting():
    examples = {str(path): path.read_text() for path in EXAMPLES.rglob("*") if path.is_file()}
    texts = manual.pages() | examples
    assert [(name, found) for name in texts for found in DOTTED.findall(texts[name])] == []


def test_each_setting_has_a_snippet():
    assert {setting(snippet) for snippet in snippets()} == set(PROPOSALS)


@pytest.mark.kernels("uml")
@pytest.mark.parametrize("snippet", snippets(), ids=setting)
def test_a_pasted_snippet_takes_effect(net, snippet):
    with gateways(net) as peers:
        for peer in peers:
            paste(peer, snippet)
            peer.start(site(peer.name, f"esp_proposals = {PROPOSALS[setting(snippet)]}"))
        peers[0].initiate()
        assert peers[0].cipher() == "ESP:AES_CWC_16-128"


@pytest.mark.kernels("uml")
def test_the_dotted_form_stops_charon(net):
    line = "charon.plugins.cwc.prefer = yes\n"
    assert DOTTED.search(line)
    with gateway(net.west) as west:
        paste(west, line)
        with pytest.raises(CommandError):
            west.start(site("west"))
        assert "syntax error" in west.log()
