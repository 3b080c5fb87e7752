"""The test functions of an instructor's pytest file, each as a part."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from etude.problem import code_text
from etude.problem.code_text import Code
from etude.problem.constants import filling_sources, returning_source
from etude.problem.markdown import fenced
from etude.problem.marks import Mark
from etude.problem.part import AnswerBox, Part, Parts
from etude.problem.parts.function import box_for_code
from etude.problem.records import Cases, PartRecord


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
        return "\n\n\n".join(code_text.together(self.code).values())

    def key_on_paper(self, key: Any) -> str:
        return fenced(self.for_reading(self.written(key)))

    def fingerprint(self) -> str:
        return ""

    def restore(self, record: PartRecord, code: Sequence[str], cases: Cases | None) -> str:
        self.code = tuple(each for each in self.code if each.__name__ in code or not code)
        return ""

    def trivial_code(self, cases: Cases | None) -> dict[str, list[str]]:
        return {
            each.__name__: [f"{each.__name__} = 0"]
            if isinstance(each, code_text.Variable)
            else [returning_source(each, 0), *filling_sources(each)]
            for each in self.code
        }


def pytest_parts(tests: ModuleType, *code: Code) -> Parts:
    """Return a part for each test of a module. Students write the functions and classes given."""
    parts: Parts = {
        test.replace("::", "_").removeprefix("test_"): PytestCase(tests, test, code, label, worth)
        for test, label, worth in tests_in(tests)
    }
    if not code or not parts:
        raise ValueError("it needs at least one test, and one public function in its solutions")
    return parts


def tests_in(scope: Any, prefix: str = "", points: float = 1) -> Iterator[tuple[str, str, float]]:
    """Yield the name, label and points of each test of a module or class, by pytest's rules.

    Starting pytest here would slow every command. Grading checks this against what pytest collects.
    """
    if not getattr(scope, "__test__", True):
        return
    points, is_unittest = _points(scope, points), _is_unittest(scope)
    owners = reversed(scope.__mro__) if inspect.isclass(scope) else [scope]
    names = list(dict.fromkeys(name for owner in owners for name in vars(owner)))
    lone_test = "runTest" if is_unittest and not any(n.startswith("test") for n in names) else ""
    for name in names:
        value = getattr(scope, name, None)
        is_chosen = getattr(value, "__test__", None) is True
        if inspect.isclass(value):
            is_plain = (value.__init__, value.__new__) == (object.__init__, object.__new__)
            is_named = is_plain and (is_chosen or name.startswith("Test"))
            if (is_named or _is_unittest(value)) and not inspect.isabstract(value):
                yield from tests_in(value, f"{prefix}{name}::", points)
        elif (is_chosen or name.startswith("test") or name == lone_test) and _is_test(value):
            words = name.removeprefix("test").replace("_", " ").strip().capitalize()
            label = (inspect.getdoc(value) or f"{words}.").splitlines()[0]
            yield prefix + name, label, _points(value, points)


def _is_unittest(value: Any) -> bool:
    unittest = sys.modules.get("unittest")  # slow to import
    return unittest is not None and inspect.isclass(value) and issubclass(value, unittest.TestCase)


def _is_test(value: Any) -> bool:
    is_fixture = hasattr(value, "_pytestfixturefunction") or "Fixture" in type(value).__name__
    return inspect.isroutine(value) and getattr(value, "__test__", True) and not is_fixture


def _points(marked: Any, inherited: float) -> float:
    """Read the marker `points`, or else what Gradescope's decorator `weight` has set."""
    marks = getattr(marked, "pytestmark", [])
    marks = marks if isinstance(marks, list) else [marks]
    weight = getattr(marked, "__weight__", inherited)
    return next((mark.args[0] for mark in marks if mark.name == "points"), weight)
