"""The class report's figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from etude.course.report.items import PartStatistics

BLUE = "#2d6aa8"


def distribution(figure: Any, totals: np.ndarray, max_points: float) -> None:
    axes = figure.subplots()
    edges = np.linspace(0, max(max_points, totals.max()), 11 if len(totals) < 100 else 21)
    axes.hist(totals, edges, color=BLUE, edgecolor="white")
    axes.set(xlabel="points", ylabel="students", xlim=(0, edges[-1]))
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.spines[["top", "right"]].set_visible(False)


def items(figure: Any, statistics: Sequence[PartStatistics]) -> None:
    means, correlations = figure.subplots(1, 2, sharey=True)
    names = [item.variable for item in statistics]
    means.barh(names, [100 * item.mean for item in statistics], color=BLUE)
    means.set(xlabel="mean mark (%)", xlim=(0, 100), ylim=(len(names) - 0.4, -0.6))
    values = [item.discrimination or 0 for item in statistics]
    correlations.barh(names, values, color=BLUE)
    correlations.set(xlabel="discrimination", xlim=(min(0, *values) * 1.1, 1))
    correlations.axvline(0, color="black", linewidth=0.8)
    for axes in (means, correlations):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(axis="y", length=0, labelsize=9)
