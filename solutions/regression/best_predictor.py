"""The joint table has a row for each value of X, and a column for each value of Y."""

import numpy as np

from etude.problem import Array


def conditional(joint: Array) -> Array:
    return joint / joint.sum(axis=1, keepdims=True)


def conditional_means(joint: Array, values: Array) -> Array:
    return conditional(joint) @ values


def risks_given_x(predictions: Array, joint: Array, values: Array) -> Array:
    return (conditional(joint) * (values - predictions[:, None]) ** 2).sum(axis=1)


def risk(predictions: Array, joint: Array, values: Array) -> float:
    return joint.sum(axis=1) @ risks_given_x(predictions, joint, values)


def constant_risk(guess: float, joint: Array, values: Array) -> float:
    return risk(np.full(len(joint), guess), joint, values)
