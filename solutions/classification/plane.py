"""Linear scores in the plane, and squared paper to draw them on."""

from typing import Any

import numpy as np

from etude.problem import Array

BLUE, ORANGE = "#0b62a4", "#c8500a"


def score(weights: Array, points: Array) -> Any:
    """Return w_1 x_1 + w_2 x_2 + b, for the weights [w_1, w_2, b]."""
    return points @ weights[:2] + weights[2]


def squared_paper(figure: Any, low: int, high: int) -> Any:
    axes = figure.subplots()
    margin = (high - low) / 8  # room for the label of a point on the last line
    ticks, limits = np.arange(low, high + 1), (low - margin, high + margin)
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, xlabel="$x_1$", ylabel="$x_2$")
    axes.set(aspect="equal", axisbelow=True)
    axes.grid(color="0.85")
    return axes


def label(axes: Any, text: str, point: Array, towards: Array | tuple[int, int] = (1, 1)) -> None:
    """Write the text diagonally beside the point, on the side given by two signs."""
    offset = 12 * np.sign(towards)
    axes.annotate(
        text, point, offset, textcoords="offset points", ha="center", va="center", fontsize=12
    )
