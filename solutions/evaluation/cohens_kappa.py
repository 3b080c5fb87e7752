import numpy as np

from etude.problem import Array


def observed(counts: Array) -> float:
    return np.trace(counts) / counts.sum()


def chance(counts: Array) -> float:
    return counts.sum(axis=1) @ counts.sum(axis=0) / counts.sum() ** 2


def kappa(observed: float, chance: float) -> float:
    return float(observed - chance) / float(1 - chance)


def cross_table(first: Array, second: Array) -> Array:
    labels = np.union1d(first, second)[:, None]
    return (first == labels).astype(int) @ (second == labels).T


class Model:
    """In the code part, the second labeller writes k + shift for the first one's label k."""

    def __init__(self, shift: int) -> None:
        def labeller_kappa(first: Array, second: Array) -> float:
            """Return Cohen's kappa for two labellers' labels of the same items."""
            counts = cross_table(first, second - shift)
            return kappa(observed(counts), chance(counts))

        def with_pooled_shares(first: Array, second: Array) -> float:
            counts = cross_table(first, second - shift)
            return kappa(observed(counts), chance(counts + counts.T))

        def with_uniform_chance(first: Array, second: Array) -> float:
            counts = cross_table(first, second - shift)
            return kappa(observed(counts), 1 / len(counts))

        self.code = labeller_kappa
        self.wrong_code = {
            "uniform-chance": with_uniform_chance,
            "pooled-shares": with_pooled_shares,
        }
