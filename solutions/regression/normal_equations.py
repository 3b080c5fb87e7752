from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Integer

from etude.derive import Expr
from etude.problem import Array

from .linear import gradient, least_squares, n, ones_last, with_ones

# Columns that could be added, each with its LaTeX.
COLUMNS: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "scaled": ("x_i / 10", lambda x: x / 10),
    "shifted": ("x_i + 7", lambda x: x + 7),
    "fahrenheit": ("1.8 x_i + 32", lambda x: 1.8 * x + 32),
    "constant": ("5", lambda x: 0 * x + 5),
    "difference": ("(x_i + 1)^2 - x_i^2", lambda x: (x + 1) ** 2 - x**2),
    "absolute": (r"\lvert x_i \rvert", abs),
    "hinge": (r"\max(x_i, 2)", lambda x: np.maximum(x, 2)),
    "square": ("x_i^2", lambda x: x**2),
    "product": ("x_i (x_i - 1)", lambda x: x * (x - 1)),
    "cube": ("x_i^3", lambda x: x**3),
    "power": ("2^{x_i}", lambda x: 2.0**x),
}


def is_dependent(design: Array, x: Array, name: str) -> bool:
    widened = np.column_stack([design, COLUMNS[name][1](x)])
    return bool(np.linalg.matrix_rank(widened, tol=1e-8) < widened.shape[1])


def shortest(slope: float, factor: int) -> Array:
    """Return the shortest coefficients of x and factor * x that together give this slope."""
    return least_squares(np.array([[1, factor]]), np.array([slope]))


# In the code part, the model adds its constant to the weighted features, or subtracts it.
SIGNS = {"added": 1, "subtracted": -1}
FACTORS = {"sum": Integer(1), "half-sum": Integer(1) / 2, "mean": 1 / n, "half-mean": 1 / (2 * n)}


class Model:
    def __init__(self, loss: Expr, ones: Any, intercept: int) -> None:
        self.design = ones
        self.gradient = loss * gradient()
        self.order = [0, 1] if ones is with_ones else [1, 0]  # of the intercept and the slope
        other_end = ones_last if ones is with_ones else with_ones

        self.sign = sign = intercept

        def ordinary_fit(X: Array, y: Array) -> Array:
            """Return b and the d entries of c, in the order that the question asks for."""
            return least_squares(ones(X, sign), y)

        def through_origin(X: Array, y: Array) -> Array:
            return least_squares(ones(X, 0), y)

        def misplaced(X: Array, y: Array) -> Array:
            return least_squares(other_end(X, sign), y)

        self.code = ordinary_fit
        name = "intercept-last" if ones is with_ones else "intercept-first"
        self.bugs = {"no-intercept": through_origin, name: misplaced}

    def fits_as_well(self, returned: Array, X: Array, y: Array) -> bool:
        """Every minimiser has the same fitted values."""
        design = self.design(X, self.sign)
        return np.allclose(design @ returned, design @ self.code(X, y), 1e-4, 1e-4)
