"""Predictions, scored on labels that the student never sees."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from etude.formula import Unreadable
from etude.problem.closeness import describe_shape
from etude.problem.marks import Mark, earned
from etude.problem.part import Answer, AnswerBox, Form, Part

Metric = Callable[[NDArray[Any], NDArray[Any]], float]


def accuracy(labels: NDArray[Any], predicted: NDArray[Any]) -> float:
    return float(np.mean(labels == predicted))


def rmse(labels: NDArray[Any], predicted: NDArray[Any]) -> float:
    return float(np.sqrt(np.mean((labels - predicted) ** 2)))


class Predictions(Part):
    """The key is the reference model's predictions, never the labels.

    `at_least` or `at_most` maps each threshold of the metric to the share of the points it earns.
    """

    kind = "predictions"
    widget = "code"
    is_text = False
    explains = True
    also_accepted = "These are the reference model's predictions, and not the hidden labels."

    def __init__(
        self,
        key: ArrayLike,
        *,
        labels: ArrayLike,
        metric: Metric,
        at_least: Mapping[float, float] | None = None,
        at_most: Mapping[float, float] | None = None,
        points: float = 1,
    ) -> None:
        if bool(at_least) == bool(at_most):
            raise ValueError("give either `at_least` or `at_most`")
        super().__init__(key, points=points)
        self.labels = self.as_key(labels)
        self.metric = metric
        self.thresholds = dict(at_least or at_most or {})
        self.higher_is_better = bool(at_least)
        if self.compare(self.key, self.key).verdict != "correct":
            raise ValueError("the reference's own predictions do not earn full marks")

    @property
    def instruction(self) -> str:
        return f"A list or array of {self._task}"

    @property
    def paper_instruction(self) -> str:
        return f"Give {self._task}"

    @property
    def _task(self) -> str:
        side = "at least" if self.higher_is_better else "at most"
        steps = sorted(self.thresholds.items(), key=lambda step: step[1])
        scale = "; ".join(f"{side} {bound:g} earns {share:.0%}" for bound, share in steps)
        return (
            f"{len(self.labels)} predictions, scored by "
            f"{self.metric.__name__} on hidden labels: {scale}."
        )

    @property
    def answer_box(self) -> AnswerBox:
        return AnswerBox("ruled", 2 + self.key.size // 8)

    def starter(self, variable: str) -> str:
        return f"# Replace None: compute them here, or paste a list.\n{variable} = None\n"

    def is_code(self, typed: str) -> bool:
        return not (re.fullmatch(r"[-+.0-9eE,;\s\[\]]+", typed) and re.search(r"\d", typed))

    def from_typed(self, typed: str) -> list[float]:
        """Read pasted numbers, however they are separated."""
        entries = re.findall(r"[-+.0-9eE]+", typed)
        try:
            return [int(each) if each.lstrip("-+").isdigit() else float(each) for each in entries]
        except ValueError as error:
            raise Unreadable("Some of the predictions are not numbers.") from error

    @staticmethod
    def read(assigned: Any, form: Form) -> Answer:
        try:
            value = np.array(assigned)
        except ValueError as error:
            raise Unreadable("The rows of the predictions are not equally long.") from error
        if value.dtype.kind not in "biufU" or not value.ndim:
            raise Unreadable("Assign a list or array of predictions.")
        return Answer(value, np.array2string(value, separator=", ", threshold=12, precision=4))

    def as_key(self, value: ArrayLike) -> NDArray[Any]:
        return np.array(np.asarray(value).tolist())

    def compare(self, answer: NDArray[Any], key: NDArray[Any]) -> Mark:
        if answer.shape == (*self.labels.shape, 1):
            answer = answer[..., 0]
        if answer.shape != self.labels.shape:
            gave, asked = describe_shape(answer.shape), describe_shape(self.labels.shape)
            return earned(0, f"You gave {gave}, not {asked}.", slip="shape")
        if (answer.dtype.kind == "U") != (self.labels.dtype.kind == "U"):
            raise Unreadable("Write the predictions as the labels are written: text or numbers.")
        score = self.metric(self.labels, answer)
        sign = 1 if self.higher_is_better else -1
        met = [share for bound, share in self.thresholds.items() if sign * (score - bound) > -1e-12]
        # The exact score waits: over several attempts it would reveal the labels.
        return earned(max(met, default=0), detail=f"Your {self.metric.__name__} is {score:.4g}.")

    def written(self, key: NDArray[Any]) -> Any:
        return key.tolist()

    def trivial_answers(self) -> list[Any]:
        values, counts = np.unique(self.labels, return_counts=True)
        constants = [
            values[counts.argmax()],
            *([] if values.dtype.kind == "U" else [self.labels.mean()]),
        ]
        return [np.full(self.labels.shape, value).tolist() for value in constants]

    def matches(self, answer: NDArray[Any], mistake: NDArray[Any]) -> bool:
        if answer.shape != mistake.shape or "U" in (answer.dtype.kind, mistake.dtype.kind):
            return np.array_equal(answer, mistake)
        return np.allclose(answer, mistake)

    def collides(self, mistake: NDArray[Any]) -> bool:
        return self.compare(mistake, self.key).verdict == "correct"
