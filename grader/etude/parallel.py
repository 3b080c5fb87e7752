"""Spreading tasks over processes, each of which keeps one long-lived worker."""

import gc
import multiprocessing
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial
from itertools import islice
from multiprocessing.util import Finalize
from threading import Thread
from typing import Any, TypeVar

from etude.errors import EtudeError

Task = TypeVar("Task")
Done = TypeVar("Done")
Opener = Callable[[], AbstractContextManager[Callable[[Task], Done]]]

BATCH = 4
_worker: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Task], Done], tasks: Sequence[Task], jobs: int | None, batch: int = BATCH
) -> Iterator[Done]:
    """Yield the function's result for each task, in order."""
    opener: Any = partial(nullcontext, function)
    return parallel_map_with(opener, tasks, len(tasks), jobs, batch)


def parallel_map_with(
    opener: Opener[Task, Done],
    tasks: Iterable[Task],
    count: int,
    jobs: int | None,
    batch: int = BATCH,
) -> Iterator[Done]:
    """As `spread`, with a worker opened in each process. Tasks are made only as they are needed."""
    jobs = min(jobs or cores(), count // batch)
    if jobs < 2:
        with opener() as worker:
            yield from map(worker, tasks)
        return
    # A fork inherits the derivations, which a fresh interpreter would repeat.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    gc.freeze()  # or a collection in a worker would copy every page that it inherited
    remaining = iter(tasks)
    waiting: deque[Future[list[Done]]] = deque()
    pool = ProcessPoolExecutor(
        jobs, context, _open, (opener, context.Value("i") if jobs == cores() else None)
    )
    try:
        while some := list(islice(remaining, batch)):
            with warnings.catch_warnings():
                warnings.simplefilter(
                    "ignore", DeprecationWarning
                )  # of forking beside BLAS threads
                waiting.append(pool.submit(_run, some))
            # Enough in hand that one student's endless loop leaves no core idle for long.
            while waiting and (waiting[0].done() or len(waiting) > 64 * jobs):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool as error:
        raise EtudeError(
            "A worker process was killed, perhaps for lack of memory. What was finished is "
            "stored. Run the command again, with fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _open(opener: Opener[Any, Any], started: Any) -> None:
    global _worker
    if started is not None:
        _take_a_core(started)
    stack = ExitStack()
    _worker = stack.enter_context(opener())
    Finalize(None, stack.close, exitpriority=1)
    Thread(target=_end_with_parent, daemon=True).start()


def _take_a_core(started: Any) -> None:
    """A worker and its sandbox take turns. On one core, unhurried, they need a third less time."""
    with started.get_lock():
        place, started.value = started.value, started.value + 1
    if sys.platform == "linux":
        with suppress(OSError):  # a container may forbid it
            allowed = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, {allowed[place % len(allowed)]})
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: list[Any]) -> list[Any]:
    return [_worker(task) for task in batch]
