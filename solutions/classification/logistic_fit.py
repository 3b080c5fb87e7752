import numpy as np

from etude.problem import Array

from .logistic_likelihood import sigmoid

TOLERANCE = 0.01


def lone_intercept(positives: int, negatives: int) -> float:
    """Return the b whose sigmoid is the share of positive labels."""
    return np.log(positives / negatives)


def inverse_strength(size: int, lam: float) -> float:
    """Return the C for which C times the summed loss, plus |w|^2 / 2, has the same minimiser."""
    return 1 / (size * lam)


class PenalisedLogistic:
    """Logistic regression that minimises the mean log-loss plus lam / 2 * |w|^2."""

    def __init__(self, lam: float) -> None:
        """Keep lam, which is positive."""
        self.lam = lam

    def fit(self, X: Array, y: Array) -> None:
        """Set coef_, of shape (d,), and the number intercept_."""
        design = np.column_stack([np.ones(len(X)), X])
        penalty = np.diag(self._penalties(*X.shape))
        weights = np.zeros(len(penalty))
        for _ in range(8):
            p = sigmoid(design @ weights)
            gradient = design.T @ (p - y) / len(y) + penalty @ weights
            hessian = design.T * (p * (1 - p)) @ design / len(y) + penalty
            weights -= np.linalg.solve(hessian, gradient)
        self.intercept_, self.coef_ = weights[0], weights[1:]

    def predict(self, X: Array) -> Array:
        """Return the more probable label, 0 or 1, for each row of X."""
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)

    def _penalties(self, rows: int, columns: int) -> Array:
        return np.r_[0, np.full(columns, self.lam)]


class PenalisedIntercept(PenalisedLogistic):
    def _penalties(self, rows: int, columns: int) -> Array:
        return np.full(columns + 1, self.lam)


class SummedLoss(PenalisedLogistic):
    def _penalties(self, rows: int, columns: int) -> Array:
        return np.r_[0, np.full(columns, self.lam / rows)]


class DoubledPenalty(PenalisedLogistic):
    def _penalties(self, rows: int, columns: int) -> Array:
        return np.r_[0, np.full(columns, 2 * self.lam)]
