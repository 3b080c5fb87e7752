"""The one thread that draws and marks, since the sandbox and the formula judge allow only one."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import ParamSpec, TypeVar

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import AssignmentContext
from etude.grading.grader import Grader, open_grader
from etude.sandbox import Limits, Sandbox, SandboxError

P = ParamSpec("P")
T = TypeVar("T")


class GraderCache:
    def __init__(self, bank: ProblemBank, must_confine: bool = False) -> None:
        self.bank = bank
        self._must_confine = must_confine
        self._local = threading.local()
        self._worker = ThreadPoolExecutor(1, "etude", setattr, (self._local, "is_worker", True))
        self._graders: dict[Hashable, Grader] = {}
        self._open = ExitStack()

    def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if hasattr(self._local, "is_worker"):
            return work(*args, **kwargs)
        return self._worker.submit(work, *args, **kwargs).result()

    @cached_property
    def confined(self) -> bool:
        """Whether this system can confine code. Where it cannot, a student's own still runs."""
        with Sandbox(Limits()) as sandbox:
            try:
                sandbox.start()
            except SandboxError:
                return False
        return True

    def grader(self, context: AssignmentContext) -> Grader:
        """Return a warm grader. Problems with the same limits and files share one."""
        key = context.assignment.limits, tuple(sorted(context.public_files.items()))
        if key not in self._graders:
            confined = self._must_confine or self.confined
            self._graders[key] = self._open.enter_context(open_grader(context, confined))
        return self._graders[key]

    def close(self) -> None:
        self.run(self._open.close)
        self._worker.shutdown(cancel_futures=True)
