from collections.abc import Callable

import numpy as np

from etude.problem import Array


def margin_losses(margins: Array) -> Array:
    """Return a row each of zero-one, hinge and logistic losses."""
    return np.array([margins <= 0, np.maximum(0, 1 - margins), np.logaddexp(0, -margins)])


def best_constants(y: Array) -> list[float]:
    """Return the minimisers of the squared and of the absolute loss."""
    return [y.mean(), min(y, key=lambda constant: abs(y - constant).sum())]


def plain(y: Array, predicted: Array) -> Array:
    return predicted - y


def relative(y: Array, predicted: Array) -> Array:
    return (predicted - y) / y


def symmetric(y: Array, predicted: Array) -> Array:
    return 2 * (predicted - y) / (predicted + y)


def logarithmic(y: Array, predicted: Array) -> Array:
    return np.log(predicted / y)


def normalised(y: Array, predicted: Array) -> Array:
    return (predicted - y) / y.mean()


ERRORS = {each.__name__: each for each in (plain, relative, symmetric, logarithmic, normalised)}


class Model:
    """The two functions to write: an RMSE of these errors, and a logistic loss."""

    def __init__(self, errors: Callable[[Array, Array], Array], scale: int, shift: int) -> None:
        def root_mean_square_error(y: Array, predicted: Array) -> float:
            """Return the root mean square of the errors, as the question defines them."""
            return np.sqrt(np.mean(errors(y, predicted) ** 2))

        def no_root(y: Array, predicted: Array) -> float:
            return np.mean(errors(y, predicted) ** 2)

        def root_too_soon(y: Array, predicted: Array) -> float:
            return np.sqrt(np.sum(errors(y, predicted) ** 2)) / len(y)

        def mean_margin_log_loss(labels: Array, scores: Array) -> float:
            """Return the mean loss of real scores, for labels of -1 and +1."""
            return np.mean(np.logaddexp(0, shift - scale * labels * scores))

        def overflowing(labels: Array, scores: Array) -> float:
            return np.mean(np.log(1 + np.exp(shift - scale * labels * scores)))

        def summed(labels: Array, scores: Array) -> float:
            return len(labels) * mean_margin_log_loss(labels, scores)

        self.rmse, self.logistic = root_mean_square_error, mean_margin_log_loss
        self.wrong_rmse = {"no-root": no_root, "root-too-soon": root_too_soon}
        self.wrong_logistic = {"overflow": overflowing, "summed": summed}
