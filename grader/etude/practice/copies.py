"""A student's own copy of a problem: drawn once, packed, and built again from the same bytes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec

import numpy as np
from msgspec import Struct, msgpack

from etude.assignment.bank import ProblemBank
from etude.assignment.definition import Assignment, Slot, larger_limits
from etude.assignment.stored import SharedData
from etude.assignment.student_assignment import AssignmentContext, StudentAssignment
from etude.errors import EtudeError
from etude.problem import DrawnValues, Files, Problem, Variant
from etude.problem.records import Cases
from etude.problem.variant import record_of
from etude.roster import NOBODY
from etude.sandbox import Limits

_FOR_DATA = {"pandas": "pandas", "scipy": "scipy", "sklearn": "scikit-learn"}


class _Copy(Struct, frozen=True):
    problem: str
    drawn: DrawnValues
    cases: dict[str, Cases]
    files: dict[str, bytes]
    points: float | None
    limits: Limits


@dataclass(frozen=True)
class PracticeProblem:
    """A variant, with the assignment of one problem that the grader needs around it."""

    context: AssignmentContext
    variant: Variant

    @property
    def assigned(self) -> StudentAssignment:
        return StudentAssignment(self.context.assignment, NOBODY, (self.variant,), 1, NOBODY.id)


def draw_copy(
    bank: ProblemBank,
    name: str,
    rng: np.random.Generator,
    points: float | None = None,
    limits: Limits | None = None,
) -> bytes:
    problem = bank.problem(name)
    files = bank.files(problem)
    with bank.author_errors(name):
        drawn, variant = problem.draw_variant(rng, files)
        parts = variant.parts
        cases = {k: part.draw_cases(rng) for k, part in parts.items() if part.collected == "code"}
    copy = _Copy(name, drawn, cases, dict(files.contents), points, limits or _limits(problem))
    return msgpack.encode(copy)


@lru_cache(maxsize=32)
def open_copy(bank: ProblemBank, packed: bytes) -> PracticeProblem:
    copy = msgpack.decode(packed, type=_Copy)
    name = copy.problem
    assignment = Assignment("practice", name, (Slot((name,), 1, copy.points),), copy.limits)
    context = AssignmentContext(bank, assignment, {1: (name, SharedData(copy.files, {}))})
    with bank.author_errors(name):
        variant = bank.problem(name).build(copy.drawn, Files(copy.files))
    if any(p.collected == "code" and k not in copy.cases for k, p in variant.parts.items()):
        raise EtudeError(f"`{name}` has gained a code part since it was drawn.")
    record = record_of(variant, copy.points, with_keys=False)
    return PracticeProblem(context, replace(variant, cases=copy.cases, record=record))


def _limits(problem: Problem) -> Limits:
    """With data files to read, allow the usual packages too, if the student has them."""
    extra = [package for module, package in _FOR_DATA.items() if find_spec(module)]
    usual = Limits(packages=("numpy", *extra)) if problem.public else Limits()
    return larger_limits(problem.needs, usual)
