import numpy as np
from sympy import Expr, cancel, exp, expand_log, log, simplify, solve, sqrt

from etude.derive import positive, real, unit, value_at
from etude.problem import Array

alpha = real("alpha")
p, r, q = unit("p r q")
_odds, _error = positive("odds error")

# What multiplies a wrong point's weight, and divides a right point's.
UPDATES = {
    "alpha": exp(alpha),
    "half alpha": exp(alpha / 2),
    "twice alpha": exp(2 * alpha),
    "base 2": 2**alpha,
    "base 10": 10**alpha,
}
# A measure of how good the stump is, and the weighted error, which is linear in it.
MEASURES = {"accuracy": (p, 1 - p), "correlation": (r, (1 - r) / 2), "relative error": (q, q / 2)}


class Model:
    def __init__(self, update: Expr, measure: tuple[Expr, Expr]) -> None:
        self.right, self.wrong, (self.symbol, self.error) = 1 / update, update, measure
        self.odds = cancel((1 - self.error) / self.error).factor()
        (balanced,) = solve(expand_log(log(self.wrong / self.right / _odds), force=True), alpha)
        self.alpha, self.reversed = (balanced.subs(_odds, self.odds**k) for k in (1, -1))
        # The two totals are equal, so each is the root of their product, in which alpha cancels.
        self.normaliser = simplify(2 * sqrt(self.error * (1 - self.error)))
        (self.measure,) = solve(self.error - _error, self.symbol)

    def total(self, step: Expr) -> Expr:
        """Return the sum of the weights after an update with this alpha."""
        if step == self.alpha:
            return self.normaliser
        return ((1 - self.error) * self.right + self.error * self.wrong).subs(alpha, step)

    def measured(self, error: float) -> float:
        return value_at({_error: error})(self.measure)

    def updated(self, weights: Array, is_wrong: Array, step: float) -> Array:
        right, wrong = map(value_at({alpha: float(step)}), (self.right, self.wrong))
        scaled = weights * np.where(is_wrong, wrong, right)
        return scaled / scaled.sum()


def errors(y: Array, threshold: float, side: int) -> Array:
    """Say which of the points 1, 2, ... a stump gets wrong, if it gives `side` on the right."""
    return np.where(1 + np.arange(len(y)) > threshold, side, -side) != y


def stumps(y: Array, weights: Array) -> list[tuple[float, float, int]]:
    """Return each threshold's better stump, as its weighted error, threshold and side."""
    return [
        min((float(weights @ errors(y, threshold, side)), threshold, side) for side in (-1, 1))
        for threshold in np.arange(1.5, len(y)).tolist()
    ]
