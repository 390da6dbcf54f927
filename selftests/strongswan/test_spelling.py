# SPDX-License-Identifier: GPL-2.0-or-later
"""Replacing gcm with cwc in an ESP proposal changes the cipher, and nothing else."""

import re
from subprocess import CalledProcessError

import pytest

from scripts.hosts import strongswan
from scripts.hosts.gateway import DEBIAN_12, DEBIAN_13, gateways, site
from scripts.hosts.network import two_hosts

pytestmark = pytest.mark.kernels("uml")

TABLE = "src/libstrongswan/crypto/proposal/proposal_keywords_static.txt"


def keywords(suite):
    """strongSwan's own, with the transform type and the algorithm of each."""
    text = (strongswan.source(suite) / TABLE).read_text()
    return re.findall(r"^(\w+), +(\w+), +(\w+),", text, re.M)


def spellings():
    return [name for name, _, alg in keywords(DEBIAN_13) if alg.startswith("ENCR_AES_GCM")]


def combinations():
    """What check_proposal() has a rule for: each kind of transform beside an AEAD, and mixtures."""
    others = "sha256 sha2_256-ecp256 auth256 prfsha256 x25519 modpnone-x25519 esn noesn-esn"
    others += " aes128ccm16 chacha20poly1305 aes256gcm8 aes128gmac aes128 aes128-sha256 null"
    proposals = [f"aes128gcm16-{other}" for other in others.split()]
    return [*proposals, "sha256-aes128gcm16", "aes128ccm16-aes128gcm16", "aes128gcm16 - sha1"]


def every_neighbour():
    """One keyword for each algorithm that both releases have."""
    common = set(keywords(DEBIAN_12)) & set(keywords(DEBIAN_13))
    names = {(kind, alg): name for name, kind, alg in sorted(common)}
    return [f"aes128gcm16-{name}" for name in names.values()]


@pytest.fixture(scope="module")
def pair(guest):
    with two_hosts(guest) as net, gateways(net, DEBIAN_12, DEBIAN_13) as (west, east):
        west.start(site("west"))
        east.start(site("east"))
        yield west, east


def outcome(pair, proposal):
    try:
        for peer in pair:
            peer.reload(site(peer.name, f"esp_proposals = {proposal}\n start_action = none"))
    except CalledProcessError:
        return "does not load"
    try:
        pair[0].initiate()
    except CalledProcessError:
        return "fails"
    return pair[0].cipher()


def check(pair, proposals):
    outcomes = set()
    for proposal in proposals:
        control = outcome(pair, proposal)
        # With every gcm replaced, and with only the first.
        for twin in dict.fromkeys(proposal.replace("gcm", "cwc", count) for count in (-1, 1)):
            assert outcome(pair, twin) == control.replace("GCM", "CWC"), twin
        outcomes.add(control)
    return outcomes


def test_one_of_each_kind(pair):
    samples = "aes192gcm96", "aes128gcm16-sha256-ecp256", "aes256gcm8-aes128gcm16"
    assert len(check(pair, samples)) == 3


@pytest.mark.thorough
def test_every_spelling(pair):
    assert len(check(pair, spellings())) == 9


@pytest.mark.thorough
def test_the_rules_of_a_proposal(pair):
    assert {"does not load", "ESP:AES_GCM_16-128"} < check(pair, combinations())


@pytest.mark.slow
def test_beside_every_other_algorithm(pair):
    assert {"does not load", "ESP:AES_GCM_16-128"} < check(pair, every_neighbour())
