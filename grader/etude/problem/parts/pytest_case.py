"""The test functions of an instructor's pytest file, each as a part."""

import inspect
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from etude.problem import code_text
from etude.problem.code_text import Code
from etude.problem.constants import filling_sources, returning_source
from etude.problem.markdown import fenced
from etude.problem.marks import Mark
from etude.problem.part import AnswerBox, Cases, Part, Parts
from etude.problem.parts.function import box_for_code
from etude.problem.records import PartRecord


class PytestCase(Part):
    """The key is the test's module, and its name there. Pytest gives the mark."""

    kind = "test"
    instruction = ""
    collected = "tests"
    widget = "none"

    def __init__(
        self, module: ModuleType, test: str, code: Sequence[Code], label: str, points: float
    ) -> None:
        super().__init__((module, test), points=points)
        self.code = tuple(code)
        self.label = label

    @property
    def answer_box(self) -> AnswerBox:
        return box_for_code(self.written(self.key))

    def compare(self, answer: Mark, key: Any) -> Mark:
        return answer

    def written(self, key: Any) -> str:
        return "\n\n\n".join(map(code_text.standalone, self.code))

    def key_on_paper(self, key: Any) -> str:
        return fenced(self.written(key))

    def fingerprint(self) -> str:
        return ""

    def restore(self, record: PartRecord, code: Sequence[str], cases: Cases | None) -> str:
        self.code = tuple(each for each in self.code if each.__name__ in code or not code)
        return ""

    def trivial_code(self, cases: Cases | None) -> dict[str, list[str]]:
        return {e.__name__: [returning_source(e, 0), *filling_sources(e)] for e in self.code}


def pytest_parts(tests: ModuleType, *code: Code) -> Parts:
    """Return a part for each test of a module. Students write the functions and classes given."""
    parts: Parts = {
        test.replace("::", "_").removeprefix("test_"): PytestCase(tests, test, code, label, worth)
        for test, label, worth in _tests_in(tests, "", _points(tests, 1))
    }
    if not code or not parts:
        raise ValueError("it needs at least one test, and one public function in its solutions")
    return parts


def _tests_in(scope: Any, prefix: str, points: float) -> Iterator[tuple[str, str, float]]:
    owners = reversed(scope.__mro__) if inspect.isclass(scope) else [scope]
    for name in dict.fromkeys(name for owner in owners for name in vars(owner)):
        value = getattr(scope, name, None)
        if inspect.isclass(value) and name.startswith("Test"):
            yield from _tests_in(value, f"{prefix}{name}::", _points(value, points))
        elif inspect.isroutine(value) and name.startswith("test"):
            words = name.removeprefix("test").replace("_", " ").strip().capitalize()
            label = (inspect.getdoc(value) or f"{words}.").splitlines()[0]
            yield prefix + name, label, _points(value, points)


def _points(marked: Any, inherited: float) -> float:
    marks = getattr(marked, "pytestmark", [])
    marks = marks if isinstance(marks, list) else [marks]
    return next((mark.args[0] for mark in marks if mark.name == "points"), inherited)
