"""Joint tables, with an axis for each of the variables X, Y and Z."""

import numpy as np

from etude.problem import Array

NAMES = "XYZ"


def marginal(joint: Array, kept: str) -> Array:
    """Sum out the other variables, whose axes stay with length 1."""
    others = tuple(axis for axis in range(joint.ndim) if NAMES[axis] not in kept)
    return joint.sum(others, keepdims=True)


def conditional(joint: Array, of: str, given: str = "") -> Array:
    return marginal(joint, of + given) / marginal(joint, given)


def dependence(joint: Array, pair: str, given: str = "") -> Array:
    """Return, cell by cell, how far a pair's joint is from the product of its marginals."""
    one, other = (conditional(joint, name, given) for name in pair)
    return np.abs(conditional(joint, pair, given) - one * other)
