# SPDX-License-Identifier: GPL-2.0-or-later
"""The demo's first act: a tunnel keyed with ip xfrm, its traffic, and a damaged packet."""

import os
import re
import textwrap

from scripts.demo.stage import Stage, show
from scripts.hosts.drivers import ESP_ALGORITHM, best_driver, carriers
from scripts.hosts.network import wait_until
from scripts.hosts.xfrm import Suite

FILE_SIZE = 1_000_000
MESSAGE = b"attack at dawn! "
ESP_OFFSET = 14 + 20  # after Ethernet's header and IPv4's
ESP_FIELDS = {
    "SPI": slice(0, 4),
    "sequence": slice(4, 8),
    "IV": slice(8, 16),
    "ciphertext": slice(16, -16),
    "CWC tag": slice(-16, None),
}


def make_tunnel(stage: Stage) -> None:
    net = stage.net
    stage.heading("A tunnel, keyed by hand")
    stage.say("Each direction gets a fresh random key: 16 bytes for AES, and 3 of salt.")
    keys = {host.name: os.urandom(Suite().keymat_size).hex() for host in (net.west, net.east)}
    for host in (net.west, net.east):
        print()
        for spi, (sender, receiver) in enumerate(net.both_ways(), 1):
            sa = f"src {sender.address[4]} dst {receiver.address[4]} proto esp"
            stage.type(
                host,
                f"ip xfrm state add {sa} spi {spi} mode tunnel \\\n"
                f"        replay-window 32 flag esn aead 'cwc(aes)' 0x{keys[sender.name]} 128",
            )
            stage.type(
                host,
                f"ip xfrm policy add src {sender.site[4]} dst {receiver.site[4]}"
                f" dir {'out' if sender is host else 'in'} \\\n        tmpl {sa} mode tunnel",
            )


def show_driver(stage: Stage) -> None:
    west = stage.net.west
    stage.heading("The driver that the kernel chose")
    stage.say("Nobody ran modprobe: naming the algorithm loaded what it needs.")
    stage.type(west, "lsmod | grep cwc")
    stage.type(west, f"grep -F -A 4 '{ESP_ALGORITHM}' /proc/crypto")
    driver = best_driver(west.guest)
    in_use = carriers(west.guest) == {f"cwciv({driver})": 4}
    stage.expect(in_use, f"all four SAs use {driver}, the best for this CPU")


def send_traffic(stage: Stage) -> None:
    west, east = stage.net.west, stage.net.east
    stage.heading("A ping")
    output = stage.type(west, f"ping -c 1 -W 60 -I {west.site[4]} {east.site[4]}")
    stage.expect(" 0% packet loss" in output, "the ping was answered")

    stage.heading("A file, over TCP")
    sent = stage.type(west, f"head -c {FILE_SIZE} /dev/urandom | tee /tmp/sent | sha256sum")
    ends = f"{west.name} {west.site[4]} {east.name} {east.site[4]}"
    stage.type(west, f"nettool tcp {ends} </tmp/sent >/tmp/received")
    received = stage.type(east, "sha256sum </tmp/received")
    whole = sent == received and int(east.sh("wc -c </tmp/received")) == FILE_SIZE
    stage.expect(whole, f"the checksums of all {FILE_SIZE:,} bytes match")


def intercept(stage: Stage) -> bytes:
    """Return a frame that west sent and east has not seen."""
    west, east = stage.net.west, stage.net.east
    neighbour = f"neighbour replace {east.address[4]} dev eth0 lladdr"
    stage.say(
        f'West pings with the text "{MESSAGE.decode().strip()}", and we hold the packet back.'
    )
    west.ip(f"{neighbour} 02:00:00:00:00:ff")
    with west.capture() as frames:
        ping = f"ping -q -c 1 -W 0.1 -s 32 -p {MESSAGE.hex()} -I {west.site[4]} {east.site[4]}"
        west.sh(f"! {ping}")
    west.ip(f"{neighbour} {east.mac}")
    return bytes.fromhex(east.mac.replace(":", "")) + frames[-1][6:]


def show_packet(stage: Stage, frame: bytes) -> None:
    print()
    for name, part in ESP_FIELDS.items():
        digits = frame[ESP_OFFSET:][part].hex(" ", -4)
        show(
            textwrap.fill(digits, 12 + 72, initial_indent=f"{name:12}", subsequent_indent=" " * 12)
        )
    stage.expect(MESSAGE not in frame, "the text is not on the wire")


def tamper(stage: Stage, frame: bytes) -> None:
    west, east = stage.net.west, stage.net.east
    before, damaged = east.pings_received(), bytearray(frame)
    damaged[-20] ^= 1
    stage.say("We flip one bit of that ciphertext, and pass the packet on to east.")
    west.send([bytes(damaged)])
    wait_until(east.xfrm_errors, "east to see the packet")
    stats = stage.type(east, f"ip -s xfrm state list dst {east.address[4]} | grep failed")
    stage.expect(
        re.search(r"failed 1\b", stats) and east.pings_received() == before, "east dropped it"
    )

    stage.say("Then we pass on the original.")
    west.send([frame])
    wait_until(lambda: east.pings_received() > before, "east to see the packet")
    stage.expect(east.pings_received() == before + 1, "east accepted that one")


def act(stage: Stage) -> None:
    make_tunnel(stage)
    show_driver(stage)
    send_traffic(stage)
    stage.heading("An ESP packet from the wire")
    frame = intercept(stage)
    show_packet(stage, frame)
    stage.heading("A tampered packet")
    tamper(stage, frame)
