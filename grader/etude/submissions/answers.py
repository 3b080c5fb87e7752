"""Getting each answer out of a student's work, running it only where that is needed."""

import ast
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from etude.problem import Mark, Part, Unreadable, code_text
from etude.problem.marking import LONGEST_TYPED
from etude.problem.marks import BLANK
from etude.sandbox import Program, Sandbox, Session, Statement, Unsupported, pack
from etude.submissions import owners
from etude.submissions.long_lists import literal_value
from etude.submissions.magics import PARSER_FAULTS
from etude.submissions.owners import Cause
from etude.submissions.parsed import ParsedSubmission
from etude.submissions.readings import CodeReading, reading_of_value
from etude.submissions.source import runnable_files
from etude.submissions.statements import SourceStatement

_COMPOUND = (ast.If, ast.For, ast.While, ast.With, ast.Try)
MOST_NOTES = 10


@dataclass(frozen=True)
class Unsure:
    """A value that may not be the one the student meant. If it is wrong, it gets `mark` instead.

    `other` is a second value that the file can be read to give. The mark is then given only if
    that one is better.
    """

    value: Any
    mark: Mark
    other: Any = None


class Answers(AbstractContextManager["Answers"]):
    """One student's answers, from files or typed fields. The sandbox is entered on first need."""

    def __init__(self, work: ParsedSubmission, given: Mapping[str, Any], sandbox: Sandbox) -> None:
        self.work = work
        self._source = work.source
        self._given = given
        self._sandbox = sandbox
        self._stack = ExitStack()
        self._causes: dict[int, Cause] = {}
        self._failed: dict[int, str] = {}

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def _prelude(self) -> list[Statement]:
        # A student may delete or move the cells with the import and the data.
        statements = self._source.statements
        used = [
            f"{name} = {code_text.literal(value)}"
            for name, value in self._given.items()
            if any(
                name in statement.source and not statement.source.startswith(name)
                for statement in statements
            )
        ]
        return [Statement(source, "the handout", 1) for source in ("import numpy as np", *used)]

    @cached_property
    def program(self) -> Program:
        return Program((*self._prelude, *self._source.runnable), runnable_files(self.work.files))

    def program_for(self, reading: CodeReading) -> Program:
        kept = (s for n, s in enumerate(self._source.runnable) if n not in reading.left_out)
        return replace(self.program, statements=(*self._prelude, *kept))

    def session_for(self, reading: CodeReading) -> Session:
        return self._sandbox.session(self.program_for(reading))

    @cached_property
    def session(self) -> Session:
        session = self._stack.enter_context(self._sandbox.session(self.program))
        # Copied now, while the student's code has seen no scored input.
        failures, differences = session.failures, session.differences
        for position, statement in enumerate(self._source.statements):
            index, place = len(self._prelude) + position, statement.place
            if failure := failures.get(index):
                self._failed[position] = f"In {place}: {failure.message}"
            if statement.error:
                cause: Cause | None = owners.cause_of_syntax_error(statement.error)
            else:
                cause = owners.cause_of(failure, differences.get(index, ""), place=place)
            if cause:
                ran = self._source.ran_for_the_student(statement)
                self._causes[position] = owners.unless_it_ran(cause, ran)
        return session

    @property
    def causes(self) -> Mapping[int, Cause]:
        """What went wrong with each top-level statement, by position. This runs the program."""
        return self._causes if self.session else {}

    @property
    def failures(self) -> Mapping[int, Cause]:
        """As `causes`, without the statements that met a difference and yet finished."""
        statements = self._source.statements
        return {n: c for n, c in self.causes.items() if n in self._failed or statements[n].error}

    @property
    def notes(self) -> tuple[str, ...]:
        """What went wrong at the top level, which may explain a failure elsewhere."""
        broken = [statement.error for statement in self._source.statements if statement.error]
        return (*broken, *self._failed.values())[:MOST_NOTES]

    def doubt(self, name: str) -> Cause | None:
        """Return a failure that is not the student's, if the answer may depend on one."""
        return next((each for each in self._causes_behind(name) if each.owner != "student"), None)

    def _causes_behind(self, name: str) -> list[Cause]:
        if not self.causes:
            return []
        behind = self._source.dependencies.behind(name, self.failures)
        return [self.causes[position] for position in behind if position in self.causes]

    def load_error(self, name: str) -> Mark | None:
        """Return the mark for a function or class that cannot be called, if it cannot."""
        if self._source.definition(name) is None:
            return self._blank(name)
        own = self._source.definitions(name)
        if own and not self._may_exist(own):
            return (self.doubt(name) or self.failures[own[-1]]).mark
        if not own and (failure := self.session.value(name).failure) and failure.kind == "missing":
            return doubt.mark if (doubt := self.doubt(name)) else self._blank(name)
        return None

    def is_callable(self, name: str) -> bool:
        harness = "def is_callable(subject): return callable(subject)"
        return self.session.call_each(name, [pack(())], harness)[0].value is True

    def _may_exist(self, definitions: Collection[int]) -> bool:
        # A loop or an `if` may have failed after defining the name.
        return any(
            each not in self.failures or isinstance(self._source.statements[each].node, _COMPOUND)
            for each in definitions
        )

    def _blank(self, name: str) -> Mark:
        return owners.NOT_DEFINED_THERE.mark if self._source.is_defined_in_a_magic(name) else BLANK

    def typed(self, name: str, part: Part) -> Any:
        """Return the answer in a field of a page: a value, a mark if unreadable, or else None."""
        text = self.work.typed.get(name, "")
        try:
            value = part.from_typed(text) if text.strip() else None
            pack([value, repr(value)])  # refuses a lone surrogate, or too many digits to store
            return value
        except (Unreadable, Unsupported) as cause:
            return Mark("unreadable", None, str(cause), typed=text[:LONGEST_TYPED])
        except Exception as error:  # say in an instructor's own kind; it must cost no marks
            detail = f"`{name}`: {type(error).__name__}: {error}"
            return Mark("review", None, "Reading this part failed.", detail, typed=text)

    def prose(self, name: str) -> Any:
        """Return a written answer with its attachments, None if blank, or else a mark."""
        value: Any = self.work.typed.get(name, "")
        value = value if value.strip() else self.value(name, is_text=True)
        value = value.value if isinstance(value, Unsure) else value
        return self.work.essay(name, value) or value

    def value(self, name: str, is_text: bool) -> Any:
        """Return what a variable holds: its value, an `Unsure`, None if blank, or else a mark."""
        statement, own = self._source.definition(name), self._source.definitions(name)
        if statement is None:
            return None if (mark := self._blank(name)) is BLANK else mark
        if statement.error and len(own) == 1:
            return Mark("unreadable", None, statement.error, typed=statement.source.strip())
        with suppress(*PARSER_FAULTS, TypeError, Unsupported):
            literal = _literal(statement, name)
            pack(literal)  # refuses what could not be stored, such as a lone surrogate
            may_change = not isinstance(literal, str | int | float | None)
            if self._source.is_last_word(name, own[-1], may_change):
                return literal
        return self._computed(name, is_text, statement)

    def _computed(self, name: str, is_text: bool, statement: SourceStatement) -> Any:
        outcome = self.session.value(name)
        value, failure = outcome.value, outcome.failure
        if failure and failure.kind == "missing":
            failure = None
        causes = [*self._causes_behind(name)]
        causes += filter(None, [owners.cause_of(failure, outcome.difference)])
        last = self.failures.get(self._source.statements.index(statement))
        if doubt := next((each for each in causes if each.owner != "student"), None):
            mark = doubt.mark
        elif failure and failure.kind == "unsupported":
            mark = _unreadable(statement, failure.message, is_text)
        elif last and (value is None or not isinstance(statement.node, _COMPOUND)):
            is_mistyped = statement.error or (is_text and last.stops_the_cell)
            advise = is_text and not statement.error
            mark = _unreadable(statement, last.reason, advise) if is_mistyped else last.mark
        elif value is None:
            return causes[-1].mark if causes else self._blank(name)
        elif stopped := next((each for each in causes if not each.stops_the_cell), None):
            mark = stopped.mark  # a forbidden package left it half computed
        else:
            return self._in_both_readings(name, value)
        return mark if value is None else Unsure(value, mark)

    def _in_both_readings(self, name: str, value: Any) -> Any:
        reading = reading_of_value(self._source, self.failures, name)
        if reading is None:
            return value
        with self.session_for(reading) as session:
            other = session.value(name).value
        if other is None or pack(other) == pack(value):
            return value
        first, second = (other, value) if reading.counts == "this" else (value, other)
        return Unsure(first, reading.undecided, second)


def _unreadable(statement: SourceStatement, reason: str, is_text: bool) -> Mark:
    if is_text:  # Python's own messages have no full stop
        reason += "." * (not reason.endswith((".", "?", "!"))) + " Write the answer in quotes."
    return Mark("unreadable", None, reason, typed=statement.source.strip())


def _literal(statement: SourceStatement, name: str) -> Any:
    match statement.node:
        case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value):
            if value and target == name:
                return literal_value(value)
    raise ValueError(f"it does not assign to `{name}`")
