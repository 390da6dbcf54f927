# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints one screen that says whether CWC was faster in the last run, and by how much."""

import os
import sys
import textwrap
from collections.abc import Iterable, Sequence

from scripts.bench.results import DIRECTORY, Run
from scripts.bench.suites.aead import ISAS
from scripts.bench.suites.tunnel import TRAFFIC
from scripts.bench.tables import Row
from scripts.guest import SetupError

# A cell's figures are for encrypting and decrypting, or for IPv4 and IPv6.
Cell = list[float | None]
# Rows by their labels.  Each has a cell for each kernel.
Rows = dict[str, list[Cell]]

WAYS = "encrypt", "decrypt"
SIZES = {"64 bytes": 64, "1,420 bytes": 1420, "16 KiB": 16384}
# The tables of the cipher, and in each the GCM that a CPU which avoids 512-bit registers gets.
NARROW_GCM = {"cwc-kernel-7.3": "vaes-avx2", "cwc-kernel": "vaes-avx10_256"}
NARROW_CWC = "vaes-ifma256"
# Two runs agree within this, so a smaller difference is none.
NOISE = 0.05


def kernels(run: Run) -> dict[str, str]:
    """Returns the name of the kernel in each table of the cipher, the newest first."""
    if run.running_kernel:
        return {"cwc-kernel": f"Linux {run.running_kernel}"}
    return {"cwc-kernel-7.3": "Linux 7.3", "cwc-kernel": "Linux 6.12"}


def default_driver(run: Run) -> str:
    timed = {label for result in run.tables.get("cwc-kernel", []) for label in result.ticks}
    choices = [NARROW_CWC] if run.prefers_ymm else ISAS
    return next((isa for isa in choices if f"cwc {isa}" in timed), "generic")


def default_ratio(run: Run, table: str, row: Row) -> float | None:
    """Returns the default driver's speed over that of the kernel's default GCM."""
    narrow = [f"cwc {NARROW_CWC} / gcm {NARROW_GCM[table]}"] if run.prefers_ymm else []
    return run.ratio(table, row, *narrow, "cwc / gcm")


def cipher_cell(run: Run, table: str, size: int, bits: int = 128, keys: int = 1) -> Cell:
    return [default_ratio(run, table, Row(size, way, bits, keys)) for way in WAYS]


def tunnel_cell(run: Run, traffic: str, pair: str) -> Cell:
    rows = (Row(*TRAFFIC[traffic], shape=family) for family in ("IPv4", "IPv6"))
    return [run.ratio("tunnel", row, pair) for row in rows]


def cipher_rows(run: Run) -> Rows:
    return {
        f"Cipher: {label}": [cipher_cell(run, table, size) for table in kernels(run)]
        for label, size in SIZES.items()
    }


def tunnel_rows(run: Run) -> Rows:
    """Tunnels are timed in the last kernel only.  Offload makes little difference but to TCP."""
    rows: Rows = {}
    for traffic, (_, operation) in TRAFFIC.items():
        plain = tunnel_cell(run, traffic, "cwc / gcm")
        cells = {traffic: plain}
        if operation == "tcp" or not any(plain):
            offloaded = tunnel_cell(run, traffic, "cwc+offload / gcm+offload")
            cells[f"{traffic}, with GSO and GRO"] = offloaded
        for label, cell in cells.items():
            if any(cell):
                rows[f"Tunnel: {label}"] = [*([] for _ in range(len(kernels(run)) - 1)), cell]
    return rows


def figures(cell: Cell) -> str:
    return ", ".join(f"{value:.2f}" if value else "-" for value in cell) if any(cell) else ""


def markdown(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a table whose columns line up in a terminal too."""
    lines = [heads, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def table(run: Run) -> str:
    """Returns the README's table, under the sentences that say what it is."""
    caption = (
        "Each figure is the speed of AES-128-CWC divided by that of the kernel's AES-128-GCM. The"
        f" CPU is {run.cpu}, and our driver `{default_driver(run)}`. The cipher's two figures are"
        " for encrypting and decrypting through the crypto API, and a tunnel's for IPv4 and IPv6."
    )
    if not run.running_kernel:
        caption += " Both kernels ran as User-Mode Linux, and tunnels were timed only in 6.12."
    rows = cipher_rows(run) | tunnel_rows(run)
    lines = ([label, *map(figures, cells)] for label, cells in rows.items())
    caption = textwrap.fill(caption, 100, break_on_hyphens=False)
    return f"{caption}\n\n{markdown(['', *kernels(run).values()], lines)}"


def verdict(rows: Rows) -> str:
    values = [value for cells in rows.values() for cell in cells for value in cell if value]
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
    return f"is {' or '.join(ways).replace(' or ', ', ', len(ways) - 2)} ({low:.2f} to {high:.2f})"


def text(run: Run) -> str:
    lines = [table(run), ""]
    lines += [f"Against AES-GCM, the cipher {verdict(cipher_rows(run))},"]
    lines += [f"and the tunnel {verdict(tunnel_rows(run))}."]
    if run.rounds:
        lines += [f"This run had ROUNDS={run.rounds}. Run it without that for figures to rely on."]
    return "\n".join(lines)


if __name__ == "__main__":
    try:
        print(f"\n{text(Run.load())}")
    except SetupError as error:
        sys.exit(f"error: {error}")
    print(f"The rest is in {os.path.relpath(DIRECTORY)}: results.md, .svg, .txt and .json.")
