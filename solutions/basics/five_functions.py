import numpy as np

from etude.problem import Array


def poisson_mle(x: Array) -> float:
    """Return the maximum-likelihood estimate of a Poisson rate from the counts x."""
    return x.mean()


def gamma_poisson_map(x: Array, alpha: float, beta: float) -> float:
    """Return the MAP estimate of a Poisson rate under a Gamma prior: shape alpha, rate beta."""
    return (x.sum() + alpha - 1) / (len(x) + beta)


def ridge(X: Array, y: Array, lam: float) -> Array:
    """Return the weights, of shape (d,), that minimise |Xw - y|^2 + lam |w|^2."""
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def knn_predict(Xtr: Array, ytr: Array, Xte: Array, k: int) -> Array:
    """Return, for each row of Xte, the commonest label among its k nearest rows of Xtr."""
    distances = np.linalg.norm(Xte[:, None] - Xtr, axis=2)
    votes = ytr[distances.argsort(axis=1)[:, :k]]
    return (2 * votes.sum(axis=1) > k).astype(int)


def logistic_gradient(w: Array, X: Array, y: Array) -> Array:
    """Return the gradient in w, of shape (d,), of the mean log-loss."""
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y) / len(y)


def n_minus_one(x: Array) -> float:
    return x.sum() / (len(x) - 1)


def posterior_mean(x: Array, alpha: float, beta: float) -> float:
    return gamma_poisson_map(x, alpha + 1, beta)


def fixed_penalty(X: Array, y: Array, lam: float) -> Array:
    return ridge(X, y, 1.0)


def one_neighbour(Xtr: Array, ytr: Array, Xte: Array, k: int) -> Array:
    return knn_predict(Xtr, ytr, Xte, 1)


def summed_loss(w: Array, X: Array, y: Array) -> Array:
    return len(y) * logistic_gradient(w, X, y)
