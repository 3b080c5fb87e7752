"""A class's marks as pytest items. Nothing is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from etude import Course, EtudeError
from etude.grading.results import Result

LONGEST_FAILURE = 400
WHOLE_SUBMISSION = "submission"


class _Shortfall(Exception):
    """Less than full marks."""


class _Student(pytest.Collector):
    def collect(self) -> list[pytest.Item]:
        return []


class _Part(pytest.Item):
    """Passes with full marks, fails with fewer, and is skipped while it awaits a person."""

    def __init__(self, *, run: "GradingRun", student: str, **node: Any) -> None:
        super().__init__(**node)
        self.run = run
        self.student = student

    def runtest(self) -> None:
        result = self.run.result_of(self.student)
        if self.name == WHOLE_SUBMISSION:
            pytest.skip(f"review: {result.flag.cause if result.flag else ''}")
        part = next(part for part in result.parts if part.variable == self.name)
        self.user_properties += [
            ("student", self.student),
            ("verdict", part.mark.verdict),
            ("points", part.points),
            ("max_points", round(part.max_points, 6)),
        ]
        cause = " ".join(self.run.read.explanation(self.student, part).split())[:LONGEST_FAILURE]
        if part.points is None:
            pytest.skip(f"{part.mark.verdict}: {cause}")
        if part.mark.verdict != "correct":
            raise _Shortfall(f"{part.mark.verdict}, {part.points:g}/{part.max_points:g}. {cause}")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, _Shortfall):
            return str(excinfo.value)
        return super().repr_failure(excinfo)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.student} {self.name}"


class GradingRun:
    """Takes the place of pytest's own collection, so that no file of a student's is imported."""

    def __init__(self, config: pytest.Config) -> None:
        name, _, path = config.option.grade.partition("=")
        if not path:
            raise pytest.UsageError("--grade takes ASSIGNMENT=PATH, as in --grade warmup=handed-in")
        self.config = config
        self.name = name
        self.selected: list[str] = []
        self.results: dict[str, Result] = {}
        here = config.invocation_params.dir
        try:
            self.read = Course(here).assignment(name).dry_run(here / Path(path).expanduser())
            self.parts = {id: self.read.parts(id) for id in sorted(self.read.attempts)}
        except EtudeError as error:
            raise pytest.UsageError(str(error)) from error

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        items = [item for id in self.parts for item in self._items(session, id)]
        hook = self.config.hook
        hook.pytest_collectreport(report=pytest.CollectReport("", "passed", None, [*items]))
        for item in items:
            hook.pytest_itemcollected(item=item)
        hook.pytest_collection_modifyitems(session=session, config=self.config, items=items)
        session.items, session.testscollected = [*items], len(items)
        self.selected = list(dict.fromkeys(item.student for item in items))
        hook.pytest_collection_finish(session=session)
        return True

    def _items(self, session: pytest.Session, id: str) -> Iterator[_Part]:
        parent = _Student.from_parent(session, name=id, nodeid=f"{self.name}/{id}")
        for variable, problem in self.parts[id] or [(WHOLE_SUBMISSION, "")]:
            item = _Part.from_parent(parent, name=variable, run=self, student=id)
            item.extra_keyword_matches.update([problem, problem.replace("-", "_")])
            yield item

    def result_of(self, student: str) -> Result:
        """Grade all the selected students when the first is asked for, on every core."""
        if not self.results:
            confined = not self.config.option.unconfined
            try:
                self.results = self.read.grade(self.selected, confined=confined)
            except EtudeError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        return self.results[student]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section(f"scores on {self.name}")
        width = max(map(len, self.results), default=0)
        for id, result in self.results.items():
            points = "–" if result.points is None else f"{round(result.points, 2):g}"
            flag = f"  {result.flag.cause!r}" if result.flag else ""
            score = f"{points:>6} / {result.max_points:g}"
            terminalreporter.line(f"{id:<{width}}  {score}  {result.status}{flag}")
        if self.read.missing:
            terminalreporter.line(f"missing: {', '.join(self.read.missing)}")
        for name, reason in self.read.unmatched.items():
            terminalreporter.line(f"unmatched: {name!r}: {reason}")
        for line in self.read.state.differences():
            terminalreporter.line(line)
