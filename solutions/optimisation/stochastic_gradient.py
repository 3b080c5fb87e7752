from collections.abc import Sequence
from typing import Any

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array


def batches(order: Array, size: int) -> Sequence[Array]:
    return [order[first : first + size] for first in range(0, len(order), size)]


class Model:
    """An example's loss is its squared error times factor / 2."""

    def __init__(self, factor: int) -> None:
        self.factor = factor
        # What each mistake multiplies a gradient by.
        slip, scale = ("half-lost", 2) if factor == 1 else ("two-lost", 0.5)
        self.wrong_scales = {"uphill": -1, slip: scale}
        self.code, self.bugs = solvers(factor)

    def gradients(self, X: Array, y: Array, w: Array) -> Array:
        """Return each example's gradient, as a row."""
        return self.factor * (X @ w - y)[:, None] * X

    def step(self, X: Array, y: Array, w: Array, rate: float, example: int) -> Array:
        # Rounding clears floating-point dust from the worked solution.
        return (w - rate * self.gradients(X, y, w)[example]).round(12)

    def scale_of(self, move: Array, right: Array) -> float:
        """Return the factor of the mistake behind a move, so that one mistake costs only once."""
        for scale in self.wrong_scales.values():
            if np.allclose(move, scale * right):
                return scale
        raise NoAnswer("no known mistake makes this move")


def solvers(factor: int) -> tuple[Any, dict[str, Any]]:
    """Return the reference, and its usual bugs by name."""

    def mean_gradient(X: Array, y: Array, w: Array) -> Array:
        return factor * X.T @ (X @ w - y) / len(y)

    def minibatch_sgd(
        X: Array, y: Array, start: Array, rate: float, size: int, orders: Array
    ) -> Array:
        """Return the weights after one epoch for each row of `orders`, in batches of `size`."""
        w = start
        for order in orders:
            for batch in batches(order, size):
                w = w - rate * mean_gradient(X[batch], y[batch], w)
        return w

    def summed(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
        w = start
        for order in orders:
            for batch in batches(order, size):
                w = w - rate * len(batch) * mean_gradient(X[batch], y[batch], w)
        return w

    def over_size(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
        return summed(X, y, start, rate / size, size, orders)

    def full_only(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
        return minibatch_sgd(X, y, start, rate, size, orders[:, : len(y) // size * size])

    def unshuffled(
        X: Array, y: Array, start: Array, rate: float, size: int, orders: Array
    ) -> Array:
        return minibatch_sgd(X, y, start, rate, size, np.sort(orders))

    return minibatch_sgd, {
        "summed": summed,
        "short-batch-dropped": full_only,
        "short-batch-diluted": over_size,
        "order-ignored": unshuffled,
    }
