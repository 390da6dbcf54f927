# SPDX-License-Identifier: GPL-2.0-or-later
"""ipsec-only.service under Debian's own systemd, installed and removed as the manual says.

West boots as a container in the guest. A reboot also takes from its network namespace all that a
real one would: the firewall's tables, the SAs and the policies.
"""

import shlex
import subprocess
from dataclasses import dataclass

import pytest

from scripts.guest.cache import CHECKOUT
from scripts.hosts import strongswan
from scripts.hosts.gateway import Gateway, gateway
from scripts.hosts.network import two_hosts, wait_until
from selftests.harness import manual
from selftests.ipsec.leaks import VERSIONS, in_clear, load_rule, try_ping
from selftests.ipsec.test_manual import enter

pytestmark = pytest.mark.kernels("6.12")

OURS, THEIRS = "ipsec_only", "another_tool"
SECOND_RELEASE = "0052a62"
UNITS = {
    # This loads its table before anything else does, so that any flush would remove it.
    "another-tool": f"""
        [Unit]
        DefaultDependencies=no
        Before=nftables.service ipsec-only.service network.service
        [Service]
        ExecStart=nft add table inet {THEIRS}
        """,
    # This is ordered as ifupdown's unit is, and records the tables as the network comes and goes.
    "network": """
        [Unit]
        DefaultDependencies=no
        After=network-pre.target
        Before=shutdown.target
        Conflicts=shutdown.target
        [Service]
        ExecStart=sh -c 'nft list tables >/tables-at-start'
        ExecStop=sh -c 'nft list tables >/tables-at-stop'
        """,
}


def names(listing):
    return {line.split()[-1] for line in listing.splitlines()}


@dataclass
class Machine:
    host: Gateway
    pid: int = 0

    def boot(self):
        guest, root = self.host.guest, self.host.root
        self.host.ip("xfrm state flush", "xfrm policy flush")
        self.host.sh("nft flush ruleset; rm -rf /tables-at-* /run/*")
        start = "/usr/bin/env container=test unshare --pid --mount-proc --fork"
        enter = f"nsenter --net=/run/netns/west chroot {root}"
        parent = int(guest.sh(f"{enter} {start} /lib/systemd/systemd >/dev/null 2>&1 & echo $!"))
        wait_until(lambda: self.has("/tables-at-start"), "the network to start")
        self.pid = int(guest.get(f"/proc/{parent}/task/{parent}/children"))
        self.sh("systemctl start multi-user.target")

    def shut_down(self):
        self.host.guest.run(f"kill -38 {self.pid}")  # SIGRTMIN+4 asks systemd to power off
        gone = f"test -e /proc/{self.pid}"
        wait_until(lambda: self.host.guest.run(gone, check=False).returncode, "the shutdown")

    def reboot(self):
        self.shut_down()
        self.boot()

    def has(self, path):
        return not self.host.guest.run(f"test -e {self.host.root}{path}", check=False).returncode

    def sh(self, command):
        inside = f"nsenter -t {self.pid} -m -n -p -r -w"
        return self.host.guest.sh(f"{inside} /bin/sh -ec {shlex.quote(command)}")

    def tables(self, when=""):
        return names(self.host.sh(f"cat /tables-at-{when}" if when else "nft list tables"))

    def follow(self, page, heading):
        for where, commands in manual.steps(page, heading):
            if where in ("A", "west", "both"):
                self.sh(commands)
                assert THEIRS in self.tables()


@pytest.fixture
def net(fresh_guest):
    with two_hosts(fresh_guest) as network:
        yield network


@pytest.fixture
def west(net):
    with gateway(net.west, others=("systemd", "nftables", "util-linux", "sed")) as host:
        host.unpack(strongswan.tar("-C", CHECKOUT, "ipsec/examples"))
        # Debian's other services have nothing to do here, and take long in an emulator.
        host.sh("cd /lib/systemd; rm -r system/*.wants system-generators; mkdir -p /sys")
        # Without an ID this would be a first boot, at which systemd enables every unit.
        host.sh("systemd-machine-id-setup")
        for name, text in UNITS.items():
            rest = "Type=oneshot\nRemainAfterExit=yes\n[Install]\nWantedBy=multi-user.target\n"
            path = f"{host.root}/etc/systemd/system/{name}.service"
            host.guest.put(path, (text + rest).encode(), mode=0o644)
        host.sh(f"systemctl --root=/ enable {' '.join(UNITS)}")
        machine = Machine(host)
        machine.boot()
        yield machine


def leaked(net):
    with net.west.capture() as frames:
        for v in VERSIONS:
            try_ping(net.west, net.west.site[v], net.east.site[v])
    return in_clear(net.west, frames)


def set_up_the_tunnel(net):
    """Follow docs/ipsec.md as after west's reboot, starting in a new shell."""
    net.east.sh(manual.commands("docs/ipsec.md")["Taking it down, and changing keys"][0])
    hosts = {"A": [net.west], "B": [net.east], "both": [net.west, net.east]}
    (_, keys), *steps = manual.steps("docs/ipsec.md", "A tunnel")
    enter(net.east, enter(net.west, keys))
    for where, commands in steps:
        for host in hosts[where]:
            enter(host, commands)


def test_a_hand_keyed_tunnel_leaks_nothing_after_a_reboot(net, west):
    set_up_the_tunnel(net)
    west.follow("docs/ipsec.md", "Protect it across a reboot")
    load_rule(net.east, "site-to-site")
    net.west.ping_once(net.west.site[4], net.east.site[4])

    west.shut_down()
    assert west.tables("stop") == west.tables() == {OURS, THEIRS}
    west.boot()
    assert west.tables("start") == {OURS, THEIRS}
    # The rule came first by systemd's ordering, and not by winning a race.
    order = west.sh("systemctl show -p After -p ActiveState network-pre.target").split()
    assert "ActiveState=active" in order and "ipsec-only.service" in "".join(order)
    assert not leaked(net)
    set_up_the_tunnel(net)

    west.follow("docs/drop-rule.md", "Change it, and see what it drops")
    west.sh("echo mistake >>/etc/ipsec-only.nft; if systemctl reload ipsec-only; then false; fi")
    west.sh("systemctl stop ipsec-only")
    assert west.tables() == {OURS, THEIRS}

    west.follow("docs/drop-rule.md", "Remove it")
    assert west.tables() == {THEIRS}
    west.reboot()
    assert west.tables("start") == {THEIRS}
    assert leaked(net) == {4, 6}


def test_the_rule_outlives_the_flushes_of_nftables_service(west):
    west.follow("docs/drop-rule.md", "Install it")
    west.sh("systemctl enable nftables")
    west.reboot()
    # Debian's own table is "filter". That the other tool's has gone is why the manual avoids this.
    assert west.tables("start") == {OURS, "filter"}
    for verbs in "reload", "restart", "stop start":
        for verb in verbs.split():
            west.sh(f"systemctl {verb} nftables")
        wait_until(lambda: not west.sh("systemctl list-jobs --no-legend"), "systemd's jobs")
        assert west.tables() == {OURS, "filter"}


@pytest.mark.thorough
def test_upgrading_from_the_second_releases_rule(net, west):
    """Its file works as it is with the new unit, and the change leaves no gap."""
    show = ["git", "show", f"{SECOND_RELEASE}:ipsec/examples/site-to-site/west.nft"]
    old = subprocess.run(show, cwd=CHECKOUT, capture_output=True, text=True)
    if old.returncode:
        pytest.skip(f"this checkout's history lacks {SECOND_RELEASE}")
    west.host.put("/etc/ipsec-only.nft", old.stdout)
    west.sh("""echo 'include "/etc/ipsec-only.nft"' >>/etc/nftables.conf""")
    west.sh("systemctl enable nftables")
    west.reboot()
    assert leaked(net) == {6}

    _, unit = manual.steps("docs/drop-rule.md", "Install it")[-1]
    west.sh(f"{unit}systemctl disable nftables; sed -i /ipsec-only/d /etc/nftables.conf")
    assert leaked(net) == {6}
    west.reboot()
    assert west.tables("start") == {OURS, THEIRS}
    assert leaked(net) == {6}

    west.sh("cp ipsec/examples/site-to-site/west.nft /etc/ipsec-only.nft")
    west.sh("systemctl reload ipsec-only")
    assert not leaked(net)


def test_every_page_loads_the_rule_in_the_same_way():
    _, unit = manual.steps("docs/drop-rule.md", "Install it")[-1]
    assert unit in manual.commands("docs/ipsec.md")["Protect it across a reboot"]
    assert unit in manual.commands("docs/strongswan.md")["From nothing to a tunnel"]
