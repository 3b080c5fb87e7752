from collections.abc import Callable, Sequence

import numpy as np
from sympy import Expr, ImmutableMatrix, log

from etude.derive import real, unit, value_at
from etude.problem import Array

u, v = real("u v")
theta = unit("theta")


def loss(coefficients: Sequence[int]) -> Expr:
    a, b, c, d = coefficients
    return a * u**2 + b * u * v + c * v**2 + d * u


def gradient_of(f: Expr) -> ImmutableMatrix:
    return ImmutableMatrix([f.diff(u), f.diff(v)])


def slope_at(gradient: ImmutableMatrix, point: Array) -> Array:
    return value_at({u: point[0], v: point[1]})(gradient)


def step(gradient: ImmutableMatrix, point: Array, rate: float) -> Array:
    # Rounding clears floating-point dust from the worked solution.
    return (point - rate * slope_at(gradient, point)).round(12)


def log_likelihood(heads: int, tails: int) -> Expr:
    return heads * log(theta) + tails * log(1 - theta)


def coin_slope(heads: int, tails: int, guess: float) -> float:
    return value_at({theta: guess})(log_likelihood(heads, tails).diff(theta))


def follow_gradient(
    gradient: Callable[[Array], Array], start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    """Return the point after exactly `steps` steps of gradient descent, or ascent if `ascend`."""
    point = start
    for _ in range(steps):
        move = rate * gradient(point)
        point = point + move if ascend else point - move
    return point


def always_down(
    gradient: Callable[[Array], Array], start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    return follow_gradient(gradient, start, rate, steps, False)


def wrong_way(
    gradient: Callable[[Array], Array], start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    return follow_gradient(gradient, start, rate, steps, not ascend)


def stale(
    gradient: Callable[[Array], Array], start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    return follow_gradient(gradient, start, rate * steps, 1, ascend)


def on_a_curved_surface(
    code: Callable[..., Array], A: Array, start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    def gradient(w: Array) -> Array:
        slope = A @ w + np.tanh(w - 1)
        return -slope if ascend else slope

    return code(gradient, start, rate, steps, ascend)
