"""Small classifiers for two classes. Each fits on X and y, and predicts the labels of Z."""

import numpy as np

from etude.problem import Array

from .logistic_likelihood import sigmoid


def nearest_neighbours(X: Array, y: Array, Z: Array, k: int = 5) -> Array:
    distances = (X**2).sum(axis=1) - 2 * Z @ X.T  # the squares of Z do not change the order
    nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
    return (y[nearest].mean(axis=1) > 0.5).astype(int)


def logistic_regression(X: Array, y: Array, Z: Array) -> Array:
    """Minimise the summed log-loss plus half the squared weights, by damped Newton steps."""
    signed = np.column_stack([np.ones(len(X)), X]) * (2 * y - 1)[:, None]
    penalty = np.r_[0.0, np.ones(X.shape[1])]

    def loss(weights: Array) -> float:
        return np.logaddexp(0, -signed @ weights).sum() + penalty @ weights**2 / 2

    w = np.zeros(len(penalty))
    for _ in range(100):
        wrong = sigmoid(-signed @ w)
        gradient = penalty * w - signed.T @ wrong
        curvature = signed.T * (wrong * (1 - wrong)) @ signed + np.diag(penalty + 1e-12)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-8:
            break
        while loss(w - step) > loss(w):
            step /= 2
        w -= step
    return (w[0] + Z @ w[1:] > 0).astype(int)


def with_products(X: Array) -> Array:
    rows, columns = np.triu_indices(X.shape[1])
    return np.column_stack([X, X[:, rows] * X[:, columns]])


def quadratic_logistic_regression(X: Array, y: Array, Z: Array) -> Array:
    return logistic_regression(with_products(X), y, with_products(Z))


def gaussian_naive_bayes(X: Array, y: Array, Z: Array) -> Array:
    def log_joint(own: Array) -> Array:
        spread = own.var(axis=0)
        terms = (Z - own.mean(axis=0)) ** 2 / spread + np.log(spread)
        return np.log(len(own)) - terms.sum(axis=1) / 2

    return (log_joint(X[y == 1]) > log_joint(X[y == 0])).astype(int)
