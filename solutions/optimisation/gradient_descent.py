from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sympy import Expr, ImmutableMatrix, log

from etude.derive import NoAnswer, real, unit, value_at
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


def step_uphill(gradient: ImmutableMatrix, point: Array, rate: float) -> Array:
    return step(gradient, point, -rate)


def step_in_turn(gradient: ImmutableMatrix, point: Array, rate: float) -> Array:
    halfway = np.array([step(gradient, point, rate)[0], point[1]])
    return np.array([halfway[0], step(gradient, halfway, rate)[1]])


WRONG_STEPS = {"wrong-way": step_uphill, "one-at-a-time": step_in_turn}


def log_likelihood(heads: int, tails: int) -> Expr:
    return heads * log(theta) + tails * log(1 - theta)


def coin_slope(heads: int, tails: int, guess: float) -> float:
    return value_at({theta: guess})(log_likelihood(heads, tails).diff(theta))


def constant(rate: float, t: int) -> float:
    return rate


def harmonic(rate: float, t: int) -> float:
    return rate / t


def geometric(rate: float, t: int) -> float:
    return rate * 0.8 ** (t - 1)


def linear(rate: float, t: int) -> float:
    return rate * max(0.1, 1.1 - t / 10)


def slow_harmonic(rate: float, t: int) -> float:
    return 4 * rate / (t + 3)


def fast_geometric(rate: float, t: int) -> float:
    return rate * 0.6 ** (t - 1)


SCHEDULES = {
    "constant": constant,
    "harmonic": harmonic,
    "slow harmonic": slow_harmonic,
    "geometric": geometric,
    "fast geometric": fast_geometric,
    "linear": linear,
}


class Model:
    def __init__(self, schedule: Callable[[float, int], float]) -> None:
        self.schedule = schedule

        def follow_gradient(
            gradient: Callable[[Array], Array], start: Array, rate: float, steps: int, ascend: bool
        ) -> Array:
            """Return the point after exactly `steps` steps of descent, or of ascent if `ascend`."""
            point = start
            for t in range(1, steps + 1):
                uphill = schedule(rate, t) * gradient(point)
                point = point + uphill if ascend else point - uphill
            return point

        def always_down(
            gradient: Any, start: Array, rate: float, steps: int, ascend: bool
        ) -> Array:
            return follow_gradient(gradient, start, rate, steps, False)

        def wrong_way(gradient: Any, start: Array, rate: float, steps: int, ascend: bool) -> Array:
            return follow_gradient(gradient, start, rate, steps, not ascend)

        def stale(gradient: Any, start: Array, rate: float, steps: int, ascend: bool) -> Array:
            return follow_gradient(lambda _: gradient(start), start, rate, steps, ascend)

        self.code = follow_gradient
        self.bugs = {"always-down": always_down, "wrong-way": wrong_way, "stale-gradient": stale}

    def second_step(
        self, gradient: ImmutableMatrix, point: Array, rate: float, kind: Any = step
    ) -> Array:
        return kind(gradient, point, self.schedule(rate, 2))

    def step_as_before(
        self, gradient: ImmutableMatrix, point: Array, start: Array, rate: float
    ) -> Array:
        """Repeat the wrong kind of step that led to the point, so that one mistake costs once."""
        for wrong in WRONG_STEPS.values():
            if np.allclose(wrong(gradient, start, rate), point):
                return self.second_step(gradient, point, rate, wrong)
        raise NoAnswer("no known kind of step leads to this point")


def on_a_curved_surface(
    code: Callable[..., Array], A: Array, start: Array, rate: float, steps: int, ascend: bool
) -> Array:
    def gradient(w: Array) -> Array:
        slope = A @ w + np.tanh(w - 1)
        return -slope if ascend else slope

    return code(gradient, start, rate, steps, ascend)
