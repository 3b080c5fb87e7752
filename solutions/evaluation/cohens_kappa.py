import numpy as np

from etude.problem import Array


def observed(counts: Array) -> float:
    return np.trace(counts) / counts.sum()


def chance(counts: Array) -> float:
    return counts.sum(axis=1) @ counts.sum(axis=0) / counts.sum() ** 2


def kappa(observed: float, chance: float) -> float:
    return float(observed - chance) / float(1 - chance)


def _cross_table(first: Array, second: Array) -> Array:
    labels = np.union1d(first, second)[:, None]
    return (first == labels).astype(int) @ (second == labels).T


def labeller_kappa(first: Array, second: Array) -> float:
    """Return Cohen's kappa for two labellers' labels of the same items."""
    counts = _cross_table(first, second)
    return kappa(observed(counts), chance(counts))


def with_pooled_shares(first: Array, second: Array) -> float:
    counts = _cross_table(first, second)
    return kappa(observed(counts), chance(counts + counts.T))


def with_uniform_chance(first: Array, second: Array) -> float:
    counts = _cross_table(first, second)
    return kappa(observed(counts), 1 / len(counts))
