# SPDX-License-Identifier: GPL-2.0-or-later
"""xfrm_cwc loads without being asked for, and never past an administrator's block.

test_install.py does the same with systemd and DKMS.
"""

import re

import pytest

from scripts.guest.cache import CHECKOUT
from selftests.harness import manual
from selftests.harness.groups import STOCK
from selftests.harness.manual import commands
from tools.cwc_check.modules import OURS

pytestmark = pytest.mark.kernels(*STOCK)

README = "".join(manual.commands("README.md")["A first tunnel"])
# What systemd-modules-load does.
BOOT = "for name in $(sed /^#/d /lib/modules-load.d/*); do modprobe --use-blacklist $name; done"
AS_A_USER = "su nobody -c '/sbin/ip xfrm state'"
BLOCKS = {
    "00-first": "install {} /bin/false",
    "zz-last": "install {} /bin/false",
    "site": "blacklist {}",
}


def expect_the_readme_to_work(guest):
    assert guest.sh(f"set -e\n{README}ip xfrm state").count("aead cwcesp(cwc(aes))") == 2


def test_a_block_holds(fresh_guest):
    """In an order in which no module has been pinned before its turn."""
    guest = fresh_guest
    guest.run("mkdir -p /etc/modprobe.d")
    # xfrm_user itself would bring in a blacklisted xfrm_algo.
    for modules in ["xfrm_algo", "xfrm_user"], ["xfrm_cwc"], ["xfrm_user"], ["cwc"]:
        for name, line in BLOCKS.items():
            rules = "".join(f"{line.format(module)}\n" for module in modules)
            file = f"/etc/modprobe.d/{name}.conf"
            uses = f"(set -e\n{README})" if modules == ["cwc"] else f"{BOOT}; {AS_A_USER}"
            script = f"rmmod xfrm_user; cat >{file}; {uses}; rm {file}; cat /proc/modules"
            listing = guest.run(script, rules.encode()).stdout.decode()
            assert not {*re.findall(r"^\w+", listing, re.M)} & {*modules}, rules
            assert ("xfrm_user " in listing) == ("xfrm_user" not in modules)

    expect_the_readme_to_work(guest)
    # modprobe ignores the "install" line of a module that has a softdep.
    assert guest.sh(f"modinfo --field=softdep {' '.join(OURS)}") == ""


@pytest.mark.thorough
@pytest.mark.parametrize("event", ["boot", "installation"])
def test_the_readme_works_where_xfrm_came_first(fresh_guest, event):
    """As where xfrm is built in, the kernel then requests no module."""
    guest = fresh_guest
    guest.put("/tmp/install-support", (CHECKOUT / "scripts/package/install-support").read_bytes())
    load = {"boot": BOOT, "installation": "/tmp/install-support load $(uname -r)"}[event]
    (keep_out,) = commands("docs/install.md")["When the modules load"]

    guest.run("modprobe --config=/dev/null xfrm_user; /tmp/install-support load another-kernel")
    guest.run(f"mkdir -p /etc/modprobe.d; {keep_out}{load}")
    assert "xfrm_cwc" not in guest.sh("cat /proc/modules")

    guest.run(f"rm /etc/modprobe.d/cwc-local.conf; {load}")
    expect_the_readme_to_work(guest)
