"""Running work in other processes of this machine."""

import multiprocessing
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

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
    function: Callable[[Task], T], tasks: Iterable[Task], jobs: int | None, most: int | None = None
) -> Iterator[T]:
    """Yield the function's result for each task, in order. Each worker gets `function` once.

    `most` limits the number of workers. Without it, the tasks are counted to find a limit.
    """
    if most is None:
        most = len(tasks := list(tasks)) // TASKS_PER_PROCESS
    with local_executor(partial(nullcontext, function), jobs, most) as executor:
        yield from executor.imap(operator.call, tasks)
