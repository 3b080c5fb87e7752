"""Ways in which a function may be given a distribution."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from etude.problem import Array


@dataclass(frozen=True)
class Encoding:
    meaning: str  # what the array contains, for the question
    encode: Callable[[Array], Array]  # from probabilities in thousandths
    decode: Callable[[Array], Array]


def as_given(probabilities: Array) -> Array:
    return probabilities


def from_counts(counts: Array) -> Array:
    return counts / counts.sum()


def from_cumulative(totals: Array) -> Array:
    return np.diff(totals, prepend=0)


def from_logs(logs: Array) -> Array:
    return np.exp(logs)


def from_lengths(lengths: Array) -> Array:
    return 2.0**-lengths


def from_logits(logits: Array) -> Array:
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


def _log(p: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(p)


ENCODINGS = {
    "probabilities": Encoding("the probabilities. Some entries may be 0", as_given, as_given),
    "counts": Encoding(
        "whole numbers that are proportional to the probabilities. Some entries may be 0",
        lambda p: len(p) * (1000 * p).round().astype(int),  # so that their total varies
        from_counts,
    ),
    "cumulative": Encoding(
        "the cumulative probabilities, so its last entry is 1. Some symbols may have probability 0",
        lambda p: p.cumsum().round(3),
        from_cumulative,
    ),
    "logarithms": Encoding(
        "the natural logarithms of the probabilities. Some entries may be `-np.inf`",
        _log,
        from_logs,
    ),
    "code lengths": Encoding(
        r"ideal code lengths, which are $-\log_2$ of the probabilities. "
        "Some entries may be `np.inf`",
        lambda p: -_log(p) / np.log(2) + 0.0,
        from_lengths,
    ),
    "logits": Encoding(
        "logits: the probabilities are proportional to their exponentials. "
        "Some entries may be `-np.inf`",
        lambda p: (_log(p) + 3).round(2),
        from_logits,
    ),
}
