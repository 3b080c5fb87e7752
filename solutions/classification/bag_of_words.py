import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array

WORDS = ["agenda", "free", "lunch", "prize"]


def smoothed(totals: Array, alpha: float = 1) -> Array:
    return (totals + alpha) / (totals + alpha).sum(axis=1, keepdims=True)


def log_odds(chances: Array, message: Array, emails: Array) -> float:
    if not (chances > 0).all():
        raise NoAnswer("a word's probability must be positive")
    return np.log(emails[1] / emails[0]) + message @ np.log(chances[1] / chances[0])


class BagOfWordsBayes:
    """Multinomial naive Bayes, with alpha added to each word's count in each class."""

    def __init__(self, alpha: float) -> None:
        """Keep alpha, which is positive."""
        self.alpha = alpha

    def fit(self, X: Array, y: Array) -> None:
        """Learn from the word counts X, of shape (n, V), and the labels y, from 0 to K - 1."""
        self.prior = np.bincount(y) / len(y)
        self.totals = np.array([X[y == label].sum(axis=0) for label in np.unique(y)])

    def log_joint(self, X: Array) -> Array:
        """Return each document's score for each class, with the shape (len(X), K)."""
        return np.log(self.prior) + X @ np.log(smoothed(self.totals, self.alpha)).T

    def predict(self, X: Array) -> Array:
        """Return each document's most probable class, with the shape (len(X),)."""
        return self.log_joint(X).argmax(axis=1)


class MultipliedOut(BagOfWordsBayes):
    def log_joint(self, X: Array) -> Array:
        return np.log(self.prior * (smoothed(self.totals, self.alpha) ** X[:, None]).prod(axis=2))


class WithoutPrior(BagOfWordsBayes):
    def log_joint(self, X: Array) -> Array:
        return X @ np.log(smoothed(self.totals, self.alpha)).T


class AlphaAddedOnce(BagOfWordsBayes):
    def log_joint(self, X: Array) -> Array:
        chances = (self.totals + self.alpha) / (self.totals.sum(axis=1)[:, None] + self.alpha)
        return np.log(self.prior) + X @ np.log(chances).T
