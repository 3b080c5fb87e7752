"""Families of data sets, and the experiment that says how each classifier does on one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from etude.problem import Array, Generator

from . import classifiers
from .plane import BLUE, ORANGE

GOOD, BAD = 0.85, 0.70
NOISE_FEATURES = 18
CLASSIFIERS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "knn": classifiers.nearest_neighbours,
    "logistic": classifiers.logistic_regression,
    "quadratic": classifiers.quadratic_logistic_regression,
    "bayes": classifiers.gaussian_naive_bayes,
}


def _shifted(rng: Generator, y: Array, shift: tuple[float, float]) -> Array:
    return rng.normal(size=(len(y), 2)) + np.outer(y - 0.5, shift)


def _xor(rng: Generator, y: Array) -> Array:
    first = rng.choice([-1, 1], len(y))
    return np.column_stack([first, first * (2 * y - 1)]) + rng.normal(0, 0.35, (len(y), 2))


def _rings(rng: Generator, radii: Array) -> Array:
    angles = rng.uniform(0, 2 * np.pi, len(radii))
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return circle * rng.normal(radii, 0.15)[:, None]


def _correlated(rng: Generator, y: Array) -> Array:
    cloud = rng.multivariate_normal([0, 0], [[1, 0.99], [0.99, 1]], len(y), method="cholesky")
    return cloud + np.outer(y - 0.5, (0.6, 0))


SHAPES: dict[str, Callable[[Generator, Array], Array]] = {
    "separable": lambda rng, y: _shifted(rng, y, (4, 3)),
    "shift": lambda rng, y: _shifted(rng, y, (3, 3)),
    "xor": _xor,
    "two-rings": lambda rng, y: _rings(rng, 1 + y),
    "three-rings": lambda rng, y: _rings(rng, np.where(y, 2, rng.choice([1, 3], len(y)))),
    "spread": lambda rng, y: rng.normal(size=(len(y), 2)) * (1 + 5 * y)[:, None],
    "correlated": _correlated,
}
# Each a shape, and the standard deviation of its noise features.
FAMILIES = [
    *(
        (shape, 0)
        for shape in ("separable", "xor", "two-rings", "three-rings", "spread", "correlated")
    ),
    *(("shift", 10), ("spread", 30), ("correlated", 10), ("xor", 10)),
]


def experiment(rng: Generator, shape: str, noise: int) -> dict[str, Any]:
    """Draw 200 points, fit each classifier on them, and test it on 2,000 fresh ones."""
    mirror, order, swap = rng.choice([-1, 1], 2), rng.permutation(2), rng.integers(2)

    def points(size: int) -> tuple[Array, Array]:
        y = rng.permutation(size) % 2
        extra = rng.normal(0, noise, (size, NOISE_FEATURES if noise else 0))
        X = np.column_stack([(SHAPES[shape](rng, y) * mirror)[:, order], extra])
        return X.round(2) + 0.0, y ^ swap

    (X, y), (Z, truth) = points(200), points(2000)

    def accuracies(features: int) -> dict[str, float]:
        return {
            name: float(np.mean(classify(X[:, :features], y, Z[:, :features]) == truth))
            for name, classify in CLASSIFIERS.items()
        }

    accuracy = accuracies(X.shape[1])
    without_noise = accuracies(2) if noise else accuracy
    return {"X": X, "y": y, "noise": noise, "accuracy": accuracy, "without_noise": without_noise}


def is_clear(result: dict[str, Any]) -> bool:
    """Keep clear of both thresholds, so that another test set would give the same key."""
    scores = [*result["accuracy"].values(), *result["without_noise"].values()]
    return all(score >= GOOD + 0.02 or score <= BAD - 0.02 for score in scores)


def reasons(name: str, accuracy: dict[str, float], without_noise: dict[str, float]) -> list[str]:
    """Return every true account of how one classifier does."""
    if accuracy[name] >= GOOD:
        return ["well"]
    if without_noise[name] >= GOOD:
        return ["noise"]
    found = {"logistic": ["line"], "bayes": ["marginals"]}.get(name, [])
    # Naive Bayes and both logistic models draw boundaries of degree two at most.
    return found + ["conic"] * (name != "knn" and without_noise["quadratic"] <= BAD)


def plot(figure: Any, X: Array, y: Array) -> None:
    layout = [["top", "."], ["points", "side"]]
    figure.set_layout_engine("none")  # fixed margins halve the time that a class takes to build
    grid = {
        "left": 0.11,
        "right": 0.98,
        "bottom": 0.09,
        "top": 0.98,
        "wspace": 0.05,
        "hspace": 0.05,
    }
    axes = figure.subplot_mosaic(
        layout, width_ratios=[4, 1], height_ratios=[1, 4], gridspec_kw=grid
    )
    points, top, side = axes["points"], axes["top"], axes["side"]
    top.sharex(points)
    side.sharey(points)
    for label, colour, marker, line in ((0, BLUE, "o", "-"), (1, ORANGE, "x", "--")):
        own = X[y == label]
        points.scatter(*own[:, :2].T, s=16, c=colour, marker=marker, label=f"class {label}", lw=1)
        for feature, panel, way in ((0, top, "vertical"), (1, side, "horizontal")):
            bins = np.histogram_bin_edges(X[:, feature], 14)
            style = {"color": colour, "linestyle": line, "label": f"class {label}"}
            panel.hist(own[:, feature], bins, histtype="step", orientation=way, **style)
    points.set(xlabel="feature 1", ylabel="feature 2")
    top.set_ylabel("count")
    side.set_xlabel("count")
    top.xaxis.set_visible(False)
    side.yaxis.set_visible(False)
    for axis, ticks in ((points.xaxis, 5), (points.yaxis, 5), (top.yaxis, 2), (side.xaxis, 2)):
        axis.get_major_locator().set_params(nbins=ticks)
    handles = list(zip(points.collections, top.patches, strict=True))
    figure.legend(handles, ["class 0", "class 1"], loc="upper right", frameon=False, handlelength=3)
