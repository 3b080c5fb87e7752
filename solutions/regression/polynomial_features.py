from collections.abc import Sequence
from math import comb

import numpy as np
import sympy

from etude.derive import Expr, real
from etude.problem import Array

from .linear import with_ones

u, v = real("u v")


def targets(a: int, b: int, p: int) -> dict[str, Expr]:
    """Return functions to be fitted at degree p. Some are simpler than they look."""
    return {
        "plane": a * u - b * v + 1,
        "squares-cancel": (u + a) ** 2 - u**2 + b * v,
        "products-cancel": (u + a) * (v + b) - u * v,
        "powers": a * u**p - b * v**2,
        "cross-cancels": (u + a * v) ** 2 - 2 * a * u * v,
        "own-product": u * (u - a) + b * v**p,
        "product": (u + a) * (v - b),
        "square": (a * u - v) ** 2 + b,
        "top-product": a * u ** (p - 1) * v + b * u,
        "high-product": a * u**p * v + b,
        "high-power": a * u ** (p + 1) + b * v,
        "high-square": (u * v) ** p - a * v,
    }


def smallest_model(target: Expr, p: int) -> str:
    monomials: Sequence[tuple[int, int]] = sympy.Poly(target, u, v).monoms()
    degree = max(map(sum, monomials))
    if degree > p:
        return "none"
    if any(all(powers) for powers in monomials):
        return "full"
    return "additive" if degree > 1 else "linear"


def full_size(d: int, p: int) -> int:
    return comb(d + p, p)


def additive_columns(X: Array, degree: int) -> Array:
    """Return the design matrix of the additive model, with a row for each row of X."""
    return with_ones(np.hstack([x[:, None] ** np.arange(1, degree + 1) for x in X.T]))


def grouped_by_power(X: Array, degree: int) -> Array:
    return with_ones(np.hstack([X**power for power in range(1, degree + 1)]))


def top_power_missing(X: Array, degree: int) -> Array:
    return additive_columns(X, degree - 1)


def ones_repeated(X: Array, degree: int) -> Array:
    return np.hstack([np.vander(feature, degree + 1, increasing=True) for feature in X.T])
