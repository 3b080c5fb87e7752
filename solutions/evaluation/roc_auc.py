from typing import Any

import numpy as np

from etude.problem import Array

POINTS = "PQRS"


def rates(labels: Array, flagged: Array) -> list[float]:
    """Return the false and the true positive rate."""
    return [flagged[labels == 0].mean(), flagged[labels == 1].mean()]


def pair_counts(labels: Array, scores: Array) -> tuple[int, int, int]:
    """Count the positive-negative pairs that are in order, those that tie, and all of them."""
    leads = scores[labels == 1, None] - scores[labels == 0]
    return (leads > 0).sum(), (leads == 0).sum(), leads.size


def area_under_roc(labels: Array, scores: Array) -> float:
    """Return the area under the ROC curve, whose points are joined by straight lines."""
    ahead, tied, pairs = pair_counts(labels, scores)
    return (ahead + tied / 2) / pairs


def ties_lost(labels: Array, scores: Array) -> float:
    ahead, _, pairs = pair_counts(labels, scores)
    return ahead / pairs


def ties_won(labels: Array, scores: Array) -> float:
    ahead, tied, pairs = pair_counts(labels, scores)
    return (ahead + tied) / pairs


def ties_in_given_order(labels: Array, scores: Array) -> float:
    return ties_lost(labels, -np.argsort(-scores, kind="stable").argsort())


def closed(curve: Array) -> Array:
    """Add the two corners to a curve's rows of false and true positive rates."""
    return np.vstack([[0, 0], curve, [1, 1]])


def trapezia(curve: Array) -> Array:
    across, up = closed(curve).T
    return np.diff(across) * (up[1:] + up[:-1]) / 2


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
