from math import ceil, isclose

from sympy import Expr, exp, log, sqrt

from etude.derive import NoAnswer, count, greater_than, positive, root, unit, value_at

n, M, k, v, d, b = count("n M k v d b")
(epsilon, c, s), (delta, p), m = positive("epsilon c s"), unit("delta p"), greater_than(1, "m")

# The width of the range of the loss, and the number of predictors.
LOSSES = {"absolute": c, "signed": 2 * c, "squared": c**2, "squared, signed": 4 * c**2}
FAMILIES = {"grid": v**k, "bits": 2 ** (b * d), "rules": 3**d, "subsets": M * 2**d}
SIDES = {"one": 1, "two": 2}
# The accepted chance of a misleading sample, and some values for its symbol.
RISKS = {
    "failure": (delta, [0.01, 0.02, 0.05, 0.1]),
    "confidence": (1 - p, [0.9, 0.95, 0.98, 0.99]),
    "exponent": (exp(-s), [3, 4, 5, 6]),
    "one in m": (1 / m, [20, 50, 100, 200]),
}


class Model:
    def __init__(
        self, loss: Expr, family: Expr, sides: int, risk: tuple[Expr, list[float]]
    ) -> None:
        self.risk, self.levels = risk
        self.width, self.size, self.events = loss, family, sides * family
        tail = exp(-2 * n * epsilon**2 / loss**2)
        self.single = sides * tail
        self.other_sides = 2 * tail if sides == 1 else tail
        self.gap = loss * sqrt(log(self.events / self.risk) / (2 * n))
        self.gap_of_one = loss * sqrt(log(sides / self.risk) / (2 * n))

    def solved(self, union: Expr) -> Expr:
        """Return the epsilon at which a student's bound equals the accepted risk."""
        return self.gap if union == self.size * self.single else root(union - self.risk, epsilon)


def by_symbol(values: dict[str, float]) -> dict[Expr, float]:
    return {
        each: values[each.name]
        for each in (M, k, v, d, b, c, delta, p, s, m)
        if each.name in values
    }


def sample_size(gap: Expr, data: dict[Expr, float], target: float) -> int:
    """Return the least n that brings a gap of the form q/sqrt(n) down to the target."""
    at_one, at_four = (value_at(data | {n: size})(gap) for size in (1, 4))
    if not (at_one > target and isclose(at_one, 2 * at_four)):
        raise NoAnswer("the gap does not fall as the square root of n")
    return ceil((at_one / target) ** 2)


# Claims about the bound, each with the reason why it is true or false.
TRUE = {
    "dependent": (
        "It holds even though the predictors' errors on the sample are correlated.",
        "The union bound needs no independence between its events.",
    ),
    "chosen": (
        "It also covers the predictor that is chosen for having the lowest sample loss.",
        "It holds for all the predictors at once, and so for whichever is chosen.",
    ),
    "any-distribution": (
        "It holds for every distribution of examples whose targets lie in the stated range.",
        "Hoeffding's inequality uses only independence and the range of the loss.",
    ),
    "quadruple": (
        r"With all else fixed, four times as many examples halve the smallest such $\epsilon$.",
        r"$\epsilon$ is proportional to $1/\sqrt{n}$.",
    ),
    "vacuous": (
        "For a small sample, the bound on the probability can exceed 1.",
        "It is a sum of many terms, so it can pass 1. It is then true, but tells us nothing.",
    ),
}
FALSE = {
    "independent": (
        "It needs a separate sample for each predictor.",
        "The union bound holds for events on the same sample.",
    ),
    "double": (
        r"With everything else fixed, twice as many predictors need twice as many examples.",
        "The number of examples grows only with the logarithm of the number of predictors.",
    ),
    "shifted": (
        "It still holds if the sample and future examples come from different distributions.",
        "The sample loss then estimates the loss on the wrong distribution.",
    ),
    "low-loss": (
        r"It shows that at least one predictor has a true loss below $\epsilon$.",
        "It compares sample losses with true losses. Both may be large.",
    ),
    "tight": (
        "It gives the exact probability of a large gap if the examples are independent.",
        "Both inequalities are upper bounds, and are usually far from equality.",
    ),
    "added-later": (
        "It also covers a new predictor, outside the family, that is fitted to the same sample.",
        "The union is over a family that was fixed before the sample was drawn.",
    ),
}
CLAIMS = TRUE | FALSE
