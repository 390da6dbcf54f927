# SPDX-License-Identifier: GPL-2.0-or-later
"""One screen that says whether CWC is faster on this machine, and by how much."""

from collections.abc import Mapping, Sequence

from scripts.bench import cpu
from scripts.bench.suites.tunnel import TRAFFIC
from scripts.bench.tables import IMIX, Result, Row

Results = Mapping[str, Sequence[Result]]

PEERS = {
    "gcm": "AES-GCM",
    "chacha": "ChaCha20",
    "wireguard": "WireGuard",
    "null": "null ESP",
    "none": "no IPsec",
}
SIZES = {"64 bytes": 64, "1,420": 1420, "16 KiB": 16384, "IMIX": IMIX}
# For each table of the cipher, its title and its pair of 256-bit drivers.
KERNELS = {
    "cwc-kernel": ("", "cwc vaes-ifma256 / gcm vaes-avx10_256"),
    "cwc-kernel-7.3": (", in Linux 7.3", "cwc vaes-ifma256 / gcm vaes-avx2"),
}
# Two runs agree within this, so a smaller difference is none.
NOISE = 0.05


def ratio(results: Results, table: str, row: Row, *pairs: str) -> float | None:
    """Of the first pair that was measured."""
    measured = (result.ratios for result in results.get(table, []) if result.row == row)
    return next((ratios[pair][1] for ratios in measured for pair in pairs if pair in ratios), None)


def figure(value: float | None) -> str:
    return f"{value:.2f}" if value else "-"


def line(label: str, cells: Sequence[str]) -> str:
    return label.ljust(32) + "".join(cell.rjust(13) for cell in cells)


def verdict(values: Sequence[float]) -> str:
    if not values:
        return "was not measured"
    low, high = min(values), max(values)
    ways = [
        word
        for word, found in (
            ("faster", high >= 1 + NOISE),
            ("level", any(abs(value - 1) < NOISE for value in values)),
            ("slower", low <= 1 - NOISE),
        )
        if found
    ]
    return f"is {' or '.join(ways)} ({low:.2f} to {high:.2f})"


def text(results: Results) -> str:
    lines = ["How many times as fast AES-128-CWC is as:"]
    lines.append(line("A whole tunnel (IPv4, IPv6)", list(PEERS.values())))
    tunnel = []
    for suffix, title in ("", ""), ("+offload", ", GSO and GRO"):
        for label, traffic in TRAFFIC.items():
            rows = [Row(*traffic, shape=family) for family in ("IPv4", "IPv6")]
            pairs = (f"cwc{suffix} / {peer}{suffix}" for peer in PEERS)
            cells = [[ratio(results, "tunnel", row, pair) for row in rows] for pair in pairs]
            lines.append(line(f"  {label}{title}", [" ".join(map(figure, c)) for c in cells]))
            tunnel += [value for value in cells[0] if value]

    lines += ["", line("AES-GCM, the cipher alone", list(SIZES))]
    cipher = []
    for table, (title, narrow) in KERNELS.items():
        best = [narrow, "cwc / gcm"] if cpu.PREFERS_YMM else ["cwc / gcm"]
        for operation in ("encrypt", "decrypt") if table in results else ():
            rows = [Row(size, operation) for size in SIZES.values()]
            values = [ratio(results, table, row, *best) for row in rows]
            lines.append(line(f"  {operation.capitalize()}ing{title}", list(map(figure, values))))
            cipher += [value for value in values if value]

    lines += ["", f"Against AES-GCM, the tunnel {verdict(tunnel)},"]
    lines.append(f"and the cipher {verdict(cipher)}.")
    return "\n".join(lines)
