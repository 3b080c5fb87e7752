"""An answer that is checked rather than compared, since many are right."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from etude import formula
from etude.formula import Unreadable
from etude.problem.marks import Mark
from etude.problem.part import Answer, Earlier, Form, Part
from etude.problem.parts.formula import as_text


class Witness(Part):
    """The key is the subject that the answer is about, such as a Hessian.

    `check(answer, subject)` returns a mark from `earned`, or raises `Unreadable` if the answer
    has the wrong form. `example(subject)` returns one right answer, as a student would write it.
    A mistake is another subject: an answer that suits it shows that mistake.
    """

    kind = "witness"
    instruction = ""  # the question gives the form

    def __init__(
        self,
        key: Any,
        *,
        check: Callable[[Any, Any], Mark],
        example: Callable[[Any], Any],
        follows: Earlier = (),
        points: float = 1,
        symbols: Iterable[Any] = (),
    ) -> None:
        super().__init__(key, follows=follows, points=points)
        self.check = check
        self.example = example
        self.symbols = formula.symbols_of(*symbols)

    @property
    def form(self) -> Form:
        return {"symbols": self.symbols}

    @staticmethod
    def read(given: Any, form: Form) -> Answer:
        if isinstance(given, np.ndarray):
            given = given.tolist()
        entries = given.items() if isinstance(given, dict) else [("", given)]
        try:
            readings = [(name, formula.read(as_text(v), form["symbols"])) for name, v in entries]
        except Unreadable:
            # Only the author's check knows whether it had to be mathematics.
            return Answer(given, repr(given))
        plain = "; ".join(f"{name} {reading.plain}".strip() for name, reading in readings)
        return Answer(given, plain, tuple(reading.tex for _, reading in readings))

    def compare(self, answer: Any, key: Any) -> Mark:
        return self.check(answer, key)

    def written(self, key: Any) -> Any:
        return self.example(key)

    def trivial_answers(self) -> list[Any]:
        return [0, _zeros_like(self.example(self.key))]


def _zeros_like(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _zeros_like(entry) for name, entry in value.items()}
    return list(map(_zeros_like, value)) if isinstance(value, list | tuple) else 0
