import numpy as np

from etude.problem import Array

from .logistic_likelihood import sigmoid

TOLERANCE = 0.01
# The penalty is lambda times this, times the squared length of w.
FACTORS = {"half": 0.5, "one": 1, "two": 2, "four": 4}


class Model:
    """The sigmoid gives the probability of the label `modelled`."""

    def __init__(self, modelled: int, factor: float) -> None:
        self.modelled, self.factor = modelled, factor

        class PenalisedLogistic:
            """Logistic regression that minimises the question's objective F."""

            def __init__(self, lam: float) -> None:
                """Keep lam, which is positive."""
                self.lam = lam

            def fit(self, X: Array, y: Array) -> None:
                """Set coef_, of shape (d,), and the number intercept_."""
                design = np.column_stack([np.ones(len(X)), X])
                penalty = 2 * factor * np.diag(self._penalties(*X.shape))
                weights = np.zeros(len(penalty))
                for _ in range(10):
                    p = sigmoid(design @ weights)
                    gradient = design.T @ (p - (y == modelled)) / len(y) + penalty @ weights
                    hessian = design.T * (p * (1 - p)) @ design / len(y) + penalty
                    weights -= np.linalg.solve(hessian, gradient)
                self.intercept_, self.coef_ = weights[0], weights[1:]

            def predict(self, X: Array) -> Array:
                """Return the more probable label, 0 or 1, for each row of X."""
                return np.where(X @ self.coef_ + self.intercept_ > 0, modelled, 1 - modelled)

            def _penalties(self, rows: int, columns: int) -> Array:
                return np.r_[0, np.full(columns, self.lam)]

        class PenalisedIntercept(PenalisedLogistic):
            def _penalties(self, rows: int, columns: int) -> Array:
                return np.full(columns + 1, self.lam)

        class SummedLoss(PenalisedLogistic):
            def _penalties(self, rows: int, columns: int) -> Array:
                return np.r_[0, np.full(columns, self.lam / rows)]

        slip, name = (2, "doubled-penalty") if factor < 1 else (0.5, "halved-penalty")

        class WrongStrength(PenalisedLogistic):
            def _penalties(self, rows: int, columns: int) -> Array:
                return np.r_[0, np.full(columns, slip * self.lam)]

        self.code = PenalisedLogistic
        self.bugs = {
            "penalised-intercept": PenalisedIntercept,
            "summed-loss": SummedLoss,
            name: WrongStrength,
        }

    def share(self, size: int, positives: int) -> float:
        """Return the probability with the least loss, if every example must get the same."""
        return (positives if self.modelled else size - positives) / size

    def inverse_strength(self, size: int, lam: float) -> float:
        """Return the C for which C times the summed loss, plus |w|^2 / 2, gives the same fit."""
        return 1 / (2 * self.factor * size * lam)
