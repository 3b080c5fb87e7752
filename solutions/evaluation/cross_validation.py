import numpy as np

from etude.problem import Array


def mean_errors(y: Array, folds: Array) -> Array:
    """Return each fold's mean squared error, when the other folds' mean is the prediction."""
    return np.array(
        [np.mean((y[folds == k] - y[folds != k].mean()) ** 2) for k in np.unique(folds)]
    )


def distances_to_others(x: Array) -> Array:
    return abs(x[:, None] - x) + np.diag(np.full(len(x), np.inf))


def neighbour_targets(x: Array, y: Array) -> Array:
    return y[distances_to_others(x).argmin(axis=1)]


def _squared_errors(X: Array, y: Array, lam: float, fit: Array, scale: Array, test: Array) -> Array:
    """Fit on the rows `fit`, with the scales of the rows `scale`, and score the rows `test`."""
    Z = (X - X[fit].mean(axis=0)) / X[scale].std(axis=0)
    w = np.linalg.solve(Z[fit].T @ Z[fit] + lam * np.eye(X.shape[1]), Z[fit].T @ y[fit])
    return (y[fit].mean() + Z[test] @ w - y[test]) ** 2


def cross_validate_ridge(X: Array, y: Array, folds: Array, lam: float) -> float:
    """Return the mean over folds of the held-out mean squared error of standardised ridge."""
    held = [folds == k for k in np.unique(folds)]
    return np.mean([_squared_errors(X, y, lam, ~out, ~out, out).mean() for out in held])


def scaled_on_all(X: Array, y: Array, folds: Array, lam: float) -> float:
    held = [folds == k for k in np.unique(folds)]
    return np.mean([_squared_errors(X, y, lam, ~out, out | ~out, out).mean() for out in held])


def fitted_on_all(X: Array, y: Array, folds: Array, lam: float) -> float:
    held, every = [folds == k for k in np.unique(folds)], np.full(len(y), True)
    return np.mean([_squared_errors(X, y, lam, every, every, out).mean() for out in held])


def pooled(X: Array, y: Array, folds: Array, lam: float) -> float:
    held = [folds == k for k in np.unique(folds)]
    return np.concatenate([_squared_errors(X, y, lam, ~out, ~out, out) for out in held]).mean()
