"""Grading a folder or zip without storing anything. `pytest --grade` works in this way."""

import os
import pickle
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile

from etude.course.class_state import ClassState, open_class
from etude.course.uploads import open_uploads
from etude.files import AnyPath
from etude.gradebook.folder import CourseFolder
from etude.grading.results import PartResult, Result
from etude.render.feedback_texts import explanation_after
from etude.scoring.scores import Attempt, with_overrides
from etude.submissions.intake import Submission, load
from etude.workers.options import RunOptions
from etude.workers.tasks import AttemptToGrade


class _Spool:
    """Keeps submissions in a temporary file, since a class's need not fit in memory."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._places: dict[Attempt, int] = {}
        weakref.finalize(self, self._file.close)

    def put(self, work: AttemptToGrade) -> AttemptToGrade:
        self._places[work.attempt] = self._file.seek(0, os.SEEK_END)
        pickle.dump(work.submission, self._file)
        return replace(work, submission=Submission({}))

    def with_files(self, work: AttemptToGrade) -> AttemptToGrade:
        self._file.seek(self._places[work.attempt])
        return replace(work, submission=pickle.load(self._file))


@dataclass(frozen=True)
class DryRun:
    """Submissions that have been read, and of which any can now be graded."""

    state: ClassState
    attempts: Mapping[str, AttemptToGrade]  # by student, and without their files
    unmatched: Mapping[str, str]  # each file that fits nobody, with the reason
    _spool: _Spool
    _mistakes: dict[str, dict[str, str]] = field(default_factory=dict)  # by student and variable

    @property
    def missing(self) -> list[str]:
        students = self.state.roster.students
        return [id for id, each in students.items() if each.active and id not in self.attempts]

    def parts(self, student: str) -> list[tuple[str, str]]:
        """Return each part's variable and problem, or none if the student's variant is unknown."""
        context, stored = self.state.context, self.attempts[student].stored_variants or {}
        return [
            (part.variable, name)
            for name in context.in_order(stored)
            for part in (stored[name].record or context.variant(stored[name]).record).parts
        ]

    def explanation(self, student: str, part: PartResult) -> str:
        """Return all that staff may read of a mark that `grade` has given."""
        return explanation_after(self._mistakes.get(student, {}).get(part.variable, ""), part)

    def differences(self) -> list[str]:
        """Return a warning's lines, if today's files differ from what was handed out."""
        owners = (each.variant_owner for each in self.attempts.values() if each.stored_variants)
        return self.state.differences(self.state.broken_variants(owners))

    def grade(self, students: Sequence[str], *, confined: bool = True) -> dict[str, Result]:
        """Return each student's result, with voids and overrides but with no late penalty."""
        state, options = self.state, RunOptions(confined)
        works = (state.with_earlier(self._spool.with_files(self.attempts[id])) for id in students)
        pairs = zip(students, works, strict=True)
        tasks = (replace(state.task(id, [work]), only_mistakes=True) for id, work in pairs)
        results = {}
        for id, done in zip(students, state.run(tasks, len(students), options), strict=True):
            results[id] = with_overrides(done.results[0], id, state.policy)
            self._mistakes[id] = done.mistakes
        return results


def dry_run(course: CourseFolder, name: str, path: AnyPath) -> DryRun:
    """Read the submissions in a folder or zip, so as to grade them without storing anything."""
    attempts, spool = dict[str, AttemptToGrade](), _Spool()
    with open_uploads(open_class(course, name), Path(path)) as (state, download, _):
        for upload in download.uploads:  # oldest first, so a student's latest stays
            submission = load(upload.entries)
            attempt = Attempt(0, upload.students[0], submission.digest, None, False)
            team = state.policy.team(attempt.student)
            attempts |= dict.fromkeys(team, spool.put(state.with_variant(attempt, submission)))
    return DryRun(state, attempts, download.unmatched, spool)
