"""The student's own lines, from a given start to a goal of a stated form."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from etude import formula
from etude.formula import Unreadable, read_lines
from etude.problem.marks import Mark, earned, undecided
from etude.problem.part import Answer, Form, Part


class Derivation(Part):
    """Any valid route is right. `steps` is one such route, for the key.

    A mistake is a wrong line: a derivation that contains it shows that mistake.
    """

    kind = "derivation"

    def __init__(
        self,
        start: Any,
        *,
        goal: formula.Goal,
        steps: Sequence[Any],
        points: float = 1,
        symbols: Iterable[Any] = (),
    ) -> None:
        super().__init__(steps, points=points)
        self.start = start
        self.goal = goal
        self.symbols = formula.symbols_of(start, *steps, *symbols)

    @property
    def instruction(self) -> str:
        each = "an equation" if isinstance(self.start, sympy.Eq) else "equal to the one before"
        return (
            f"Your own lines in a list, each in quotes and each {each}. "
            f"Start from ${formula.typeset(self.start)}$. "
            f"The last line must be {self.goal.description}."
        )

    @property
    def form(self) -> Form:
        return {"symbols": self.symbols, "equation": isinstance(self.start, sympy.Eq)}

    @staticmethod
    def read(given: Any, form: Form) -> Answer:
        entries = [given] if isinstance(given, str) else given
        if not isinstance(entries, list | tuple) or not all(isinstance(e, str) for e in entries):
            raise Unreadable('Write the lines in a list, each in quotes: ["...", "..."].')
        lines = [line.strip() for entry in entries for line in entry.splitlines() if line.strip()]
        readings = read_lines(lines, form["symbols"], form["equation"])
        plain = "\n".join(plain for plain, _ in readings)
        return Answer(lines, plain, tuple(tex for _, tex in readings))

    def as_key(self, value: Any) -> list[Any]:
        return list(value) if isinstance(value, list | tuple) else [value]

    def compare(self, answer: list[str], key: list[Any]) -> Mark:
        result = formula.check_steps(answer, self.start, self.goal, self.symbols)
        if result.verdict == "unreadable":
            return Mark("unreadable", None, result.hint)
        if result.verdict == "review":
            return undecided(result.hint, result.message)
        if result.verdict == "correct":
            return earned(1)
        return earned(0, result.hint, result.message)

    def written(self, key: list[Any]) -> list[str]:
        return [
            " = ".join(map(formula.write, line.args if isinstance(line, sympy.Eq) else [line]))
            for line in key
        ]

    def trivial_answers(self) -> list[Any]:
        return [["0"], self.written([self.start.doit()])]

    def matches(self, answer: list[str], mistake: list[Any]) -> bool:
        # A line that follows from the wrong one says the same as it.
        for line in answer:
            result = formula.check_steps([line], mistake[-1], self.goal, self.symbols)
            if result.verdict in ("correct", "incorrect") and result.step is None:
                return True
        return False

    def collides(self, mistake: list[Any]) -> bool:
        return self.matches(self.written(self.key[-1:]), mistake)
