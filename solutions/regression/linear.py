"""Least squares, in symbols and in NumPy."""

from typing import Any

import numpy as np

from etude import derive
from etude.derive import Expr, matrix, norm, rows, vector
from etude.problem import Array

X, y, w = matrix("X", "n", "d"), vector("y", "n"), vector("w", "d")
x, n = rows("x", X), X.shape[0]
squared_error = norm(y - X * w) ** 2


def gradient() -> Any:
    return derive.gradient(squared_error, w)


def minimiser(penalty: Expr | int = 0) -> Any:
    return derive.minimiser(squared_error + penalty * norm(w) ** 2, w)


def with_ones(X: Array, value: int = 1) -> Array:
    return np.column_stack([value * np.ones(len(X)), X])


def ones_last(X: Array, value: int = 1) -> Array:
    return np.column_stack([X, value * np.ones(len(X))])


ONES = {"first": with_ones, "last": ones_last}


def least_squares(design: Array, y: Array) -> Array:
    """Return the shortest vector of weights that minimises the squared error."""
    return np.linalg.lstsq(design, y)[0]
