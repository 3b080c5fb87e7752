"""Worker processes. Whatever poses, marks or runs code is done in one, never beside the pages."""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from etude.errors import EtudeError
from etude.formula import Unreadable
from etude.gradebook.folder import CourseFolder, require_course
from etude.workers.graders import GraderCache

P = ParamSpec("P")
T = TypeVar("T")
_PRELOADED = ["etude.web.server.state", "etude.course.review_page", "etude.course.feedback"]


class WorkerFailed(Exception):
    """A fault of ours, or a worker that was killed."""


@cache
def worker_state(course: CourseFolder) -> GraderCache:
    return GraderCache(course.bank, must_confine=True)


@dataclass(frozen=True)
class _Worker:
    process: BaseProcess
    pipe: Connection
    edition: int


class WorkerPool:
    """Up to `most` workers, started as they are needed."""

    def __init__(self, root: Path, most: int, niceness: int = 0) -> None:
        self._root, self._niceness = root, niceness
        self._places = threading.Semaphore(most)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._edition = 0
        self._new: set[_Worker] = set()  # those on their first job
        # Forked from a process that has no thread, no connection and no course.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(_PRELOADED)

    @property
    def is_warming_up(self) -> bool:
        return bool(self._new)

    def run(
        self, work: Callable[Concatenate[CourseFolder, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call a module's function in a worker, with that worker's bench."""
        with self._places:
            worker = self._take()
            try:
                worker.pipe.send((work, args, kwargs))
                failure, result = worker.pipe.recv()
            except (EOFError, OSError) as error:
                worker.pipe.close()
                raise WorkerFailed("A worker process stopped.") from error
            finally:
                self._new.discard(worker)
            with self._lock:
                if worker.edition == self._edition:
                    self._idle.append(worker)
                else:
                    worker.pipe.close()
        if failure:
            raise failure
        return result

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).process.is_alive():  # the last used is the warmest
                    return worker
                worker.pipe.close()
            edition = self._edition
        ours, theirs = self._context.Pipe()
        with theirs:
            process = self._context.Process(
                target=_serve, args=(self._root, self._niceness, theirs), daemon=True
            )
            process.start()
        self._new.add(worker := _Worker(process, ours, edition))
        return worker

    def dismiss(self) -> None:
        """Let every worker end after its job. Those that follow read the course anew."""
        with self._lock:
            self._edition += 1
            while self._idle:
                self._idle.pop().pipe.close()


def _serve(root: Path, niceness: int, pipe: Connection) -> None:
    """Do jobs until the pipe closes, as it does when the server is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sandboxes are cleared up
    os.nice(niceness)
    gc.freeze()
    gc.set_threshold(50_000)
    course = require_course(root)
    graders = worker_state(course)
    with suppress(EOFError, OSError, KeyboardInterrupt), closing(graders):
        while True:
            job = pipe.recv()
            try:
                pipe.send(graders.run(_attempt, course, *job))
            except KeyboardInterrupt:  # the server is stopping, and must not wait for a loop
                os._exit(1)


def _attempt(
    course: CourseFolder, work: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Exception | None, Any]:
    try:
        return None, work(course, *args, **kwargs)
    except (EtudeError, Unreadable) as error:
        return error, None
    except Exception:
        return WorkerFailed(traceback.format_exc()), None
