from collections.abc import Callable

import numpy as np

from etude.problem import Array

from .linear import least_squares, with_ones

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


def ordinary_fit(X: Array, y: Array) -> Array:
    """Return the intercept and then the d coefficients, in one array of shape (d + 1,)."""
    return least_squares(with_ones(X), y)


def through_origin(X: Array, y: Array) -> Array:
    return np.append(0, least_squares(X, y))


def intercept_last(X: Array, y: Array) -> Array:
    return np.roll(ordinary_fit(X, y), -1)


def fits_as_well(returned: Array, X: Array, y: Array) -> bool:
    """Every minimiser has the same fitted values."""
    return np.allclose(with_ones(X) @ returned, with_ones(X) @ ordinary_fit(X, y), 1e-4, 1e-4)
