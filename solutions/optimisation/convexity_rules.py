"""Ways to combine convex functions: the rule that makes each safe, or a pair that breaks it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from etude.derive import exact
from etude.problem import Mark, Unreadable, as_floats, earned

Curve = Callable[[Any], Any]
# The weights a and b, the two functions, and the point.
Combine = Callable[[int, int, Curve, Curve, Any], Any]
# An operation, and the zeros of the two parabolas that it combines.
Subject = tuple[str, int, int]


@dataclass(frozen=True)
class Operation:
    tex: str
    combine: Combine
    rules: str  # those that prove it, or for a false claim the one that seems to
    fallacy: str = ""

    def typeset(self, a: int, b: int) -> str:
        return self.tex.replace("#a", str(a)).replace("#b", str(b))


OPERATIONS = {
    "sum": Operation("#a f(x) + #b g(x)", lambda a, b, f, g, x: a * f(x) + b * g(x), "sum"),
    "max": Operation(r"\max(f(x), g(x))", lambda a, b, f, g, x: np.maximum(f(x), g(x)), "max"),
    "floor": Operation(r"\max(f(x), #b)", lambda a, b, f, g, x: np.maximum(f(x), b), "max outer"),
    "affine": Operation("f(#b - #a x)", lambda a, b, f, g, x: f(b - a * x), "affine"),
    "exp": Operation(r"\exp(g(x))", lambda a, b, f, g, x: np.exp(g(x)), "outer"),
    "min": Operation(
        r"\min(f(x), g(x))", lambda a, b, f, g, x: np.minimum(f(x), g(x)), "max", "min-as-max"
    ),
    "difference": Operation(
        "#a f(x) - #b g(x)", lambda a, b, f, g, x: a * f(x) - b * g(x), "sum", "negative-weight"
    ),
    "product": Operation(r"f(x)\,g(x)", lambda a, b, f, g, x: f(x) * g(x), "sum", "varying-weight"),
    "square": Operation("f(x)^2", lambda a, b, f, g, x: f(x) ** 2, "outer", "not-increasing"),
    "abs": Operation(
        r"\lvert f(x) \rvert", lambda a, b, f, g, x: abs(f(x)), "outer", "not-increasing"
    ),
    "nested": Operation("f(g(x))", lambda a, b, f, g, x: f(g(x)), "outer", "not-increasing"),
}
RULES = {
    "sum": "a sum of convex functions with non-negative weights is convex",
    "max": "a pointwise maximum of convex functions is convex",
    "affine": "a convex function of an affine function is convex",
    "outer": r"$\phi \circ u$ is convex if $u$ is convex and $\phi: \mathbb{R} \to \mathbb{R}$ "
    "is convex and non-decreasing",
}
PAIRS: dict[str, tuple[str, Curve, Curve]] = {
    "lines": ("$f(x) = x$ and $g(x) = -x$", lambda x: x, lambda x: -x),
    "parabolas": ("$f(x) = x^2 - 1$ and $g(x) = x^2$", lambda x: x**2 - 1, lambda x: x**2),
    "mixed": ("$f(x) = -x$ and $g(x) = x^2$", lambda x: -x, lambda x: x**2),
}


def bulge(name: str, pair: str, a: int, b: int) -> tuple[float, float] | None:
    """Return two points at whose midpoint the graph is above the chord, if the grid has any."""
    grid = np.arange(-32, 33) / 8  # exact in binary, so a straight piece shows no bulge
    h = OPERATIONS[name].combine(a, b, *PAIRS[pair][1:], grid)
    for reach in (8, 4, 2, 1):
        excess = 2 * h[reach:-reach] - h[: -2 * reach] - h[2 * reach :]
        found = grid[reach:-reach][excess > 0]
        if len(found):
            middle = min(found, key=abs)
            return middle - reach / 8, middle + reach / 8
    return None


def reasons(name: str, a: int, b: int) -> list[str]:
    """Return every pair that refutes the claim, or else every rule that proves it."""
    return [pair for pair in PAIRS if bulge(name, pair, a, b)] or OPERATIONS[name].rules.split()


def height(subject: Subject, x: Any) -> Any:
    name, left, right = subject
    return OPERATIONS[name].combine(1, 1, lambda v: (v - left) ** 2, lambda v: (v - right) ** 2, x)


def example(subject: Subject) -> list[float]:
    return [subject[1], subject[2], 0.5]


def check(answer: Any, subject: Subject) -> Mark:
    numbers = as_floats(answer).ravel()
    if len(numbers) != 3 or not abs(numbers).max() < 1e100:
        raise Unreadable("Write three finite numbers in a list: [x, y, t].")
    x, y, t = map(exact, numbers)
    if not 0 <= t <= 1:
        return earned(0, "The weight t must lie between 0 and 1.")
    graph = height(subject, t * x + (1 - t) * y)
    chord = t * height(subject, x) + (1 - t) * height(subject, y)
    if graph > chord:
        return earned(1)
    detail = f"There the graph is at {float(graph):.4g} and the chord at {float(chord):.4g}."
    return earned(0, "The graph is not above the chord there.", detail)
