"""Least squares, in symbols and in NumPy."""

from functools import cache
from typing import Any

import numpy as np
import sympy

from etude.derive import matrix, vector
from etude.problem import Array

X, y, w = matrix("X", "n", "d"), vector("y", "n"), vector("w", "d")


@cache
def gradient(penalty: Any = 0) -> Any:
    """Return the gradient in w of |y - Xw|^2 + penalty |w|^2."""
    loss = (y - X * w).T * (y - X * w) + penalty * w.T * w
    return loss.diff(w).doit().expand().doit()


@cache
def minimiser(penalty: Any = 0) -> Any:
    """Return the w at which that gradient, which is linear in w, is zero."""
    terms = [term / 2 for term in gradient(penalty).args]
    slope = sympy.MatAdd(*(term for term in terms if term.has(w)))
    rest = sympy.MatAdd(*(-term for term in terms if not term.has(w)))
    return slope.xreplace({w: sympy.Identity(w.rows)}).doit().inv() * rest.doit()


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def least_squares(design: Array, y: Array) -> Array:
    """Return the shortest vector of weights that minimises the squared error."""
    return np.linalg.lstsq(design, y)[0]
