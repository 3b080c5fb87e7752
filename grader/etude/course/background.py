"""Marking what has been handed in, in the background."""

import gc
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from etude.assignment.digests import code_digests
from etude.course.class_state import open_team
from etude.course.variants import variant_owner_of
from etude.errors import EtudeError
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder, require_course
from etude.gradebook.jobs import Job
from etude.grading.results import Result, with_code_digests
from etude.parallel.executors import cores
from etude.parallel.subprocesses import SubprocessPool
from etude.roster import NOBODY
from etude.scoring.events import MarkingFailure
from etude.workers.state import WorkerState
from etude.workers.tasks import Task, flagged, grade_task

_log = logging.getLogger(__name__)
# A job that has taken this many seconds is probably a loop, and another starts beside it.
SLOW = 3.0
MOST_SLOW = 6
MOST_FAILURES = 3
NICENESS = 10  # a receipt comes before any marking
FAILED = "The marking failed, through no fault of the work. The server's log has the cause."


@contextmanager
def open_in_worker(root: Path, niceness: int) -> Iterator[CourseFolder]:
    """Open the course for a server's worker. Its store has no pool, since marking forks."""
    os.nice(niceness)
    gc.freeze()
    course = require_course(root)
    with closing(worker_state(course)):
        yield course


@cache
def worker_state(course: CourseFolder) -> WorkerState:
    return WorkerState(course.bank, must_confine=True)


def _grade(
    course: CourseFolder, name: str, task: Task, again: bool
) -> tuple[dict[int, Result], str]:
    """Return the results and, if marking `again`, why any part kept its old mark."""
    variants = [each.stored_variants for each in task.attempts if each.stored_variants]
    code = code_digests(course.bank, {problem for own in variants for problem in own})
    grader = worker_state(course).grader(course.cached_context(name, *variants))
    missing = grader.context.for_student(NOBODY, variants[-1]).missing if again and variants else []
    results = grade_task(grader, replace(task, with_pages=False)).results
    return with_code_digests(results, code), " ".join(missing)


class Marker:
    """Takes jobs from the queue, and keeps one running on each core."""

    def __init__(self, course: Callable[[], CourseFolder], pool: SubprocessPool) -> None:
        self._course, self._store, self._pool = course, course().store, pool
        self._cores = cores()
        self.wake = threading.Event()
        self._running: dict[Job, float] = {}
        self._renewed = 0.0

    def step(self) -> None:
        """Start what can be started, and then wait a moment for a job to arrive or end."""
        self.wake.clear()
        if self._running and time.monotonic() - self._renewed > jobs.LEASE / 4:
            self._renewed = time.monotonic()
            jobs.renew(self._store, list(self._running))
        while self._has_room() and (job := jobs.take(self._store)):
            self._running[job] = time.monotonic()
            threading.Thread(target=self._run_job, args=[job], daemon=True).start()
        self.wake.wait(0.25)

    def _has_room(self) -> bool:
        starts = list(self._running.values())
        # A new worker is slow while it derives the keys, and more new ones would not help.
        slow = 3 * SLOW if any(each.is_new for each in self._pool.processes()) else SLOW
        quick = sum(time.monotonic() - start < slow for start in starts)
        # One more than the cores, so that none idles while marks are being stored.
        return quick <= self._cores and len(starts) < self._cores + MOST_SLOW

    def _run_job(self, job: Job) -> None:
        try:
            self._finish(job, *self._mark(job))
        except Exception as error:
            known = isinstance(error, EtudeError | BrokenExecutor)
            _log.error(
                "Marking %s of %s: %s", job.assignment, job.student, error, exc_info=not known
            )
            self._fail(job, str(error) or type(error).__name__)
        finally:
            del self._running[job]
            self.wake.set()

    def _mark(self, job: Job) -> tuple[dict[int, Result], str]:
        team = open_team(self._course(), job.assignment, job.student)
        if not all(each.record for own in team.variants_by_owner.values() for each in own.values()):
            self._pool.call(CourseFolder.fill_records, job.assignment)
            team = open_team(self._course(), job.assignment, job.student)
        # A student may hand in without ever having asked for the handout.
        has_own = team.variants_by_owner.keys() & team.roster.students
        if not (job.again or has_own or team.policy.version(job.student)):
            self._pool.call(variant_owner_of, job.assignment, job.student)
            team = open_team(self._course(), job.assignment, job.student)
        attempts, graded = team.gradebook.all_attempts(), team.gradebook.graded()
        # All attempts are marked again, since a later policy may count any of them.
        if not (due := [each for each in attempts if job.again or each.id not in graded]):
            return {}, ""
        results, failure = dict[int, Result](), ""
        for task in team.tasks({job.student: due}):
            marked, failure = self._pool.call(_grade, job.assignment, task, job.again)
            results |= marked
        return results, failure

    def _finish(self, job: Job, results: dict[int, Result], failure: str) -> None:
        """Where marks from before remain, the log says so until the work has been marked again."""
        policy = self._course().policy(job.assignment, job.student) if job.again else None
        is_news = policy and (failure or policy.latest(MarkingFailure, [job.student]))
        event = MarkingFailure(job.student, comment=failure, undo=not failure, source="etude")
        jobs.finish(self._store, job, results, [event] if is_news else [])

    def _fail(self, job: Job, cause: str) -> None:
        if job.failures + 1 < MOST_FAILURES:
            return jobs.note_failure(self._store, job)
        gradebook = self._course().gradebook(job.assignment, [job.student])
        graded = gradebook.graded()
        unmarked = [each for each in gradebook.all_attempts() if each.id not in graded]
        return self._finish(job, {each.id: flagged(each, FAILED) for each in unmarked}, cause)
