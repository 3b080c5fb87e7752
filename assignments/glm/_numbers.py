"""Random data, weights and penalties, for any objective of a linear model."""

import numpy as np

from etude.problem import Arguments, Array, Generator, Params, draw_until, edge

from ...solutions._symbols import Symbols
from .._inputs import normal
from ..gaussians._matrices import definite, small_definite, small_vector


def responses(rng: Generator, domain: str, n: int) -> Array:
    """Return values in the domain, which are not all the same if there are several."""
    values = {"binary": [0, 1], "sign": [-1, 1], "natural": range(5), "positive": [0.5, 1.5, 2, 4]}
    return rng.permutation(np.resize(rng.permutation(values[domain]), n))


def by_hand(rng: Generator, domain: str) -> Params:
    """Return three examples with two features, whose scores are small and not 0."""
    w = rng.choice([-0.5, 0.5, 1], 2, replace=False)
    X = draw_until(
        lambda X: np.isin(abs(X @ w), [0.5, 1, 1.5]).all() and len(np.unique(X, axis=0)) == 3,
        lambda: rng.integers(-1, 3, (3, 2)),
    )
    numbers = {"w": w, "X": X, "y": responses(rng, domain, 3)}
    penalty = {"lam": rng.choice([0.5, 2, 3]), "v": small_vector(rng), "Q": small_definite(rng)}
    return numbers | penalty


def for_code(rng: Generator, domain: str, n: int, d: int) -> Params:
    """Return numbers whose scores are moderate, so that no way to write a formula loses digits."""
    w = (rng.uniform(0.3, 1, d) * rng.choice([-1, 1], d)).round(2)
    X = [draw_until(lambda x: 0.1 < abs(x @ w) < 2, lambda: normal(rng, d)) for _ in range(n)]
    numbers = {"w": w, "X": np.array(X), "y": responses(rng, domain, n), "v": normal(rng, d)}
    return numbers | {"lam": strength(rng), "Q": definite(rng, d)}


def strength(rng: Generator) -> float:
    return rng.choice([0.1, 0.3, 0.7, 1.5])


def linear_cases(symbols: Symbols, domain: str, rng: Generator) -> Arguments:
    for n, d in (3, 2), (4, 2), (5, 3), (4, 4), (12, 3), (30, 5):
        yield symbols.arguments(for_code(rng, domain, n, d))
    for n, d in (1, 3), (5, 1):
        yield edge(*symbols.arguments(for_code(rng, domain, n, d)))
