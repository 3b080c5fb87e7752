"""Classifiers that put an upper limit on each of a few fixed linear functions of a point."""

from math import comb
from typing import Any

import numpy as np
from sympy import Expr

from etude.derive import NoAnswer, real
from etude.problem import Array, Mark, Unreadable, earned

from .._fractions import as_fractions
from ..classification.plane import BLUE, label, squared_paper

x_1, x_2 = real("x_1 x_2")
LINES = np.array([(1, 0), (0, 1), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)])
# How many linear functions are limited on both sides, and how many on one.
SHAPES = {
    "three limits": (0, 3),
    "strip and limit": (1, 1),
    "two strips": (2, 0),
    "strip and two limits": (1, 2),
}
MOST_POINTS = 50


def conditions(normals: Array) -> list[tuple[Expr, str]]:
    """Return each function with a positive first coefficient, and the way that it is limited."""
    signs = [np.sign(first or second) for first, second in normals]
    return [
        (int(sign * a) * x_1 + int(sign * b) * x_2, r"\le" if sign > 0 else r"\ge")
        for sign, (a, b) in zip(signs, normals, strict=True)
    ]


def directions(normals: Array) -> Array:
    """Drop each condition that is a positive multiple of another."""
    reduced = normals // np.gcd.reduce(normals, axis=1)[:, None]
    return reduced[np.sort(np.unique(reduced, axis=0, return_index=True)[1])]


def enclosed(normals: Array, points: Array, chosen: Any) -> Array:
    """Say which points meet the tightest conditions that the chosen ones all meet."""
    heights = points @ normals.T
    return (heights <= heights[chosen].max(axis=0)).all(axis=1)


def example(normals: Array) -> list[list[int]]:
    """Return small whole points, of which each is the furthest in one direction."""
    own = directions(normals)
    units = own / np.linalg.norm(own, axis=1, keepdims=True)
    tries = ((radius * units).round().astype(int) for radius in range(1, 100))
    return next(each for each in tries if trapped(normals, each) is None).tolist()


def trapped(normals: Array, points: Array) -> int | None:
    """Return the position of a point that no region can leave out while it holds the others.

    A set is shattered exactly if there is none. Each point is then the only furthest one in some
    direction, so the tightest region around any subset leaves out all the rest.
    """
    everyone = np.arange(len(points))
    inside = (k for k in range(len(points)) if enclosed(normals, points, everyone != k)[k])
    return next(inside, None) if len(points) > 1 else None


def check(answer: Any, normals: Array) -> Mark:
    points = np.atleast_2d(
        as_fractions(sorted(answer, key=str) if isinstance(answer, set) else answer)
    )
    if points.shape[1:] != (2,) or len(points) > MOST_POINTS:
        raise Unreadable(f"Write a list of up to {MOST_POINTS} points, as in [[0, 1], [2, 3]].")
    if (position := trapped(normals, points)) is not None:
        shown = ", ".join(f"{float(each):g}" for each in points[position])
        return earned(0, f"Any region that contains your other points also contains ({shown}).")
    if len(points) < len(directions(normals)):
        return earned(0, "This set is shattered, but there is a larger one.")
    return earned(1)


def most_labellings(dimension: float, size: int) -> int:
    """Return the bound of Sauer's lemma."""
    if dimension % 1 or not 1 < dimension < size:
        raise NoAnswer("this is no dimension that leaves something to work out")
    return sum(comb(size, k) for k in range(int(dimension) + 1))


def plot(figure: Any, points: Array) -> None:
    axes = squared_paper(figure, 0, 8)
    axes.scatter(*points.T, s=40, c=BLUE)
    for number, point in enumerate(points, 1):
        label(axes, f"$P_{number}$", point)
