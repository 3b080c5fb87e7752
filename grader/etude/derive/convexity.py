"""What can be proved of a Hessian."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from typing import Any

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, Symbol

from etude.derive.kept import kept
from etude.derive.values import exact, in_domain, substitute
from etude.formula.symbolic.classes import sigmoid, without_sigmoids

_ON_ARRAYS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: np.power,
    sympy.Abs: np.abs,
    sigmoid: lambda z: 1 / (1 + np.exp(-z)),
    **{getattr(sympy, name): getattr(np, name) for name in ("exp", "log", "cosh", "sinh", "tanh")},
}


@dataclass(frozen=True)
class Direction:
    """A point, a direction `a` and the exact value of aᵀHa there."""

    point: tuple[Expr, ...]
    direction: tuple[int, ...]
    value: Expr


def quadratic_form(matrix: ImmutableMatrix, direction: Sequence[Any]) -> Expr:
    pairs = product(enumerate(direction), repeat=2)
    return sympy.Add(*(a * b * matrix[row, column] for (row, a), (column, b) in pairs))


def principal_minors(matrix: ImmutableMatrix) -> list[Expr]:
    """Return all of them, smallest first. The leading ones alone would pass diag(0, -1)."""
    places = range(matrix.rows)
    subsets = (list(rows) for size in places for rows in combinations(places, size + 1))
    return [_determinant(matrix.extract(rows, rows)) for rows in subsets]


def _determinant(matrix: ImmutableMatrix) -> Expr:
    # By cofactors, since `det` simplifies, which takes seconds on exponentials.
    if matrix.rows == 1:
        return matrix[0, 0]
    cofactors = (_determinant(matrix.minor_submatrix(0, k)) for k in range(matrix.cols))
    return sympy.Add(*((-1) ** k * matrix[0, k] * minor for k, minor in enumerate(cofactors)))


@kept
def is_provably_convex(matrix: ImmutableMatrix) -> bool:
    """Say whether SymPy proves that no principal minor is negative anywhere on the domain."""
    return all(
        minor.is_nonnegative or sympy.factor(sympy.together(minor)).is_nonnegative
        for minor in principal_minors(without_sigmoids(matrix))
    )


def curvature_along(
    matrix: ImmutableMatrix, variables: Sequence[Symbol], point: Any, direction: Any
) -> Expr:
    """Return aᵀHa at a point, exactly."""
    at_point = substitute(matrix, dict(zip(variables, point, strict=True)))
    return quadratic_form(at_point, [exact(step) for step in direction])


@lru_cache(maxsize=4096)
def find_direction(matrix: ImmutableMatrix, variables: tuple[Symbol, ...]) -> Direction | None:
    """Search small numbers for aᵀHa < 0. Floats guide the search, and exact arithmetic decides."""
    grid = [*map(sympy.Integer, (1, 0, 2, -1, 3, -2, -3)), sympy.S.Half, sympy.Rational(1, 10)]
    axes = [[value for value in grid if in_domain(value, variable)] for variable in variables]
    points = list(product(*axes))
    steps = product((0, 1, -1, 2, -2), repeat=len(variables))
    directions = sorted(filter(any, steps), key=lambda step: sum(map(abs, step)))
    columns = np.array(points, dtype=float).T
    with np.errstate(all="ignore"):
        entries = [_on_grid(entry, dict(zip(variables, columns, strict=True))) for entry in matrix]
        stacked = np.array([np.broadcast_to(entry, len(points)) for entry in entries])
        squares = np.array([np.outer(step, step).ravel() for step in directions])
        values = (squares @ stacked).T
    for place, step in np.argwhere(values < -1e-3)[:10]:
        value = curvature_along(matrix, variables, points[place], directions[step])
        if value.is_negative:
            return Direction(points[place], directions[step], value)
    return None


def _on_grid(expr: Expr, columns: dict[Symbol, Any]) -> Any:
    """Evaluate by walking the tree: `lambdify` would run a student's formula as source."""
    if expr in columns:
        return columns[expr]
    if expr.is_number:
        return float(expr) if expr.is_real else np.nan
    if expr.func not in _ON_ARRAYS:
        raise NotImplementedError(f"{expr} cannot be searched for its sign")
    return _ON_ARRAYS[expr.func](*(_on_grid(argument, columns) for argument in expr.args))
