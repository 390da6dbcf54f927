# SPDX-License-Identifier: GPL-2.0-or-later
"""Two hosts inside one guest, each a network namespace.

    +------------ west ------------+            +------------ east ------------+
    | lo             eth0          |    veth    | eth0           lo            |
    | 10.1.0.1       192.0.2.1     +------------+ 192.0.2.2      10.2.0.1      |
    | fd00:1::1      2001:db8::1   |            | 2001:db8::2    fd00:2::1     |
    +------------------------------+            +------------------------------+
      its site       its address                  its address    its site

Transport mode protects traffic between the addresses, and tunnel mode between the sites.
Either both hosts run the kernel's IPsec, or east falls silent and peer.py speaks for it, by
sending and receiving raw frames on east's eth0. Nothing leaves the guest.
"""

import itertools
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scripts.guest import Guest, images

NETTOOL = Path(__file__).with_name("nettool.c")
RECORDINGS = itertools.count()
# These take the clock out of what a host sends. They are under /proc/sys/net.
SETTINGS = {
    # No device speaks unasked, not even a tunnel that a test adds, and no address comes late.
    "ipv6/conf/*/router_solicitations": 0,
    "ipv6/conf/*/accept_dad": 0,
    # TCP would size its bursts by the round trip's time, join writes that come quickly,
    # and repeat a segment whose answer is a few milliseconds late.
    "ipv4/tcp_min_tso_segs": 45,
    "ipv4/tcp_autocorking": 0,
    "ipv4/tcp_early_retrans": 0,
}


def wait_until(condition: Callable[[], object], what: str, timeout: float = 120) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.05)


def install_program(guest: Guest, source: Path = NETTOOL) -> None:
    """Compile a C program, and put it on the guest's PATH."""
    path = f"/usr/bin/{source.stem}"
    if guest.run(f"test -x {path}", check=False).returncode:
        guest.put(path, images.program(source, guest.machine))


@contextmanager
def recording(guest: Guest, command: str) -> Iterator[bytearray]:
    """Run a background command of nettool's during the block. Yield what will hold its output.

    Raise if it missed a frame.
    """
    output = bytearray()
    path = f"/tmp/nettool-{next(RECORDINGS)}"
    pid = int(guest.run(f"nettool {command} >{path}").stderr)
    yield output
    # A process that has exited has no file descriptors, even before it is reaped.
    wait = f"while [ -e /proc/{pid}/fd/1 ]; do sleep 0.01; done"
    recorded = guest.run(f"kill {pid} && {wait} && cat {path} && rm {path}").stdout
    if missed := int.from_bytes(recorded[-4:]):
        raise AssertionError(f"the capture missed {missed} frames")
    output += recorded[:-4]


def pack(frames: Iterable[bytes]) -> bytes:
    """Return nettool's stream of frames."""
    return b"".join(len(frame).to_bytes(4) + frame for frame in frames)


def unpack(stream: bytes) -> list[bytes]:
    frames, at = [], 0
    while at < len(stream):
        end = at + 4 + int.from_bytes(stream[at : at + 4])
        frames.append(stream[at + 4 : end])
        at = end
    return frames


@dataclass(frozen=True)
class Host:
    """A network namespace. address and site are indexed by IP version."""

    guest: Guest
    name: str
    mac: str
    address: dict[int, str]
    site: dict[int, str]

    def sh(self, command: str) -> str:
        return self.guest.sh(f"ip netns exec {self.name} sh -ec {shlex.quote(command)}")

    def ip(self, *commands: str) -> str:
        """Run any number of ip commands, in one process."""
        batch = "".join(f"{command}\n" for command in commands).encode()
        return self.guest.run(f"ip -n {self.name} -batch -", input=batch).stdout.decode()

    def refusals(self, commands: Iterable[str]) -> set[str]:
        """Run ip commands that must all fail, and return the reasons given."""
        lines = (f"! ip -n {self.name} {shlex.join(command.split())} 2>&1" for command in commands)
        return set(self.guest.sh(" && ".join(lines)).splitlines())

    def wording(self, reason: str) -> str:
        """Return how this kernel gives a reason. Before 6.1, xfrm has only an errno."""
        errno = "Function not implemented" if "not found" in reason else "Invalid argument"
        bare = self.guest.version < (6, 1) and reason.startswith("Error: ")
        return f"RTNETLINK answers: {errno}" if bare else reason

    def xfrm_errors(self) -> dict[str, int]:
        """Return the counters of /proc/net/xfrm_stat that are not zero."""
        rows = (line.split() for line in self.sh("cat /proc/net/xfrm_stat").splitlines())
        return {name: int(count) for name, count in rows if int(count)}

    def ping(self, src: str, dst: str, size: int = 56) -> None:
        """Ask every second until dst answers, or raise. Both ends may fragment."""
        self.sh(f"ping -c 1 -w 60 -M dont -s {size} -I {src} {dst}")

    def ping_once(self, src: str, dst: str, size: int = 56) -> None:
        """The same with exactly one request, however late its answer, for a test that counts."""
        self.sh(f"ping -c 1 -W 60 -M dont -s {size} -I {src} {dst}")

    def pings_received(self, counter: str = "InEchos") -> int:
        """Return how many IPv4 echo requests, or with InEchoReps replies, have got past IPsec."""
        names, counts = (line.split() for line in self.sh("grep Icmp: /proc/net/snmp").splitlines())
        return int(counts[names.index(counter)])

    def ip_packets_received(self) -> int:
        """Return how many unicast packets have reached IP. What GRO has merged counts once."""
        rows = [line.split() for line in self.sh("cat /proc/net/snmp /proc/net/snmp6").splitlines()]
        ipv6 = {row[0]: int(row[1]) for row in rows if row[0].startswith("Ip6")}
        ipv4 = int(rows[1][rows[0].index("InReceives")])
        return ipv4 + ipv6["Ip6InReceives"] - ipv6["Ip6InMcastPkts"]

    def accept_esp_in_udp(self, gro: bool = False) -> None:
        self.guest.run(f"nettool encap {self.name} {gro:d} >/dev/null")

    def send(self, frames: Iterable[bytes], times: int = 1) -> None:
        self.guest.run(f"nettool send {self.name} eth0 {times}", input=pack(frames), timeout=1800)

    def exchange(self, frames: Iterable[bytes], replies: int) -> list[bytes]:
        """Send Ethernet frames, and return the first that arrive."""
        command = f"nettool exchange {self.name} eth0 {replies}"
        return unpack(self.guest.run(command, input=pack(frames)).stdout)

    @contextmanager
    def capture(self, device: str = "eth0") -> Iterator[list[bytes]]:
        """Yield a list that, after the block, holds the unicast IP frames that passed."""
        frames: list[bytes] = []
        with recording(self.guest, f"capture {self.name} {device}") as stream:
            yield frames
        frames += unpack(bytes(stream))


@dataclass(frozen=True)
class Network:
    guest: Guest
    west: Host
    east: Host

    def both_ways(self) -> list[tuple[Host, Host]]:
        return [(self.west, self.east), (self.east, self.west)]


def bring_up(west: Host, east: Host) -> None:
    """The end that comes up first drops what it sends until the kernel has noticed its carrier."""
    settings = "; ".join(
        f"for file in /proc/sys/net/{name}; do echo {value} >$file; done"
        for name, value in SETTINGS.items()
    )
    west.sh(f"{settings}; ip link set eth0 up")
    east.sh(f"{settings}; ip link set eth0 up")
    wait_until(lambda: "state UP" in west.ip("link show eth0"), "the link to come up")


def configure(host: Host, other: Host) -> None:
    host.ip(
        "link set lo up",
        f"address add {host.address[4]}/24 dev eth0",
        f"address add {host.address[6]}/64 dev eth0 nodad",
        *(
            command
            for v in (4, 6)
            for command in (
                f"address add {host.site[v]} dev lo",
                f"neighbour add {other.address[v]} lladdr {other.mac} dev eth0",
                f"route add {other.site[v]} via {other.address[v]}",
            )
        ),
    )


@contextmanager
def two_hosts(guest: Guest, mtu: int = 1500) -> Iterator[Network]:
    """Build the network; afterwards end the processes in it, and remove it."""
    west, east = (
        Host(
            guest,
            name,
            mac=f"02:00:00:00:00:0{n}",
            address={4: f"192.0.2.{n}", 6: f"2001:db8::{n}"},
            site={4: f"10.{n}.0.1", 6: f"fd00:{n}::1"},
        )
        for n, name in enumerate(("west", "east"), 1)
    )
    install_program(guest)
    # If both ends have the same index, the kernel takes up to a second to notice the carrier.
    ends = [
        f"eth0 netns {host.name} index {index} address {host.mac} mtu {mtu}"
        for index, host in enumerate((west, east), 101)
    ]
    links = f"netns add west\nnetns add east\nlink add {ends[0]} type veth peer {ends[1]}\n"
    guest.run("ip -batch -", input=links.encode())
    try:
        bring_up(west, east)
        configure(west, east)
        configure(east, west)
        yield Network(guest, west, east)
    finally:
        # A closed socket can keep a namespace alive for minutes, so its SAs go first.
        guest.run(
            """for ns in west east; do
                kill -9 $(ip netns pids $ns) 2>/dev/null
                ip -n $ns xfrm state flush && ip netns delete $ns || exit
            done"""
        )
