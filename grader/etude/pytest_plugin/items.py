"""A class's marks as pytest items. Nothing is stored."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from etude.assignment.differences import differences
from etude.course.class_state import RunOptions, open_class
from etude.course.uploads import open_uploads
from etude.errors import EtudeError
from etude.gradebook.folder import require_course
from etude.grading.results import Result
from etude.render.feedback_texts import staff_explanation
from etude.scoring.scores import Attempt, with_overrides
from etude.submissions.intake import load
from etude.workers.tasks import AttemptToGrade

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
        state = self.run.group
        assigned = state.for_student(self.run.scripts[self.student]) if part.mark.mistake else None
        why = staff_explanation(state.course.bank, assigned.variants if assigned else (), part)
        cause = " ".join(why.split())[:LONGEST_FAILURE]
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


@contextmanager
def _as_usage_errors() -> Iterator[None]:
    try:
        yield
    except EtudeError as error:
        raise pytest.UsageError(str(error)) from error


class GradingRun:
    """Takes the place of pytest's own collection, so that no file of a student's is imported."""

    def __init__(self, config: pytest.Config) -> None:
        name, _, path = config.option.grade.partition("=")
        if not path:
            raise pytest.UsageError("--grade takes ASSIGNMENT=PATH, as in --grade warmup=handed-in")
        self.config = config
        self.path = config.invocation_params.dir / Path(path).expanduser()
        self.scripts: dict[str, AttemptToGrade] = {}
        self.results: dict[str, Result] = {}
        self.wanted: list[str] = []
        self.unmatched: Mapping[str, str] = {}
        with _as_usage_errors():
            self.group = open_class(require_course(config.invocation_params.dir), name)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        with _as_usage_errors(), open_uploads(self.group, self.path) as (group, download, _):
            self.group, self.unmatched = group, download.unmatched
            for upload in download.uploads:  # oldest first, so a student's latest stays
                submission = load(upload.entries)
                attempt = Attempt(0, upload.students[0], submission.digest, None, False)
                script = group.script(attempt, submission)
                self.scripts |= dict.fromkeys(group.policy.team(attempt.student), script)
            items = [item for id in sorted(self.scripts) for item in self._items(session, id)]
        hook = self.config.hook
        hook.pytest_collectreport(report=pytest.CollectReport("", "passed", None, [*items]))
        for item in items:
            hook.pytest_itemcollected(item=item)
        hook.pytest_collection_modifyitems(session=session, config=self.config, items=items)
        session.items, session.testscollected = [*items], len(items)
        self.wanted = list(dict.fromkeys(item.student for item in items))
        hook.pytest_collection_finish(session=session)
        return True

    def _items(self, session: pytest.Session, id: str) -> Iterator[_Part]:
        parent = _Student.from_parent(session, name=id, nodeid=f"{self.group.name}/{id}")
        parts = [(WHOLE_SUBMISSION, "")]
        if assigned := self.group.for_student(self.scripts[id]):
            parts = [(p.variable(name), p.problem.id) for p, name, _ in assigned.parts()]
        for variable, problem in parts:
            item = _Part.from_parent(parent, name=variable, run=self, student=id)
            item.extra_keyword_matches.update([problem, problem.replace("-", "_")])
            yield item

    def result_of(self, student: str) -> Result:
        """Grade all the selected students when the first is asked for, on every core."""
        if not self.results:
            group, run_options = self.group, RunOptions(confined=not self.config.option.unconfined)
            tasks = (
                replace(group.task(id, [self.scripts[id]]), with_pages=False) for id in self.wanted
            )
            try:
                group.require_sandbox(run_options)
                for id, done in zip(
                    self.wanted, group.run(tasks, len(self.wanted), run_options), strict=True
                ):
                    self.results[id] = with_overrides(done.results[0], id, group.policy)
            except EtudeError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        return self.results[student]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section(f"scores on {self.group.name}")
        students = self.group.roster_index.students
        width = max(map(len, students), default=0)
        for id, result in self.results.items():
            points = "–" if result.points is None else f"{round(result.points, 2):g}"
            flag = f"  {result.flag.cause!r}" if result.flag else ""
            score = f"{points:>6} / {result.max_points:g}"
            terminalreporter.line(f"{id:<{width}}  {score}  {result.status}{flag}")
        if missing := [
            id for id, each in students.items() if each.active and id not in self.scripts
        ]:
            terminalreporter.line(f"missing: {', '.join(missing)}")
        for name, reason in self.unmatched.items():
            terminalreporter.line(f"unmatched: {name!r}: {reason}")
        for line in differences(self.group.context, self.group.variants_by_owner.values()):
            terminalreporter.line(line)
