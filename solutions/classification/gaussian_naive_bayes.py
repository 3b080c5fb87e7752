from functools import cache

import numpy as np
from sympy import Expr, expand, factor, log

from etude.derive import gaussian, log_of, positive, real, unit, value_at
from etude.problem import Array

x, mu_0, mu_1 = real("x mu_0 mu_1")
sigma = positive("sigma")
p = unit("p")
prior_odds = log(p / (1 - p))


@cache
def line() -> tuple[Expr, Expr]:
    """Return the slope and the intercept of the log-odds, for one feature."""
    ratio = expand(log_of(gaussian(x, mu_1, sigma**2)) - log_of(gaussian(x, mu_0, sigma**2)))
    return factor(ratio.coeff(x)), ratio.coeff(x, 0).together() + prior_odds


def intercept_from_slope(slope: Expr) -> Expr:
    """Midway between the means the densities are equal, and only the prior is left."""
    return prior_odds - slope * (mu_0 + mu_1) / 2


def by_feature(formula: Expr, means: Array, deviations: Array, prior: float) -> list[float]:
    return [
        value_at({mu_0: zero, mu_1: one, sigma: deviation, p: prior})(formula)
        for zero, one, deviation in zip(*means, deviations, strict=True)
    ]


def weights(w: Expr, b: Expr, means: Array, deviations: Array, prior: float) -> list[float]:
    """Return the slopes, and the sum of the intercepts with the prior's term counted only once."""
    slopes, intercepts = (by_feature(formula, means, deviations, prior) for formula in (w, b))
    repeated = value_at({mu_0: 0, mu_1: 0, sigma: 1, p: prior})(b)
    return [*slopes, sum(intercepts) - (len(intercepts) - 1) * repeated]


class SharedVarianceBayes:
    """Gaussian naive Bayes, in which both classes share each feature's variance."""

    def fit(self, X: Array, y: Array) -> None:
        """Set coef_, of shape (d,), and the number intercept_: the w and b of the log-odds."""
        means = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])
        self.coef_ = (means[1] - means[0]) / self._variances(X, X - means[y])
        self.intercept_ = np.log(y.mean() / (1 - y.mean())) - self.coef_ @ means.mean(axis=0)

    def predict(self, X: Array) -> Array:
        """Return the more probable label, 0 or 1, for each row of X."""
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)

    def _variances(self, X: Array, residuals: Array) -> Array:
        return (residuals**2).mean(axis=0)


class OverallVariance(SharedVarianceBayes):
    def _variances(self, X: Array, residuals: Array) -> Array:
        return X.var(axis=0)


class UnbiasedVariance(SharedVarianceBayes):
    def _variances(self, X: Array, residuals: Array) -> Array:
        return (residuals**2).sum(axis=0) / (len(X) - 2)
