import numpy as np
from sympy import Eq

from etude.formula import SolvedFor
from etude.problem import (
    Array,
    Derivation,
    Formula,
    Generator,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.estimation import coin_mle as ref
from ...solutions.estimation.coins import h, mle, sequence, t, theta


def draw(rng: Generator) -> Params:
    size = rng.integers(7, 13)
    tosses = rng.permutation(size) < rng.integers(2, size - 1)
    require(tosses.mean() != 0.5, "a fair coin could be guessed")
    sizes = np.array([rng.integers(4, 7), 5 * rng.integers(4, 9)])
    return {
        "tosses": "".join("H" if head else "T" for head in tosses),
        "sizes": sizes,
        "reported": rng.binomial(sizes, tosses.mean()),
    }


@problem(draw, skills=["mle", "bernoulli"])
def coin_mle(tosses: str, sizes: Array, reported: Array) -> Parts:
    """Maximum likelihood for a coin"""
    ordered = Formula(sequence)
    ordered.mistake("order-ignored", ref.in_any_order(sequence))
    ordered.mistake("added", h * theta + t * (1 - theta))
    counted = Formula(ref.in_any_order, follows=ordered).mistake("one-order", sequence)

    solve = Derivation(ref.condition(), goal=SolvedFor("theta"), steps=ref.steps(), points=3)
    solve.mistake("denominators-swapped", Eq(h * theta, t * (1 - theta)))
    solve.mistake("bracket-lost", Eq(h - theta, t * theta))

    heads, tails = tosses.count("H"), tosses.count("T")
    estimate = Number(mle(heads, tails), places=3, within=(0, 1)).mistake("odds", heads / tails)

    def with_friends(share: float) -> float:
        all_heads = share * len(tosses) + reported.sum()
        return mle(all_heads, len(tosses) + sizes.sum() - all_heads)

    pooled = Number(with_friends, follows=estimate, places=3, within=(0, 1), points=2)
    pooled.mistake("estimates-averaged", np.mean([estimate.key, *(reported / sizes)]))
    return {
        "ordered": ordered,
        "counted": counted,
        "solve": solve,
        "estimate": estimate,
        "pooled": pooled,
    }
