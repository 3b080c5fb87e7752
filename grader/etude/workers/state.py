"""What a worker that serves many assignments keeps between tasks."""

import threading
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import ParamSpec, TypeVar

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import AssignmentContext
from etude.grading.grader import Grader, open_grader
from etude.sandbox import can_confine
from etude.tuning import with_room

P = ParamSpec("P")
T = TypeVar("T")


class WorkerState:
    """Warm graders. The sandbox and the formula judge allow one thread at a time: use `run`."""

    def __init__(self, bank: ProblemBank, must_confine: bool = False) -> None:
        self.bank = bank
        self._lock = threading.RLock()
        self._must_confine = must_confine
        self._graders: dict[Hashable, Grader] = {}
        self._open = ExitStack()

    def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            return with_room(function, *args, **kwargs)

    @cached_property
    def can_confine(self) -> bool:
        """Whether this system can confine code. Where it cannot, a student's own still runs."""
        return can_confine()

    def grader(self, context: AssignmentContext) -> Grader:
        """Return a warm grader. Assignments with the same limits and files share a sandbox."""
        key = context.assignment.limits, tuple(sorted(context.public_files.items()))
        if key not in self._graders:
            confined = self._must_confine or self.can_confine
            self._graders[key] = self._open.enter_context(open_grader(context, confined))
        return replace(self._graders[key], context=context)

    def close(self) -> None:
        self.run(self._open.close)
