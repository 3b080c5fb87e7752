from collections.abc import Sequence

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array

# What each mistake multiplies a gradient by.
WRONG_SCALES = {"uphill": -1, "half-lost": 2}


def gradients(X: Array, y: Array, w: Array) -> Array:
    """Return each example's gradient, as a row."""
    return (X @ w - y)[:, None] * X


def step(X: Array, y: Array, w: Array, rate: float, example: int) -> Array:
    # Rounding clears floating-point dust from the worked solution.
    return (w - rate * gradients(X, y, w)[example]).round(12)


def scale_of(move: Array, right: Array) -> int:
    """Return the factor of the mistake behind a move, so that one mistake costs only once."""
    for scale in WRONG_SCALES.values():
        if np.allclose(move, scale * right):
            return scale
    raise NoAnswer("no known mistake makes this move")


def batches(order: Array, size: int) -> Sequence[Array]:
    return [order[first : first + size] for first in range(0, len(order), size)]


def minibatch_sgd(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
    """Return the weights after one epoch for each row of `orders`, in batches of `size`."""
    w = start
    for order in orders:
        for batch in batches(order, size):
            w = w - rate * X[batch].T @ (X[batch] @ w - y[batch]) / len(batch)
    return w


def summed(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
    for order in orders:
        for batch in batches(order, size):
            start = start - rate * gradients(X, y, start)[batch].sum(0)
    return start


def over_size(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
    return summed(X, y, start, rate / size, size, orders)


def full_only(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
    return minibatch_sgd(X, y, start, rate, size, orders[:, : len(y) // size * size])


def unshuffled(X: Array, y: Array, start: Array, rate: float, size: int, orders: Array) -> Array:
    return minibatch_sgd(X, y, start, rate, size, np.sort(orders))
