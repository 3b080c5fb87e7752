"""Getting each answer out of a student's work, running it only where that is needed."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

from etude.problem import Mark, code_text
from etude.problem.marks import BLANK, Trial
from etude.sandbox import Failure, Program, Sandbox, Session, Unsupported, pack
from etude.submissions.statements import Chunk
from etude.submissions.work import Work

_NOT_LITERAL = object()
MOST_NOTES = 10


class Answers:
    """One student's answers. The sandbox is entered on first need, and at most once."""

    def __init__(
        self, work: Work, given: Mapping[str, Any], sandbox: Sandbox, stack: ExitStack
    ) -> None:
        self.work = work
        self._given = given
        self._sandbox = sandbox
        self._stack = stack
        self._failures: dict[tuple[str, int, str], Failure] = {}

    @cached_property
    def program(self) -> Program:
        # A student may delete or move the cells with the import and the data.
        chunks = self.work.script.chunks
        used = [
            f"{name} = {code_text.literal(value)}"
            for name, value in self._given.items()
            if any(name in chunk.source and not chunk.source.startswith(name) for chunk in chunks)
        ]
        return self.work.script.program(["import numpy as np", *used], self.work.modules)

    @cached_property
    def session(self) -> Session:
        session = self._stack.enter_context(self._sandbox.session(self.program))
        # Copied now, while the student's code has seen no scored input.
        for index, failure in session.failures.items():
            statement = self.program.statements[index]
            self._failures[statement.origin, statement.line, statement.source] = failure
        return session

    @property
    def notes(self) -> tuple[str, ...]:
        """What went wrong at the top level, which may explain a failure elsewhere."""
        broken = [chunk.error for chunk in self.work.script.chunks if chunk.error]
        failed = [
            f"In {origin}, line {line}: {failure.message}"
            for (origin, line, _), failure in self._failures.items()
        ]
        return tuple(broken + failed)[:MOST_NOTES]

    def obstacle(self, name: str) -> Mark | None:
        """Return the mark for a function or class that cannot be called, if it cannot."""
        chunk = self.work.script.definition(name)
        if chunk is None:
            return BLANK
        if chunk.error:
            return Mark("error", 0.0, chunk.error)
        if failure := self._failure_of(chunk):
            return _error(failure)
        return None

    def value(self, name: str, is_text: bool) -> Any:
        """Return what a variable holds, None if it is blank, or a mark if it cannot be had."""
        chunk = self.work.script.definition(name)
        if chunk is None:
            return None
        if chunk.error:
            return Mark("unreadable", None, chunk.error, typed=chunk.source.strip())
        value = _literal(chunk, name)
        may_change = not isinstance(value, str | int | float | None)
        if value is not _NOT_LITERAL and not (
            may_change and self.work.script.is_mentioned_after(name, chunk)
        ):
            return value
        failure = self._failure_of(chunk)
        if failure is None:
            outcome = self.session.value(name)
            if outcome.failure is None or outcome.failure.kind == "missing":
                return outcome.value
            failure = outcome.failure
        if failure.kind == "unsupported" or (is_text and failure.kind == "raised"):
            advice = " Write the answer in quotes." * is_text
            return Mark("unreadable", None, failure.message + advice, typed=chunk.source.strip())
        return _error(failure)

    def _failure_of(self, chunk: Chunk) -> Failure | None:
        """Return why a definition failed, since an earlier value must not stand in for it."""
        self.session  # noqa: B018 - running the program is what finds the failures
        if isinstance(chunk.node, ast.If | ast.For | ast.While | ast.With | ast.Try):
            return None  # it may have failed after defining the name
        return self._failures.get((chunk.origin, chunk.line, chunk.source))


@contextmanager
def answers_in(work: Work, given: Mapping[str, Any], sandbox: Sandbox) -> Iterator[Answers]:
    with ExitStack() as stack:
        yield Answers(work, given, sandbox, stack)


def _error(failure: Failure) -> Mark:
    trials = (Trial("", True, failure.message, traceback=failure.traceback),)
    return Mark("error", 0.0, failure.message, trials=trials if failure.traceback else ())


def _literal(chunk: Chunk, name: str) -> Any:
    match chunk.node:
        case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value):
            try:
                literal = ast.literal_eval(value) if value and target == name else _NOT_LITERAL
                pack(literal)  # refuses what could not be stored, such as a lone surrogate
            except (ValueError, TypeError, RecursionError, MemoryError, Unsupported):
                return _NOT_LITERAL
            return literal
    return _NOT_LITERAL
