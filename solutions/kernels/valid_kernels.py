from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, sqrt

from etude.derive import dot, kernel, positive, vector
from etude.problem import Array, Mark, Unreadable, earned

from .._fractions import as_fractions

(k, h), (x, z, u), a = kernel("k h"), vector("x z u", "d"), positive("a")

# Each candidate's formula, and why it is a kernel or why not.
VALID = {
    "sum": ("2k(x, z) + 3h(x, z)", "A sum of kernels with positive factors is a kernel."),
    "product": (r"k(x, z) \, h(x, z)", "Its features are all products of one feature from each."),
    "cube": ("(1 + k(x, z))^3", "It is a polynomial in $k$ with positive coefficients."),
    "exp": (r"\exp(k(x, z))", "Its power series in $k$ has positive coefficients."),
    "reflected": ("k(-x, -z)", "It applies the features of $k$ to $-x$."),
    "rescaled": (r"x_1 z_1 \, k(x, z)", "It multiplies each feature of $k$ by $x_1$."),
    "cosine": (r"\cos(x_1 - z_1)", r"It has the features $\cos x_1$ and $\sin x_1$."),
    "lengths": (r"\lVert x \rVert \, \lVert z \rVert", r"It has the feature $\lVert x \rVert$."),
    "anchored": (r"k(x, 0) \, k(z, 0)", "It has the single feature $k(x, 0)$."),
}
INVALID = {
    "difference": ("k(x, z) - h(x, z)", "With $h = 2k$, it is $-k$."),
    "shifted": ("k(x, z) - 1", r"With $k(x, z) = x^\top z$, it is negative at $x = z = 0$."),
    "negated-exp": (
        r"\exp(-k(x, z))",
        r"With $k(x, z) = x^\top z$, the points 0 and $x \ne 0$ give a negative determinant.",
    ),
    "half-reflected": ("k(x, -z)", r"With $k(x, z) = x^\top z$, it is negative at $x = z \ne 0$."),
    "distance": (r"\lVert x - z \rVert^2", "Any two different points give a negative determinant."),
    "growing": (
        r"\exp(\lVert x - z \rVert^2)",
        "Two different points give a negative determinant.",
    ),
    "cosine-of-sum": (r"\cos(x_1 + z_1)", r"It is negative at $x = z$ if $x_1 = \pi/2$."),
    "added-lengths": (
        r"\lVert x \rVert + \lVert z \rVert",
        "Two points of different lengths give a negative determinant.",
    ),
    "asymmetric": ("x_1 z_2", "It is not symmetric."),
}
CANDIDATES = VALID | INVALID
NEVER_NEGATIVE = {"exp", "lengths", "negated-exp", "distance", "growing", "added-lengths"}


@dataclass(frozen=True)
class Block:
    """Some of the entries of a feature map, and what they add to its kernel."""

    entries: str
    kernel: Expr
    slip: Expr | None = None  # a tempting wrong answer


FIRST_BLOCKS = {
    "pulled": Block(
        r"\phi(x) - a \, \phi(u)",
        k(x, z) - a * k(x, u) - a * k(z, u) + a**2 * k(u, u),
        k(x, z) - a**2 * k(u, u),
    ),
    "normalised": Block(
        r"\phi(x) / \lVert \phi(x) \rVert",
        k(x, z) / sqrt(k(x, x) * k(z, z)),
        k(x, z) / (k(x, x) * k(z, z)),
    ),
    "centred": Block(
        r"\phi(x) - \phi(u)", k(x, z) - k(x, u) - k(z, u) + k(u, u), k(x, z) - k(u, u)
    ),
    "shifted": Block(
        r"\phi(x) + \phi(u)", k(x, z) + k(x, u) + k(z, u) + k(u, u), k(x, z) + k(u, u)
    ),
}
SECOND_BLOCKS = {
    "mixed": Block(r"\phi_i(x) \, \psi_j(x)", k(x, z) * h(x, z)),
    "squared": Block(r"\psi_i(x) \, \psi_j(x)", h(x, z) ** 2),
    "with inputs": Block(r"x_i \, \psi_j(x)", dot(x, z) * h(x, z)),
    "anchored": Block(r"\phi_i(u) \, \psi_j(x)", k(u, u) * h(x, z)),
}


class Shape(NamedTuple):
    """How a similarity falls with r, the distance in units of the width."""

    formula: str
    at: Callable[[Any], Any]


# None of these is a kernel.
SHAPES = {
    "box": Shape(r"1 \text{ if } r \le 1, \text{ and } 0 \text{ otherwise}", lambda r: int(r <= 1)),
    "parabola": Shape(r"\max(0,\; 1 - r^2)", lambda r: max(0, 1 - r**2)),
    "cubic": Shape(r"\max(0,\; 1 - r^3)", lambda r: max(0, 1 - r**3)),
    "quartic": Shape(r"\frac{1}{1 + r^4}", lambda r: 1 / (1 + r**4)),
    "capped": Shape(r"\frac{1}{\max(1,\; r)}", lambda r: 1 / max(Fraction(1), r)),
}


@dataclass(frozen=True)
class Similarity:
    shape: Callable[[Any], Any]
    width: int
    low: int

    @property
    def high(self) -> int:
        return self.low + 3 * self.width

    def gram(self, points: Any) -> Array:
        distances = ([Fraction(abs(p - q)) / self.width for q in points] for p in points)
        return np.array([list(map(self.shape, row)) for row in distances], dtype=object)

    def quadratic_form(self, points: Any, weights: Any) -> Fraction:
        return weights @ self.gram(points) @ weights


def example(similarity: Similarity) -> list[list[int]]:
    """Try three equally spaced points, with a middle weight that opposes the outer two."""
    low, width = similarity.low, similarity.width
    tries = product((width, width // 2), ([1, -1, 1], [2, -3, 2]))
    answers = ([[low, low + gap, low + 2 * gap], weights] for gap, weights in tries)
    return next(each for each in answers if similarity.quadratic_form(*each) < 0)


def check(answer: Any, similarity: Similarity) -> Mark:
    numbers = as_fractions(answer)
    if numbers.shape != (2, 3):
        raise Unreadable("Write two lists of three numbers: [[t_1, t_2, t_3], [c_1, c_2, c_3]].")
    points, weights = numbers
    if min(points) < similarity.low or max(points) > similarity.high:
        return earned(0, f"The points must lie between {similarity.low} and {similarity.high}.")
    if (value := similarity.quadratic_form(points, weights)) < 0:
        return earned(1)
    return earned(0, f"Your points and weights give {float(value):.4g}, which is not negative.")
