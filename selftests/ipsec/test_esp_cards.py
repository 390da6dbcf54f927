# SPDX-License-Identifier: GPL-2.0-or-later
"""A network card is never given our SAs. nfp's driver takes a cipher numbered 0 for none at all."""

from contextlib import contextmanager

import pytest

from scripts.guest.cache import CHECKOUT
from scripts.hosts.network import two_hosts
from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec import foreign
from selftests.ipsec.transfer import transfer

pytest_plugins = ["selftests.ipsec.fixtures"]

WITH_NFP = "6.12", "7.3"
NFP = "drivers/net/ethernet/netronome/nfp"
KBUILD = f"""
ccflags-y := -I$(src)/{NFP}
obj-m := nfp_mock.o
nfp_mock-y := nfp_card.o {NFP}/crypto/ipsec.o
"""


@contextmanager
def card(net):
    """Give west the device nfp0, and yield a function that counts the messages to it."""
    guest = net.guest
    own = {"nfp_card.c": (CHECKOUT / "selftests/ipsec/nfp_card.c").read_text()}
    built = foreign.build(guest.kernel, [f"{NFP}/**/*.h", f"{NFP}/crypto/ipsec.c"], KBUILD, own=own)
    foreign.insert(guest, built / "nfp_mock.ko")
    guest.run("ip link set nfp0 netns west")
    with foreign.esp_offload(net):
        yield lambda: int(guest.get("/sys/module/nfp_mock/parameters/messages"))
    foreign.remove(guest, ["nfp_mock"])


def offloaded(sa, device, direction="out"):
    return f"{sa.add()} offload dev {device} dir {direction}"


def refusals(net, *suites):
    sas = [suite.new_sa(net.west, net.east) for suite in suites]
    return net.west.refusals(offloaded(sa, "nfp0", way) for sa in sas for way in ("in", "out"))


def expect_only_gcm_on_the_card(net):
    cwc = Suite(icv_size=8), Suite(version=6, key_size=24, icv_size=12), Suite(key_size=32)
    unsupported = "Error: nfp_mock: Unsupported {}.".format
    with card(net) as messages:
        assert refusals(net, *cwc) == {unsupported("encryption algorithm for offload")}
        assert refusals(net, Suite("cbc")) == {unsupported("authentication algorithm")}
        assert messages() == 0
        assert net.west.ip("xfrm state list") == ""

        net.west.ip(offloaded(Suite("gcm").new_sa(net.west, net.east), "nfp0"))
        assert messages() == 1
        assert "dev nfp0 dir out" in net.west.ip("xfrm state list")


@pytest.mark.kernels(*WITH_NFP)
def test_nfp_refuses_the_rows_of_xfrm_cwc(net):
    expect_only_gcm_on_the_card(net)


@pytest.mark.slow
@pytest.mark.kernels(*WITH_NFP)
def test_nfp_refuses_the_rows_of_the_patch(fresh_guest):
    patch, table = (CHECKOUT / "ipsec/xfrm.patch").read_text(), "net/xfrm/xfrm_algo"
    built = foreign.build(fresh_guest.kernel, [f"{table}.c"], f"obj-m := {table}.o\n", patch)
    foreign.insert(fresh_guest, built / "xfrm_algo.ko")
    fresh_guest.run("modprobe xfrm_cwc")
    assert "redirecting nothing" in fresh_guest.log
    with two_hosts(fresh_guest) as net:
        expect_only_gcm_on_the_card(net)


@pytest.mark.kernels("uml", soak=True)
def test_a_device_without_offload_leaves_the_sa_to_software(net):
    suite = Suite()
    with foreign.esp_offload(net):
        eastbound, _ = connect(net, suite)
        net.west.ip(eastbound.delete(), offloaded(eastbound, "eth0"))
        transfer(net.west, suite.inner(net.west), net.east, suite.inner(net.east), size=50_000)
        assert "offload" not in net.west.ip("xfrm state list")
        assert net.east.xfrm_errors() == {}
