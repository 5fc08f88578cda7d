"""Draw ratios to peers beside their targets."""

from __future__ import annotations

from pathlib import Path

from bench.common.timing import Row


def draw(rows: list[Row], path: Path) -> None:
    from matplotlib import pyplot, ticker

    rows = [row for row in rows if row.target][::-1]
    labels = [f"{row.what} / {row.peer}".replace("`", "") for row in rows]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(10, 0.3 * len(rows) + 0.9), layout="constrained")
    colours = ["#c2410c" if row.is_missed else "#0f766e" for row in rows]
    axes.barh(labels, [row.ratio for row in rows], 0.7, color=colours)
    for number, row in enumerate(rows):
        axes.text(0.0055, number, f"{row.ratio:.2f}", color="white", va="center_baseline")
    axes.scatter([row.target for row in rows], labels, 150, "black", marker="|", label="target")
    reach = 1.3 * max(10, *(row.ratio for row in rows))
    axes.set(xscale="log", xlim=(0.005, reach), xlabel="lodemap over its peer; shorter is better")
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="best")
    figure.savefig(path, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
