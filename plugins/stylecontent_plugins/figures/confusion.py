"""Which classes are taken for which."""

import csv
from pathlib import Path

import numpy as np

from stylecontent import Array
from stylecontent_plugins.tables import places

MOST_NUMBERED, MOST_NAMED = 20, 60


def save_confusion(folder: Path, factor: str, classes: Array, truth: Array, answers: Array) -> None:
    """Write confusion.csv and confusion.png: true classes in rows, and answers in columns."""
    from matplotlib.figure import Figure

    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (places(truth, classes), places(answers, classes)), 1)
    with (folder / "confusion.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([label, *row] for label, row in zip(classes, counts, strict=True))
        csv.writer(file).writerows([[f"true {factor}", *classes], *rows])

    side = float(np.clip(2 + 0.22 * len(classes), 4, 10))
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.add_subplot()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    named = np.arange(0, len(classes), -(-len(classes) // MOST_NAMED))
    names = [label if len(label) <= 20 else f"{label[:19]}…" for label in classes[named]]
    turn = 90 if max(map(len, names)) > 2 else 0
    axes.set_xticks(named, names, rotation=turn, fontsize=8, parse_math=False)
    axes.set_yticks(named, names, fontsize=8, parse_math=False)
    axes.set_xlabel(f"Predicted {factor}", parse_math=False)
    axes.set_ylabel(f"True {factor}", parse_math=False)
    for row, column in np.argwhere(counts) if len(classes) <= MOST_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], c=colour, size=7, ha="center", va="center")
    figure.savefig(folder / "confusion.png", dpi=110)
