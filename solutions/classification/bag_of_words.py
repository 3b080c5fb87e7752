import numpy as np

from etude.derive import Expr, NoAnswer, count, numpy_function, positive
from etude.problem import Array

WORDS = ["agenda", "free", "lunch", "prize"]
alpha, (K, V) = positive("alpha"), count("K V")
# The pseudo-count, and an alpha that makes it whole for the table of two classes and four words.
SMOOTHING = {
    "alpha": (alpha, 1),
    "over V": (alpha / V, 8),
    "over K": (alpha / K, 6),
    "tenth": (alpha / 10, 20),
    "triple": (3 * alpha, 1),
    "one more": (alpha + 1, 1),
}


def normalised(counts: Array) -> Array:
    return counts / counts.sum(axis=-1, keepdims=True)


def log_odds(chances: Array, message: Array, emails: Array) -> float:
    if not (chances > 0).all():
        raise NoAnswer("a word's probability must be positive")
    return np.log(emails[1] / emails[0]) + message @ np.log(chances[1] / chances[0])


class Model:
    def __init__(self, smoothing: tuple[Expr, int]) -> None:
        self.pseudo_count, self.alpha = smoothing
        pseudo_count = numpy_function("pseudo_count", self.pseudo_count, [alpha, K, V])
        self.added = round(pseudo_count(self.alpha, 2, len(WORDS)))

        class BagOfWordsBayes:
            """Multinomial naive Bayes, smoothed as the question says."""

            def __init__(self, alpha: float) -> None:
                """Keep alpha, which is positive."""
                self.alpha = alpha

            def fit(self, X: Array, y: Array) -> None:
                """Learn from the word counts X, of shape (n, V), and labels y from 0 to K - 1."""
                self.prior = normalised(np.bincount(y))
                totals = np.array([X[y == label].sum(axis=0) for label in np.unique(y)])
                self.chances = self._smoothed(totals, pseudo_count(self.alpha, *totals.shape))

            def log_joint(self, X: Array) -> Array:
                """Return each document's score for each class, with the shape (len(X), K)."""
                return np.log(self.prior) + X @ np.log(self.chances).T

            def predict(self, X: Array) -> Array:
                """Return each document's most probable class, with the shape (len(X),)."""
                return self.log_joint(X).argmax(axis=1)

            def _smoothed(self, totals: Array, added: float) -> Array:
                return normalised(totals + added)

        class MultipliedOut(BagOfWordsBayes):
            def log_joint(self, X: Array) -> Array:
                return np.log(self.prior * (self.chances ** X[:, None]).prod(axis=2))

        class WithoutPrior(BagOfWordsBayes):
            def log_joint(self, X: Array) -> Array:
                return X @ np.log(self.chances).T

        class AddedOnce(BagOfWordsBayes):
            def _smoothed(self, totals: Array, added: float) -> Array:
                return added_once(totals, added)

        self.code = BagOfWordsBayes
        self.bugs = {
            "underflow": MultipliedOut,
            "prior-ignored": WithoutPrior,
            "added-once": AddedOnce,
        }


def added_once(totals: Array, added: float) -> Array:
    return (totals + added) / (totals.sum(axis=1, keepdims=True) + added)
