"""A table has a row for each true class, and a column for each predicted one."""

import numpy as np

from etude.problem import Array


def confusion_counts(truth: Array, predicted: Array, classes: int) -> Array:
    """Return the array whose entry [i, j] counts examples of class i predicted as class j."""
    counts = np.zeros((classes, classes), dtype=int)
    np.add.at(counts, (truth, predicted), 1)
    return counts


def transposed(truth: Array, predicted: Array, classes: int) -> Array:
    return confusion_counts(predicted, truth, classes)


def counted_once(truth: Array, predicted: Array, classes: int) -> Array:
    return np.minimum(confusion_counts(truth, predicted, classes), 1)


def sized_by_labels(truth: Array, predicted: Array, classes: int) -> Array:
    return confusion_counts(truth, predicted, max(truth.max(), predicted.max()) + 1)


def rates(counts: Array) -> list[float]:
    """Return the accuracy, the precision and the recall."""
    (tn, fp), (fn, tp) = counts.tolist()
    return [(tn + tp) / (tn + fp + fn + tp), tp / (tp + fp), tp / (tp + fn)]


def f1(rates: Array | list[float]) -> float:
    _, precision, recall = map(float, rates)
    return 2 / (1 / precision + 1 / recall)


def precision_at(counts: Array, prevalence: float) -> float:
    (tn, fp), (fn, tp) = counts.tolist()
    hits, alarms = prevalence * tp / (tp + fn), (1 - prevalence) * fp / (fp + tn)
    return hits / (hits + alarms)
