"""What one server process keeps of a course: its store, workers and background threads."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from etude.assignment.bank import author_files
from etude.course import grade_files, hand_ins, practice_offers, typed_answers
from etude.course.access import Access
from etude.course.background import MOST_SLOW, NICENESS, Marker, open_in_worker, worker_state
from etude.course.lti.sync import run_due
from etude.errors import EtudeError
from etude.gradebook.folder import CourseFolder, require_course
from etude.parallel.executors import cores
from etude.parallel.subprocesses import SubprocessPool, serving
from etude.practice.catalogue import Catalogue
from etude.practice.history import History
from etude.practice.student import PracticeStudent
from etude.submissions.intake import Submission
from etude.workers.state import WorkerState

P = ParamSpec("P")
T = TypeVar("T")
_log = logging.getLogger(__name__)
# Requests that may wait for each kind of worker. The server has more threads, for uploads.
MOST_WAITING = 32


class Busy(EtudeError):
    """Too many requests are waiting already."""


class Server:
    def __init__(self, course: CourseFolder, clock: Callable[[], datetime] | None = None) -> None:
        self.now = clock or partial(datetime.now, UTC)
        self.store = course.open_store(pooled=True)
        self._files = _files_of(course.root)
        self._adopt(course)
        # Three pools, so that no page or hand-in waits behind marking or practice.
        self._pages = _new_pool(course, cores() + 2)
        self._practice = _new_pool(course, cores() + MOST_SLOW, NICENESS)
        self._marking = _new_pool(course, cores() + MOST_SLOW, NICENESS)
        self.marker = Marker(lambda: self.course, self._marking)
        self._queues = {c: threading.Semaphore(MOST_WAITING) for c in (self._pages, self._practice)}
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._stopping = threading.Event()

    def _adopt(self, course: CourseFolder) -> None:
        self.course = replace(course, opened=self.store)
        self._worker = WorkerState(self.course.bank, must_confine=True)

    def ask(
        self, work: Callable[Concatenate[CourseFolder, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Have a worker do something that runs no student's code."""
        with self._queueing(self._pages):
            return self._pages.call(work, *args, **kwargs)

    def typed_work(
        self, access: Access, on_screen: Mapping[str, str], handout_id: str
    ) -> Submission | None:
        """Unlike `ask`, this never turns a request away, since it is for a hand-in."""
        return self._pages.call(typed_answers.typed_work, access, on_screen, handout_id)

    def run_for(self, student: str, work: Callable[..., T], *args: object) -> T:
        """Have a worker run a student's code. A student holds one worker at most."""
        with self._queueing(self._practice), self._turns[student]:
            return self._practice.call(work, *args)

    @contextmanager
    def _queueing(self, pool: SubprocessPool) -> Iterator[None]:
        if not self._queues[pool].acquire(blocking=False):
            raise Busy("The server is very busy. Try again in a moment.")
        try:
            yield
        finally:
            self._queues[pool].release()

    def practice_student(self, student: str) -> PracticeStudent:
        offered = practice_offers.on_offer(self.course, student, self.now())
        catalogue = Catalogue(self._worker, offered)

        def send_to_worker(work: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            return self.run_for(student, _practise, student, offered, work, args, kwargs)

        return PracticeStudent(
            History(self.store, student),
            catalogue,
            send_to_worker=send_to_worker,
            zone=self.course.blank_policy.zone,
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        """Mark, collect exams, follow the course's files, and update the LMS and grades/."""
        each_second = self._collect_exams, self._follow_edits, self._sync_lms
        steps = [(self.marker.step, 0), *((step, 1) for step in each_second)]
        steps.append((self.update_grade_files, 60))
        threads = [threading.Thread(target=self._repeat, args=each, daemon=True) for each in steps]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join()
            self._restart_workers()
            self.store.close()

    def _repeat(self, step: Callable[[], None], pause: float) -> None:
        while not self._stopping.wait(pause):
            try:
                step()
            except Exception as error:  # the database may be back in a moment
                _log.error("%s", error, exc_info=not isinstance(error, EtudeError))
                self._stopping.wait(5)

    def _collect_exams(self) -> None:
        course, now = self.course, self.now()
        for session in hand_ins.exams_run_out(course, now):
            try:
                hand_ins.collect(course, session, now, self.typed_work)
            except EtudeError as error:  # the drafts stay, and other exams must not wait
                _log.error("Collecting %s: %s", session.id, error)

    def _sync_lms(self) -> None:
        run_due(self.course, self.now(), self._pages.call, self._stopping.is_set)

    def update_grade_files(self) -> None:
        if grade_files.to_update(self.course):
            self._marking.call(grade_files.update_files)

    def _follow_edits(self) -> None:
        """A corrected solution must not go on being marked with the old one."""
        if (files := _files_of(self.course.root)) != self._files:
            self._files = files
            self._restart_workers()
            self._adopt(require_course(self.course.root))

    def _restart_workers(self) -> None:
        for pool in (self._marking, self._pages, self._practice):
            pool.restart()


def _practise(
    course: CourseFolder, id: str, offered: frozenset[str], work: Any, args: Any, kwargs: Any
) -> Any:
    """In a worker: call an `in_worker` function for a student."""
    worker = worker_state(course)
    student = PracticeStudent(
        History(course.store, id), Catalogue(worker, offered), zone=course.blank_policy.zone
    )
    return work(student, *args, **kwargs)


def _new_pool(course: CourseFolder, most: int, niceness: int = 0) -> SubprocessPool:
    """Return workers that call functions with the course, which each keeps open."""
    main = serving(partial(open_in_worker, course.root, niceness))
    return SubprocessPool(main, most, preload=["etude.web.server.app"])


def _files_of(root: Path) -> dict[Path, tuple[int, int]]:
    times = {}
    for path in (root / "course.toml", *root.glob("*.py"), *author_files(root)):
        if not path.name.startswith("."):
            with suppress(FileNotFoundError):  # an editor is replacing it
                stat = path.stat()
                times[path] = stat.st_mtime_ns, stat.st_ctime_ns  # a copy may keep the first
    return times
