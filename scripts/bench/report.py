# SPDX-License-Identifier: GPL-2.0-or-later
"""Results as text, and as the plot that the README shows."""

from collections.abc import Sequence
from pathlib import Path

from scripts.bench.tables import Result, Row, Table

# Each panel's table, and its ratios with their titles. It shows the first that was measured.
PANELS = {
    "cwc-kernel": {"cwc / gcm": "In the kernel, over its best rfc4106(gcm(aes))"},
    "cwc-impls": {
        **{
            f"cwc {isa} / linux-7.3 {isa}": "The bare impl, over Linux 7.3's VAES AES-GCM impl"
            for isa in ("vaes-avx512", "vaes-avx2")
        },
        "cwc aesni-avx2 / ipsec-mb": "The bare impl, over libipsec-mb's AES-GCM",
    },
}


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


def plot(path: Path, cpu: str, results: dict[str, list[Result]]) -> None:
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(f"AES-128-CWC against AES-128-GCM on {cpu}")
    for axes, (name, titles) in zip(
        figure.subplots(1, len(PANELS), sharey=True), PANELS.items(), strict=True
    ):
        measured = results.get(name, [])
        pair = next((p for p in titles if any(p in result.ratios for result in measured)), "")
        title = titles.get(pair, "Not measured")
        for operation in ("encrypt", "decrypt", "forged"):
            points = [
                (result.row.size, result.ratios[pair])
                for result in measured
                if result.row == Row(result.row.size, operation)
                and 0 < result.row.size <= 16384
                and pair in result.ratios
            ]
            sizes = [size for size, _ in points]
            low, middle, high = ([quartiles[i] for _, quartiles in points] for i in range(3))
            axes.plot(sizes, middle, marker="o", markersize=3, label=operation)
            axes.fill_between(sizes, low, high, alpha=0.2)
        axes.axhline(1, color="gray", linewidth=1)
        axes.set(title=title, xlabel="bytes", ylabel="times as fast")
        axes.set(xscale="log", xlim=(50, 20000))
        axes.set_xticks([64, 256, 1420, 8192], ["64", "256", "1,420", "8,192"])
        axes.title.set_fontsize(10)
        axes.minorticks_off()
        axes.label_outer()
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper left", ncols=3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "cwc"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
