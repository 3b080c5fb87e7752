"""One test function of an instructor's pytest file."""

from typing import Any

from etude.problem.marks import Mark
from etude.problem.part import Part


class PytestCase(Part):
    """The key is the test's name within its file. Pytest gives the mark."""

    kind = "test"
    instruction = ""

    def __init__(self, test: str, *, label: str, points: float = 1) -> None:
        super().__init__(test, points=points)
        self.label = label

    def compare(self, answer: Mark, key: str) -> Mark:
        return answer

    def written(self, key: str) -> Any:
        """Return None: the answer is the problem's code, which all its tests share."""
