"""Tables have a row for each label, 0 then 1, and a column for each input."""

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array


def losses(rule: Array, alarm: int, miss: int) -> Array:
    """Return the loss in each cell of the table, for a rule that predicts 0 or 1 at each input."""
    return np.array([alarm * rule, miss * (1 - rule)])


def risk(weights: Array, loss: Array) -> float:
    return float(np.average(loss, weights=weights))


def best_rule(weights: Array, alarm: int, miss: int) -> Array:
    return (miss * weights[1] > alarm * weights[0]).astype(int)


def least_risk(weights: Array, alarm: int, miss: int) -> float:
    return risk(weights, losses(best_rule(weights, alarm, miss), alarm, miss))


def variance(weights: Array, loss: Array, mean: float) -> float:
    if (excess := risk(weights, loss**2) - mean**2) <= 0:
        raise NoAnswer("these losses cannot have that mean")
    return excess
