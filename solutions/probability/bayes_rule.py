"""Bayes' rule for two hypotheses. A likelihood is a pair: if faulty, and if sound."""

from collections.abc import Sequence

Pair = Sequence[float]


def likelihood(rates: Pair, flagged: bool) -> Pair:
    return rates if flagged else [1 - rate for rate in rates]


def evidence(prior: float, chances: Pair) -> float:
    return prior * chances[0] + (1 - prior) * chances[1]


def update(prior: float, chances: Pair) -> float:
    return prior * chances[0] / evidence(prior, chances)
