# SPDX-License-Identifier: GPL-2.0-or-later
"""The summary's table as the plot that the README shows."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from scripts.bench import summary
from scripts.bench.results import Run

BAR = 0.38


def write(path: Path, run: Run) -> None:
    rows = summary.cipher_rows(run) | summary.tunnel_rows(run)
    figure = Figure(figsize=(8, 1.5 + 0.42 * len(rows)), layout="constrained")
    figure.suptitle(f"AES-128-CWC against AES-128-GCM on {run.cpu}", fontsize=11)
    axes = figure.subplots()
    for column, kernel in enumerate(summary.kernels(run).values()):
        places, lengths, labels = [], [], []
        for line, cells in enumerate(rows.values()):
            if any(cells[column]):
                filled = [any(cell) for cell in cells]
                places.append(line + BAR * (sum(filled[:column]) - (sum(filled) - 1) / 2))
                lengths.append(min(value for value in cells[column] if value))
                labels.append(summary.figures(cells[column]))
        bars = axes.barh(places, lengths, BAR, label=f"Over {kernel}'s AES-GCM")
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0}
        axes.bar_label(bars, labels, padding=4, fontsize=8, bbox=box)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_xlabel("Times as fast. A bar shows the lower of its two figures.")
    axes.set_xlim(0, 1.15 * max(1.5, axes.get_xlim()[1]))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "cwc"}):
        figure.savefig(path, metadata={"Date": None})
