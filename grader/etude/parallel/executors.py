"""Executors whose workers keep a state between calls, such as a warm grader."""

import gc
import io
import multiprocessing
import os
import pickle
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, ExitStack, suppress
from multiprocessing.util import Finalize
from threading import Thread
from typing import Any, TypeVar

from etude.errors import EtudeError
from etude.tuning import collect_garbage_rarely, with_room

T = TypeVar("T")
Opener = Callable[[], AbstractContextManager[Any]]  # each worker calls it once, for its state

# Quick tasks travel together, and slow ones alone, so that every worker has some.
BATCH_SECONDS = 0.25
LARGEST_BATCH = 8
BATCH_BYTES = 5_000_000
# Batches for each worker: those not yet finished, and those that may wait behind a slow one.
MOST_UNFINISHED = 3
MOST_UNREAD = 32
_state: Any  # in a forked worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Executor(futures.Executor):
    """As in `concurrent.futures`, but a function's first argument is its worker's state."""

    submit: Callable[..., futures.Future[Any]]
    workers = 1
    unpickler = pickle.Unpickler  # for what the workers send back

    def imap(self, function: Callable[[Any, Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        """Yield each task's result, in order. Unlike `map`, it takes tasks only as needed."""
        try:
            for future in self._submit_batches(pickle.dumps((function, each)) for each in tasks):
                yield from (self.unpickler(io.BytesIO(r)).load() for r in future.result()[0])
        except futures.BrokenExecutor as error:
            raise EtudeError(
                "A worker process was killed, perhaps for lack of memory. What was finished is "
                "stored. Run the command again, with fewer --jobs."
            ) from error

    def _submit_batches(self, calls: Iterator[bytes]) -> Iterator[futures.Future[Any]]:
        unread, unfinished, size = deque[futures.Future[Any]](), set[futures.Future[Any]](), 1
        while batch := _take(calls, size):
            unread.append(self.submit(_run_batch, batch))
            unfinished.add(unread[-1])
            if len(unfinished) >= MOST_UNFINISHED * self.workers:
                finished, unfinished = futures.wait(unfinished, None, futures.FIRST_COMPLETED)
                seconds = max((f.result()[1] for f in finished if not f.exception()), default=1)
                size = min(LARGEST_BATCH, int(BATCH_SECONDS / max(seconds, 1e-3)))
            while unread and (unread[0].done() or len(unread) > MOST_UNREAD * self.workers):
                yield unread.popleft()
        while unread:  # not `yield from`, which would keep the results that have been read
            yield unread.popleft()


def _take(calls: Iterator[bytes], size: int) -> list[bytes]:
    batch = []
    for call in calls:
        batch.append(call)
        if len(batch) >= size or sum(map(len, batch)) > BATCH_BYTES:
            break
    return batch


def _run_batch(state: Any, batch: list[bytes]) -> tuple[list[bytes], float]:
    """Return the results, and the seconds for each. As bytes, they pass through Dask unopened."""
    start = time.monotonic()
    calls = map(pickle.loads, batch)
    results = [pickle.dumps(with_room(function, state, task)) for function, task in calls]
    return results, (time.monotonic() - start) / len(batch)


class InProcess(Executor):
    """Does the tasks of `imap` in the calling thread. It has no `submit`."""

    def __init__(self, opener: Opener) -> None:
        self._open = ExitStack()
        self._state = self._open.enter_context(opener())

    def imap(self, function: Callable[[Any, Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        return (function(self._state, task) for task in tasks)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._open.close()


class ForkedPool(Executor):
    """Copies of this process. They inherit its derived keys, and need not derive them again."""

    def __init__(self, opener: Opener, jobs: int) -> None:
        gc.freeze()  # or a collection in a worker would copy every page that it inherited
        context = multiprocessing.get_context("fork")
        started = context.Value("i") if jobs == cores() else None
        self.workers = jobs
        self._pool = futures.ProcessPoolExecutor(jobs, context, _start, (opener, started))

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> futures.Future[T]:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return self._pool.submit(_call, function, *args, **kwargs)  # forks beside BLAS threads

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)
        gc.unfreeze()


def _start(opener: Opener, started: Any) -> None:
    global _state
    collect_garbage_rarely()
    if started is not None:
        _pin_to_a_core(started)
    stack = ExitStack()
    _state = stack.enter_context(opener())
    Finalize(None, stack.close, exitpriority=1)
    Thread(target=_end_with_parent, daemon=True).start()


def _pin_to_a_core(started: Any) -> None:
    """A worker and its sandbox take turns, so on one core they need a third less time."""
    with started.get_lock():
        place, started.value = started.value, started.value + 1
    with suppress(OSError):  # a container may forbid it
        allowed = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {allowed[place % len(allowed)]})
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return function(_state, *args, **kwargs)
