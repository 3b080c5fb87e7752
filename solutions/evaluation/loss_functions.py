import numpy as np

from etude.problem import Array


def margin_losses(margins: Array) -> Array:
    """Return a row each of zero-one, hinge and logistic losses."""
    return np.array([margins <= 0, np.maximum(0, 1 - margins), np.logaddexp(0, -margins)])


def best_constants(y: Array) -> list[float]:
    """Return the minimisers of the squared and of the absolute loss."""
    return [y.mean(), min(y, key=lambda constant: abs(y - constant).sum())]


def root_mean_square_error(y: Array, predicted: Array) -> float:
    """Return the RMSE of the predictions."""
    return np.sqrt(np.mean((predicted - y) ** 2))


def mean_square_error(y: Array, predicted: Array) -> float:
    return np.mean((predicted - y) ** 2)


def root_before_dividing(y: Array, predicted: Array) -> float:
    return np.sqrt(np.sum((predicted - y) ** 2)) / len(y)


def mean_margin_log_loss(labels: Array, scores: Array) -> float:
    """Return the mean logistic loss of real scores, for labels of -1 and +1."""
    return np.mean(np.logaddexp(0, -labels * scores))


def overflowing(labels: Array, scores: Array) -> float:
    return np.mean(np.log(1 + np.exp(-labels * scores)))


def summed(labels: Array, scores: Array) -> float:
    return len(labels) * mean_margin_log_loss(labels, scores)
