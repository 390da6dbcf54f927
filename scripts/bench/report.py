# SPDX-License-Identifier: GPL-2.0-or-later
"""Every figure of a table, as results.txt has it."""

from collections.abc import Sequence

from scripts.bench.tables import Result, Row, Table


def describe(row: Row) -> str:
    size = "" if row.operation == "setkey" else f" {row.size or 'IMIX'}"
    keys = f" x{row.keys}" if row.keys > 1 else ""
    return f"{row.operation}{size} k{row.bits}{keys} {row.shape}".rstrip()


def grid(rows: Sequence[Row], cells: Sequence[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for line in cells for column in line))
    lines = [["", *columns]]
    for row, line in zip(rows, cells, strict=True):
        lines.append([describe(row), *(line.get(column, "-") for column in columns)])
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([label.ljust(first), *map(str.rjust, rest, widths)]) for label, *rest in lines
    )


def text(table: Table, results: Sequence[Result]) -> str:
    rows = [result.row for result in results]
    ticks = [
        {label: f"{t:.0f}" if t > 99 else f"{t:.3f}" for label, t in result.ticks.items()}
        for result in results
    ]
    ratios = [
        {pair: f"{mid:.2f} ({low:.2f}-{high:.2f})" for pair, (low, mid, high) in r.ratios.items()}
        for r in results
    ]
    absent = [c.label for c in table.contenders if not any(c.label in r.ticks for r in results)]
    return "\n\n".join(
        [
            f"== {table.name}: {table.title}",
            "TSC ticks a byte (setkey: a key)\n" + grid(rows, ticks),
            "Times as fast: median (quartiles)\n" + grid(rows, ratios),
            *([f"Not on this machine: {', '.join(absent)}"] if absent else []),
        ]
    )
