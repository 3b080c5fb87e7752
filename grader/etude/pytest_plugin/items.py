"""A class's marks as pytest items. Nothing is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from etude import Course, EtudeError
from etude.grading.results import Result

LONGEST_FAILURE = 400
WHOLE_SUBMISSION = "submission"


class _Student(pytest.Collector):
    def __init__(self, *, run: "GradingRun", **node: Any) -> None:
        super().__init__(**node)
        self.run = run

    def collect(self) -> Iterator["_Part"]:
        for variable, problem in self.run.parts[self.name] or [(WHOLE_SUBMISSION, "")]:
            item = _Part.from_parent(self, name=variable)
            item.extra_keyword_matches.update([problem, problem.replace("-", "_")])
            yield item


class _Part(pytest.Item):
    """Passes with full marks, fails with fewer, and is skipped while it awaits a person."""

    parent: _Student

    def runtest(self) -> None:
        run, student = self.parent.run, self.parent.name
        result = run.result_of(student, self.session)
        if self.name == WHOLE_SUBMISSION:
            pytest.skip(f"review: {result.flag.cause if result.flag else ''}")
        part = next(part for part in result.parts if part.variable == self.name)
        self.user_properties += [
            ("student", student),
            ("verdict", part.mark.verdict),
            ("points", part.points),
            ("max_points", round(part.max_points, 6)),
        ]
        cause = " ".join(run.read.explanation(student, part).split())[:LONGEST_FAILURE]
        if part.points is None:
            pytest.skip(f"{part.mark.verdict}: {cause}")
        if part.mark.verdict != "correct":
            points = f"{part.points:g}/{part.max_points:g}"
            pytest.fail(f"{part.mark.verdict}, {points}. {cause}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.name} {self.name}"


class GradingRun:
    """Takes the place of pytest's own collection, so that no file of a student's is imported."""

    def __init__(self, config: pytest.Config) -> None:
        name, _, path = config.option.grade.partition("=")
        if not path:
            raise pytest.UsageError("--grade takes ASSIGNMENT=PATH, as in --grade warmup=handed-in")
        self.name = name
        self.results: dict[str, Result] = {}
        here = config.invocation_params.dir
        try:
            self.read = Course(here).assignment(name).dry_run(here / Path(path).expanduser())
            self.parts = {id: self.read.parts(id) for id in sorted(self.read.attempts)}
        except EtudeError as error:
            raise pytest.UsageError(str(error)) from error

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        students = [
            _Student.from_parent(collector, name=id, nodeid=f"{self.name}/{id}", run=self)
            for id in self.parts
        ]
        return pytest.CollectReport("", "passed", None, [*students])

    def result_of(self, student: str, session: pytest.Session) -> Result:
        """Grade all the selected students when the first is asked for, on every core."""
        if not self.results:
            selected = {item.parent.name: None for item in session.items if item.parent}
            confined = not session.config.option.unconfined
            try:
                self.results = self.read.grade(list(selected), confined=confined)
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
        for line in self.read.differences():
            terminalreporter.line(line)
