"""Running work in other processes of this machine."""

import multiprocessing
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

from etude.parallel.executors import Executor, ForkedPool, InProcess, Opener, cores
from etude.parallel.subprocesses import SubprocessPool, serving

Task = TypeVar("Task")
T = TypeVar("T")
TASKS_PER_PROCESS = 4  # with fewer, starting a process takes longer than it saves


def local_executor(opener: Opener, jobs: int | None, most: int) -> Executor:
    """Return `jobs` workers, or one for each core, but no more than `most`."""
    jobs = min(jobs or cores(), most)
    if jobs < 2:
        return InProcess(opener)
    if sys.platform == "linux" and not multiprocessing.current_process().daemon:
        return ForkedPool(opener, jobs)
    return SubprocessPool(serving(opener), jobs)


def parallel_map(
    function: Callable[[Task], T],
    tasks: Sequence[Task],
    jobs: int | None,
    per_process: int = TASKS_PER_PROCESS,
) -> Iterator[T]:
    """Yield the function's result for each task, in order. Each worker gets `function` once."""
    return parallel_map_with(partial(nullcontext, function), tasks, len(tasks), jobs, per_process)


def parallel_map_with(
    opener: Opener,
    tasks: Iterable[Any],
    count: int,
    jobs: int | None,
    per_process: int = TASKS_PER_PROCESS,
) -> Iterator[Any]:
    """As `parallel_map`, with the function that `opener` yields in each worker."""
    with local_executor(opener, jobs, count // per_process) as executor:
        yield from executor.imap(operator.call, tasks)
