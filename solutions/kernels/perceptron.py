from collections.abc import Callable, Sequence

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array, Step

UPDATES = 4  # by hand


def next_in_turn(margins: Array, due: Array, last: int) -> int:
    later = due[due > last]
    return later[0] if len(later) else due[0]


def first(margins: Array, due: Array, last: int) -> int:
    return due[0]


def worst(margins: Array, due: Array, last: int) -> int:
    return int(margins.argmin())


def as_given(X: Array) -> Array:
    return X


def with_ones(X: Array) -> Array:
    return np.column_stack([X, np.ones(len(X))])


ORDERS = {"in turn": next_in_turn, "first": first, "worst": worst}
INPUTS = {"as given": as_given, "with ones": with_ones}


class Model:
    def __init__(
        self,
        order: Callable[[Array, Array, int], int],
        inputs: Callable[[Array], Array],
        threshold: float,
    ) -> None:
        def updated_rows(X: Array, y: Array, updates: int) -> list[int]:
            signed = y[:, None] * inputs(X)
            rows: list[int] = []
            for _ in range(updates):
                margins = signed @ signed[rows].sum(axis=0)
                due = np.flatnonzero(margins <= threshold)
                if not len(due):
                    break
                rows.append(order(margins, due, rows[-1] if rows else -1))
            return rows

        def train_perceptron(X: Array, y: Array, updates: int) -> Array:
            """Return the perceptron's output, a 1-D array of weights.

            X has a point in each row, and y holds the labels -1 and +1.
            `updates` is the most updates that it may make, and is at least 1.
            """
            signed = y[:, None] * inputs(X)
            return signed[updated_rows(X, y, updates)].sum(axis=0)

        def one_update_more(X: Array, y: Array, updates: int) -> Array:
            return train_perceptron(X, y, updates + 1)

        self.order, self.inputs, self.threshold = order, inputs, threshold
        self.updated_rows, self.train = updated_rows, train_perceptron
        self.one_update_more = one_update_more
        self.features = 3 if inputs is as_given else 2  # so that everyone has three weights
        self.input_symbol = "x_i" if inputs is as_given else "v_i"

    def tells_apart(self, changes: Sequence[float], case: tuple[Array, Array, int]) -> bool:
        """Say whether each of these changes to the threshold gives other weights."""
        others = (Model(self.order, self.inputs, self.threshold + each) for each in changes)
        return not any(np.array_equal(other.train(*case), self.train(*case)) for other in others)

    def history(self, X: Array, y: Array, points: Array) -> Array:
        """Return the weights after each update, on points that are numbered from 1."""
        if not np.isin(points, 1 + np.arange(len(X))).all():
            raise NoAnswer("there is no such point")
        return (y[:, None] * self.inputs(X))[points.astype(int) - 1].cumsum(axis=0)

    def extremes(self, X: Array, y: Array, separator: Array) -> tuple[int, int]:
        """Return the largest squared length of an input, and the separator's least margin."""
        return (self.inputs(X) ** 2).sum(axis=1).max(), (y * (self.inputs(X) @ separator)).min()


def proof(threshold: float, v: str) -> dict[str, Step]:
    """Return the steps of the bound on the updates, with `v` as the symbol for an input."""
    growth = f"(R^2 + {2 * threshold})" if threshold else "R^2"
    return {
        "aligns": Step(rf"An update adds $y_i u^\top {v} \ge \gamma$ to $u^\top w$."),
        "aligned": Step(r"So after $M$ updates, $u^\top w \ge M \gamma$.", after=["aligns"]),
        "expands": Step(
            rf"An update adds $2 y_i w^\top {v} + \lVert {v} \rVert^2$ to $\lVert w \rVert^2$."
        ),
        "grows": Step(
            rf"Since $y_i w^\top {v} \le {threshold}$ before each update, "
            rf"$\lVert w \rVert^2 \le M {growth}$ after $M$ updates.",
            after=["expands"],
        ),
        "joined": Step(
            rf"By the Cauchy-Schwarz inequality, $M^2 \gamma^2 \le \lVert u \rVert^2 M {growth}$. "
            r"If $M > 0$, divide by $M \gamma^2$. If $M = 0$, the bound holds anyway.",
            after=["aligned", "grows"],
        ),
    }


FALSE_STEPS = {
    "point-fixed": "After an update on a point, that point is classified correctly.",
    "fewer-errors": "No update increases the number of misclassified points.",
    "reaches-separator": "The direction of $w$ converges to that of $u$.",
}
