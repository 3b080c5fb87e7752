import numpy as np

from etude.problem import Array

FEATURES = {
    "Sky": ["clear", "cloudy", "wet"],
    "Wind": ["calm", "gusty"],
    "Tide": ["low", "high"],
}
VALUES = np.array([len(values) for values in FEATURES.values()])


def words(row: Array) -> list[str]:
    return [values[code] for values, code in zip(FEATURES.values(), row, strict=True)]


def matches(X: Array, y: Array, query: Array) -> Array:
    """Count, for each class and feature, the examples that share the query's value."""
    return np.array([(X[y == label] == query).sum(axis=0) for label in (0, 1)])


def estimates(counts: Array, sizes: Array, alpha: int, values: Array | int = VALUES) -> Array:
    return (counts + alpha) / (sizes[:, None] + alpha * values)


def posterior(chances: Array, sizes: Array) -> float:
    joint = sizes * chances.prod(axis=1)
    return float(joint[1]) / float(joint.sum())


def unsmoothed(counts: Array) -> str:
    """Say what becomes of the posterior of class 1 without smoothing."""
    zero, one = (int(row.all()) for row in counts)
    return [["undefined", "one"], ["zero", "between"]][zero][one]
