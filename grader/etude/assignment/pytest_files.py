"""An instructor's pytest file as a problem: a part for each test function."""

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from etude.problem import Parts, Problem
from etude.problem.parts import PytestCase


def problem_from_tests(tests: ModuleType, solutions: ModuleType | None) -> Problem:
    """Students write the public functions and classes of its namesake in solutions/."""
    if solutions is None:
        raise ValueError("it needs a file in solutions/, of the same name without `test_`")
    names = getattr(solutions, "__all__", None) or [
        name
        for name, value in vars(solutions).items()
        if name[0] != "_" and callable(value) and inspect.getmodule(value) is solutions
    ]
    found = list(_tests_in(tests, "", _points(tests, 1)))
    if not names or not found:
        raise ValueError("it needs at least one test, and one public function in its solutions")

    def parts() -> Parts:
        return {
            test.replace("::", "_").removeprefix("test_"): PytestCase(
                test, label=label, points=worth
            )
            for test, label, worth in found
        }

    stem = tests.__name__.rpartition(".")[2].removeprefix("test_")
    doc = inspect.getdoc(tests) or stem.replace("_", " ").capitalize()
    title, _, summary = doc.partition("\n")
    return Problem(
        lambda rng: {},
        parts,
        title.rstrip("."),
        skills=tuple(getattr(tests, "SKILLS", ())),
        public=tuple(getattr(tests, "PUBLIC", ())),
        code=tuple(getattr(solutions, name) for name in names),
        summary=summary.strip(),
    )


def _tests_in(holder: Any, prefix: str, points: float) -> Iterator[tuple[str, str, float]]:
    owners = reversed(holder.__mro__) if inspect.isclass(holder) else [holder]
    for name in dict.fromkeys(name for owner in owners for name in vars(owner)):
        value = getattr(holder, name, None)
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
