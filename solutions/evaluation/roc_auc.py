from collections.abc import Callable
from typing import Any

import numpy as np

from etude.problem import Array

POINTS = "PQRS"
# Which scores are flagged, as the sign that makes them the high ones.
SIGNS = {"at least": 1, "at most": -1}
# The label of a negative example, and that of a positive one. No two pairs share a label: swapping
# the classes and flagging the other end of the scores would give the same area.
CODINGS = {f"{pair[0]} and {pair[1]}": pair for pair in [(0, 1), (2, 4), (8, 3), (5, 7), (9, 6)]}


def rates(positive: Array, flagged: Array) -> list[float]:
    """Return the false and the true positive rate."""
    return [flagged[~positive].mean(), flagged[positive].mean()]


def pair_counts(positive: Array, scores: Array) -> tuple[int, int, int]:
    """Count the positive-negative pairs that are in order, those that tie, and all of them."""
    leads = scores[positive, None] - scores[~positive]
    return (leads > 0).sum(), (leads == 0).sum(), leads.size


def closed(curve: Array) -> Array:
    """Add the two corners to a curve's rows of false and true positive rates."""
    return np.vstack([[0, 0], curve, [1, 1]])


def trapezia(curve: Array) -> Array:
    across, up = closed(curve).T
    return np.diff(across) * (up[1:] + up[:-1]) / 2


def rectangles(curve: Array) -> float:
    across, up = closed(curve).T
    return float(np.diff(across) @ up[:-1])


def tie_breakers(right: Callable[..., float], sign: int, positive: int) -> dict[str, Any]:
    """Return the functions that put equal scores in some order, by the name of the mistake."""

    def ties_by_position(labels: Array, scores: Array) -> float:
        return right(labels, -sign * np.argsort(-sign * scores, kind="stable").argsort())

    def ties_lost(labels: Array, scores: Array) -> float:
        return right(labels, sign * np.lexsort((labels != positive, sign * scores)).argsort())

    def ties_won(labels: Array, scores: Array) -> float:
        return right(labels, sign * np.lexsort((labels == positive, sign * scores)).argsort())

    return {"ties-by-position": ties_by_position, "ties-lost": ties_lost, "ties-won": ties_won}


class Model:
    def __init__(self, flagged: int, coding: tuple[int, int]) -> None:
        sign, positive = flagged, coding[1]

        def area_under_roc(labels: Array, scores: Array) -> float:
            """Return the area under the ROC curve, whose points are joined by straight lines."""
            ahead, tied, pairs = pair_counts(labels == positive, sign * scores)
            return (ahead + tied / 2) / pairs

        self.sign, self.coding, self.code = sign, np.array(coding), area_under_roc
        self.wrong_code = tie_breakers(area_under_roc, sign, positive)


def costs(curve: Array, prevalence: float, miss: float) -> Array:
    """Return the expected cost at each point, when a false positive costs 1."""
    return (1 - prevalence) * curve[:, 0] + prevalence * miss * (1 - curve[:, 1])


def plot(figure: Any, curve: Array) -> None:
    axes = figure.subplots()
    axes.plot(*closed(curve).T, "o-", color="#0b62a4", clip_on=False, label="second classifier")
    axes.plot([0, 1], [0, 1], "--", color="0.4", label="chance")
    for name, point in zip(POINTS, curve, strict=True):
        axes.annotate(name, point, xytext=(-13, 5), textcoords="offset points", weight="bold")
    ticks = np.linspace(0, 1, 11)
    axes.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    axes.set(xticks=ticks, yticks=ticks, xlim=(0, 1), ylim=(0, 1))
    axes.grid(color="0.88")
    axes.legend(loc="lower right")
