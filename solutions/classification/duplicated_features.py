from sympy import Expr

from etude.derive import NoAnswer, count, exact, value_at
from etude.problem import Array

m = count("m")
MOST_COPIES = 60


def ratios(prior: float, chances: Array, seen: Array) -> tuple[Expr, Expr, Expr]:
    """Return the prior odds, and the likelihood ratio of what was seen of A and of B."""
    a, b = (
        exact(sick) / exact(well) if value else (1 - exact(sick)) / (1 - exact(well))
        for (well, sick), value in zip(chances, seen, strict=True)
    )
    return exact(prior) / (1 - exact(prior)), a, b


def probability(odds: Expr, copies: int) -> float:
    value = value_at({m: copies})(odds)
    return value / (1 + value)


def first_flip(odds: Expr) -> int:
    """Return the fewest columns of A with which the label is not that of one column."""
    first = probability(odds, 1) > 0.5
    for copies in range(2, MOST_COPIES):
        if (probability(odds, copies) > 0.5) != first:
            return copies
    raise NoAnswer("the label never changes")
