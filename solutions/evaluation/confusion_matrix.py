"""A table has a row for each true class and a column for each predicted one, both from class 0.

The model says how the student's matrix is laid out.
"""

from collections.abc import Callable

import numpy as np

from etude.problem import Array

# Each is a function of the true negatives, false positives, false negatives and true positives.
MEASURES = {
    "accuracy": lambda tn, fp, fn, tp: (tn + tp) / (tn + fp + fn + tp),
    "specificity": lambda tn, fp, fn, tp: tn / (tn + fp),
    "false positive rate": lambda tn, fp, fn, tp: fp / (tn + fp),
    "negative predictive value": lambda tn, fp, fn, tp: tn / (tn + fn),
}
ORDERS = {"increasing": 1, "decreasing": -1}


def tabulated(truth: Array, predicted: Array, classes: int) -> Array:
    counts = np.zeros((classes, classes), dtype=int)
    np.add.at(counts, (truth, predicted), 1)
    return counts


def unchanged(counts: Array) -> Array:
    return counts


def transposed(counts: Array) -> Array:
    return counts.T


ROWS = {"true": unchanged, "predicted": transposed}


class Model:
    def __init__(
        self,
        rows: Callable[[Array], Array],
        order: int,
        measure: Callable[..., float],
    ) -> None:
        def laid_out(table: Array) -> Array:
            return rows(table)[::order, ::order]

        def confusion_counts(truth: Array, predicted: Array, classes: int) -> Array:
            """Return the confusion matrix of counts, laid out as the question says."""
            return laid_out(tabulated(truth, predicted, classes))

        def swapped(truth: Array, predicted: Array, classes: int) -> Array:
            return confusion_counts(predicted, truth, classes)

        def counted_once(truth: Array, predicted: Array, classes: int) -> Array:
            return np.minimum(confusion_counts(truth, predicted, classes), 1)

        def sized_by_labels(truth: Array, predicted: Array, classes: int) -> Array:
            return confusion_counts(truth, predicted, max(truth.max(), predicted.max()) + 1)

        # Laying a table out twice gives it back.
        self.laid_out = self.table_of = laid_out
        self.measure, self.code = measure, confusion_counts
        self.wrong_code = {
            "transposed": swapped,
            "counted-once": counted_once,
            "sized-by-labels": sized_by_labels,
        }

    def rates(self, matrix: Array) -> list[float]:
        """Return the drawn measure, the precision and the recall."""
        (tn, fp), (fn, tp) = self.table_of(matrix).tolist()
        return [self.measure(tn, fp, fn, tp), tp / (tp + fp), tp / (tp + fn)]


def f1(rates: Array | list[float]) -> float:
    _, precision, recall = map(float, rates)
    return 2 / (1 / precision + 1 / recall)


def precision_at(counts: Array, prevalence: float) -> float:
    (tn, fp), (fn, tp) = counts.tolist()
    hits, alarms = prevalence * tp / (tp + fn), (1 - prevalence) * fp / (fp + tn)
    return hits / (hits + alarms)
