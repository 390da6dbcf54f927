# SPDX-License-Identifier: GPL-2.0-or-later
"""Random bytes through TCP between two hosts, with a checksum taken at each end.

A transfer also fails if a capture shows no IPsec, or two packets with the same SPI and IV.
"""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scripts.hosts.network import Host, Network, wait_until
from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec.ivs import unique_ivs

CHUNK = 65536


def pipeline(
    source: str, sender: Host, src: str, receiver: Host, dst: str, how: str = "tcp"
) -> str:
    """Return a script that prints the sums of what the source command wrote and what arrived."""
    tcp = f"nettool {how} {sender.name} {src} {receiver.name} {dst}"
    return f"{{ {{ {source} | tee /dev/fd/3 | {tcp} | sha256sum >&4; }} 3>&1 | sha256sum; }} 4>&1"


def check(output: str) -> None:
    sums = output.splitlines()
    if len(sums) != 2 or sums[0] != sums[1]:
        raise AssertionError(f"the TCP transfer did not arrive whole:\n{output}")


def transfer(sender: Host, src: str, receiver: Host, dst: str, size: int = 4 * CHUNK) -> None:
    """Send size bytes from the address src to dst; raise unless they arrive."""
    script = pipeline(f"head -c {size} /dev/urandom", sender, src, receiver, dst)
    with unique_ivs(sender, receiver):
        check(sender.guest.sh(f"exec 2>&1; {script}"))


def send_bursts(net: Network, suite: Suite, count: int = 100) -> None:
    """Over new SAs, write 8,000 bytes and then 10, count times. The caller checks the IVs."""
    connect(net, suite)
    ends = net.west, suite.inner(net.west), net.east, suite.inner(net.east)
    script = pipeline(f"head -c {8010 * count} /dev/urandom", *ends, how="bursts")
    check(net.guest.sh(f"exec 2>&1; {script}"))


@contextmanager
def transferring(
    sender: Host, src: str, receiver: Host, dst: str, cpu: int = 0
) -> Iterator[Callable[[], int]]:
    """Keep one connection sending on this CPU throughout the block; raise unless all arrives.

    Yields a function that returns how many bytes have been written to it so far.
    """
    guest = sender.guest
    folder = guest.sh("cd $(mktemp -d) && touch chunks go && pwd").strip()
    source = f"while [ -e go ] && head -c {CHUNK} /dev/urandom; do echo >>chunks; done"
    script = f"taskset -c {cpu} sh -c {shlex.quote(pipeline(source, sender, src, receiver, dst))}"

    def written() -> int:
        return CHUNK * len(guest.get(f"{folder}/chunks"))

    def done() -> bool:
        return not guest.run(f"test -e {folder}/done", check=False).returncode

    with unique_ivs(sender, receiver):
        guest.run(f"cd {folder}; ({script}; touch done) </dev/null >sums 2>&1 &")
        try:
            wait_until(lambda: written() or done(), "the transfer to start")
            yield written
        finally:
            guest.run(f"rm {folder}/go")
        wait_until(done, "the transfer to end", timeout=300)
        check(guest.sh(f"cat {folder}/sums && rm -r {folder}"))
