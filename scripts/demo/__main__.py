# SPDX-License-Identifier: GPL-2.0-or-later
"""make demo: ESP with CWC between two hosts, inside a guest that runs on this machine's CPU."""

import subprocess
import sys

from scripts.demo import by_hand, strongswan
from scripts.demo.stage import DemoError, Stage, show
from scripts.guest import Guest, GuestError, SetupError
from scripts.hosts.network import two_hosts

ACTS = [by_hand.act, strongswan.act]
SCENES = 7


def main() -> None:
    print("Starting User-Mode Linux, which runs as a process, with this CPU's own instructions.")
    print("Nothing is loaded into this machine's kernel.", flush=True)
    with Guest("uml") as guest, two_hosts(guest) as net:
        west, east = net.west, net.east
        print(f"The guest runs Linux {guest.sh('uname -r').strip()}, and holds two hosts:\n")
        show(
            f"{west.site[4]} [west] {west.address[4]} <===> {east.address[4]} [east] {east.site[4]}"
        )
        stage = Stage(net, SCENES)
        for act in ACTS:
            act(stage)
            for host in (west, east):
                host.ip("xfrm state flush", "xfrm policy flush")
    print("\nTo do this between real hosts, see docs/ipsec.md.")


try:
    main()
except (DemoError, GuestError, OSError, SetupError, subprocess.SubprocessError) as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
