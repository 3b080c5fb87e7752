from functools import lru_cache
from math import comb
from typing import Any

import numpy as np
from sympy import Expr, Poly, sqrt

from etude.derive import real
from etude.problem import Array

x_1, x_2, z_1, z_2 = real("x_1 x_2 z_1 z_2")
POWERS = [(2, 0), (1, 1), (0, 2), (1, 0), (0, 1), (0, 0)]


@lru_cache
def expanded(gain: int, offset: int) -> Expr:
    return ((gain * (x_1 * z_1 + x_2 * z_2) + offset) ** 2).expand()


def scales(gain: int, offset: int) -> list[Expr]:
    """Share the coefficient of each monomial equally between x and z."""
    terms = Poly(expanded(gain, offset), x_1, x_2, z_1, z_2)
    return [sqrt(terms.coeff_monomial(powers * 2)) for powers in POWERS]


def kernel(u: Array, v: Array, gain: int, offset: int) -> int:
    return (gain * (u @ v) + offset) ** 2


def monomials(features: int, degree: int) -> int:
    return comb(features + degree, degree)


def pairs(X: Array, c: float) -> Array:
    """Return the features of (x . z + c)^2."""
    padded = np.column_stack([X, np.full(len(X), np.sqrt(c))])
    return np.array([np.outer(row, row).ravel() for row in padded])


def unscaled(X: Array, c: float) -> Array:
    rows, columns = np.triu_indices(X.shape[1])
    return np.column_stack([X[:, rows] * X[:, columns], X, np.ones(len(X))])


def single_pairs(X: Array, c: float) -> Array:
    rows, columns = np.triu_indices(X.shape[1])
    return np.column_stack([X[:, rows] * X[:, columns], np.sqrt(2 * c) * X, np.full(len(X), c)])


def unrooted(X: Array, c: float) -> Array:
    return pairs(X, c**2)


def feature_map(squared: Any, inner: int, outer: int) -> Any:
    """Return a map for outer (inner x . z + c)^2, given one for (x . z + c)^2."""

    def quadratic_feature_map(X: Array, c: float) -> Array:
        """Return a 2-D array whose row i is phi(X[i]), for the kernel of this part."""
        return np.sqrt(outer) * squared(np.sqrt(inner) * X, c)

    return quadratic_feature_map


class Model:
    def __init__(self, inner: int, outer: int) -> None:
        self.code = feature_map(pairs, inner, outer)
        wrong = {"unscaled": unscaled, "cross-terms-once": single_pairs, "no-square-root": unrooted}
        self.bugs = {name: feature_map(each, inner, outer) for name, each in wrong.items()}
