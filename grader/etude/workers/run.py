"""Choosing where a grading run's tasks are done, and doing them there."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from etude.assignment.student_assignment import AssignmentContext
from etude.errors import EtudeError
from etude.grading.grader import Grader, open_grader
from etude.parallel import TASKS_PER_PROCESS, local_executor
from etude.parallel.executors import Executor, cores
from etude.sandbox import SandboxError, can_confine
from etude.workers.bundle import bundle_context
from etude.workers.class_cache import NOTHING_KEPT, ClassCache
from etude.workers.cluster import DaskExecutor
from etude.workers.container import ContainerPool
from etude.workers.image import installed_engines
from etude.workers.options import RunOptions
from etude.workers.tasks import Task, TaskResult, grade_task, save_pages

MOST_CONTAINERS = 4  # by default, since on a laptop they share a small virtual machine


def open_executor(context: AssignmentContext, options: RunOptions, count: int) -> Executor:
    """Return an executor for `count` tasks. Each of its workers has a grader as its state."""
    if options.scheduler:
        bundle, packages = bundle_context(context), context.assignment.limits.packages
        return DaskExecutor(options.scheduler, bundle, packages, options.confined)
    if options.container:
        jobs = options.jobs or min(cores(), MOST_CONTAINERS)
        return ContainerPool(context, max(1, min(jobs, count // TASKS_PER_PROCESS)))
    try:
        return _open_here(context, options, count)
    except EtudeError as refusal:
        if not options.confined or not installed_engines() or can_confine():
            raise
        try:
            return open_executor(context, replace(options, container=True), count)
        except EtudeError as error:
            raise EtudeError(f"{refusal}\nA container was tried instead. {error}") from error


def _open_here(context: AssignmentContext, options: RunOptions, count: int) -> Executor:
    opener = partial(open_grader, context, options.confined)
    with ExitStack() as on_failure:
        executor = on_failure.enter_context(
            local_executor(opener, options.jobs, count // TASKS_PER_PROCESS)
        )
        list(executor.imap(_require_sandbox, [None]))
        on_failure.pop_all()
    return executor


def grade_tasks(
    context: AssignmentContext,
    tasks: Iterable[Task],
    count: int,
    options: RunOptions,
    pages: Path,
    kept: ClassCache = NOTHING_KEPT,
) -> Iterator[TaskResult]:
    """Yield each task's result, in order, and write its feedback pages in the folder `pages`."""
    with open_executor(context, options, count) as executor:
        # A worker that shares our files writes them itself, which saves sending them back.
        # Nothing is kept from another, since it has other packages.
        is_apart = isinstance(executor, DaskExecutor | ContainerPool)
        function = grade_task if is_apart else partial(_grade_and_save, pages, kept)
        for result in executor.imap(function, tasks):
            yield save_pages(result, pages)


def _require_sandbox(grader: Grader, _: None) -> None:
    """Refuse at the start, rather than send every student to review."""
    try:
        grader.sandbox.start()
    except SandboxError as error:
        raise EtudeError(str(error)) from error


def _grade_and_save(pages: Path, kept: ClassCache, grader: Grader, task: Task) -> TaskResult:
    return save_pages(grade_task(grader, task, kept), pages)
