from collections.abc import Callable

import numpy as np

from etude.problem import Array

Impurity = Callable[[Array], float]


def entropy_in_bits(shares: Array) -> float:
    return -sum(p * np.log2(p) for p in shares if p > 0)


def entropy_in_nats(shares: Array) -> float:
    return -sum(p * np.log(p) for p in shares if p > 0)


def gini(shares: Array) -> float:
    return 1 - shares @ shares


def sum_of_deviations(shares: Array) -> float:
    return np.sqrt(shares * (1 - shares)).sum()


def error_rate(shares: Array) -> float:
    return 1 - shares.max()


def of_branches(impurity: Impurity, counts: Array) -> float:
    return impurity(counts.sum(axis=1) / counts.sum())


def of_classes(impurity: Impurity, counts: Array) -> float:
    return impurity(counts.sum(axis=0) / counts.sum())


def of_both(impurity: Impurity, counts: Array) -> float:
    return of_branches(impurity, counts) + of_classes(impurity, counts)


def one_more(impurity: Impurity, counts: Array) -> float:
    return 1 + of_branches(impurity, counts)


def larger(impurity: Impurity, counts: Array) -> float:
    return max(of_branches(impurity, counts), of_classes(impurity, counts))


def geometric_mean(impurity: Impurity, counts: Array) -> float:
    return np.sqrt(of_branches(impurity, counts) * of_classes(impurity, counts))


IMPURITIES = {
    "bits": entropy_in_bits,
    "nats": entropy_in_nats,
    "Gini": gini,
    "root": sum_of_deviations,
}
DIVISORS = {
    "branches": of_branches,
    "larger": larger,
    "both": of_both,
    "one more": one_more,
    "geometric mean": geometric_mean,
}


def tabulate(feature: Array, labels: Array) -> Array:
    """Count the rows in each branch (a row of the result) that have each class (a column)."""
    classes = labels[:, None] == np.unique(labels)
    return np.array([classes[feature == value].sum(axis=0) for value in np.unique(feature)])


def in_branches(impurity: Impurity, counts: Array) -> Array:
    return np.array([impurity(branch / branch.sum()) for branch in counts])


def gain(impurity: Impurity, counts: Array) -> float:
    left = np.average(in_branches(impurity, counts), weights=counts.sum(axis=1))
    return of_classes(impurity, counts) - left


def unweighted_gain(impurity: Impurity, counts: Array) -> float:
    return of_classes(impurity, counts) - in_branches(impurity, counts).mean()


def scorer(
    impurity: Impurity, divisor: Callable[..., float], gain: Callable[..., float]
) -> Callable[[Array, Array], float]:
    def split_score(feature: Array, labels: Array) -> float:
        """Return the score of a split. Both arrays are 1-D, and hold integers."""
        counts = tabulate(feature, labels)
        return gain(impurity, counts) / divisor(impurity, counts) if len(counts) > 1 else 0.0

    return split_score


class Model:
    def __init__(self, impurity: Impurity, divisor: Callable[..., float]) -> None:
        self.impurity, self.divisor = impurity, divisor
        self.score = scorer(impurity, divisor, gain)
        self.unweighted_score = scorer(impurity, divisor, unweighted_gain)
