import numpy as np

from etude.derive import Expr, gaussian, likelihood, log_of, maximiser, positive, real, sample
from etude.problem import Array

mu, v = real("mu"), positive("v")
x = sample("x", "real")
n = x.base.shape[0]
density = gaussian(x, mu, v)


def log_likelihood(variance: Expr = v) -> Expr:
    return log_of(likelihood(gaussian(x, mu, variance)))


def best_mean(objective: Expr) -> Expr:
    return maximiser(objective, mu)


def best_variance(objective: Expr) -> Expr:
    return maximiser(objective, v)


def fit_gaussian_columns(X: Array) -> tuple[Array, Array]:
    """Return the maximum-likelihood (means, variances) of the columns of X, each of shape (d,)."""
    means = X.mean(axis=0)
    return means, np.mean((X - means) ** 2, axis=0)


def with_n_minus_one(X: Array) -> tuple[Array, Array]:
    return X.mean(axis=0), X.var(axis=0, ddof=1)


def with_deviations(X: Array) -> tuple[Array, Array]:
    return X.mean(axis=0), X.std(axis=0)
