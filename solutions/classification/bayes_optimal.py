"""A table has a row for each class, and a column for each value of the feature."""

import numpy as np

from etude.problem import Array


def joint(conditionals: Array, prior: float) -> Array:
    return conditionals * np.array([[1 - prior], [prior]])


def posterior(table: Array) -> Array:
    return table[1] / table.sum(axis=0)


def rule(chances: Array) -> Array:
    return (chances > 0.5).astype(int)


def error(table: Array, labels: Array) -> float:
    return np.where(labels == 1, table[0], table[1]).sum()


def threshold(false_alarm: int, miss: int) -> float:
    """Return the p at which the expected costs, (1 - p) false_alarm and p miss, are equal."""
    return false_alarm / (false_alarm + miss)
