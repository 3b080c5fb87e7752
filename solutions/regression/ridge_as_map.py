from functools import cache
from typing import Self

import numpy as np
import sympy

from etude.derive import Expr, gaussian, log_of, positive, real
from etude.problem import Array

from .linear import minimiser, with_ones

sigma, tau, lam = positive("sigma tau lambda")


@cache
def strength(noise: Expr = sigma**2, prior: Expr = tau**2) -> Expr:
    """Return the cost of a squared weight in the log-posterior, in units of a squared error."""
    z = real("z")
    error, weight = (log_of(gaussian(z, 0, each)).diff(z, 2) for each in (noise, prior))
    return sympy.cancel(weight / error)


def weights(penalty: Expr) -> Expr:
    return minimiser(lam).xreplace({lam: penalty})


class RidgeWithIntercept:
    """Linear regression with the penalty lam * |w|^2, and an intercept that is not penalised."""

    def __init__(self, lam: float) -> None:
        self.lam = lam

    def fit(self, X: Array, y: Array) -> Self:
        """Learn from X, of shape (n, d) and with no column of ones, and y, of shape (n,)."""
        design = with_ones(X)
        self.weights = np.linalg.solve(design.T @ design + np.diag(self._costs(X)), design.T @ y)
        return self

    def predict(self, Z: Array) -> Array:
        """Return a prediction for each row of Z, with shape (m,)."""
        return with_ones(Z) @ self.weights

    def _costs(self, X: Array) -> Array:
        return np.append(0, np.full(X.shape[1], self.lam))


class PenalisedIntercept(RidgeWithIntercept):
    def _costs(self, X: Array) -> Array:
        return np.full(X.shape[1] + 1, self.lam)


class MeanLoss(RidgeWithIntercept):
    def _costs(self, X: Array) -> Array:
        return len(X) * super()._costs(X)


class NoIntercept(RidgeWithIntercept):
    def fit(self, X: Array, y: Array) -> Self:
        slopes = np.linalg.solve(X.T @ X + self.lam * np.eye(X.shape[1]), X.T @ y)
        self.weights = np.append(0, slopes)
        return self
