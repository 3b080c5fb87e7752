"""Practice within a course: which problems are on offer, and doing the work in a worker."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

from etude.assignment.bank import Library
from etude.course.access import access_to
from etude.course.staff_actions import COURSE_WIDE
from etude.errors import EtudeError
from etude.gradebook.folder import Course
from etude.practice.catalogue import Catalogue
from etude.practice.history import History
from etude.practice.student import Desk
from etude.workers.pool import Bench


@lru_cache(maxsize=2)
def own_problems(library: Library) -> frozenset[str]:
    """Return the problems of which the instructor wrote any file."""
    own = set()
    for name, file in library.problem_files.items():
        stem = file.relative_to("assignments").with_name(file.stem.removeprefix("test_"))
        files = file, f"solutions/{stem}.py", f"templates/{stem}.md"
        if library.root and any((library.root / each).is_file() for each in files):
            own.add(name)
    return frozenset(own)


def in_use(course: Course) -> dict[str, set[str]]:
    """Return the problems of each assignment that has been built, or that the course wrote."""
    found = course.store.handed_out()
    for name, file in course.library.assignment_files.items():
        if file.parent == course.root / "assignments":
            with suppress(EtudeError):  # it is still being written
                found.setdefault(name, set()).update(course.assignment(name).problems)
    return found


def on_offer(course: Course, student: str, now: datetime) -> frozenset[str]:
    opened = course.policy(COURSE_WIDE)
    private = {id for id in own_problems(course.library) if not opened.value("practice", "", id)}
    held = {
        problem
        for name, problems in in_use(course).items()
        if not _has_solutions(course, name, student, now)
        for problem in problems
    }
    return frozenset(course.library.problem_files.keys() - private - held)


def _has_solutions(course: Course, name: str, student: str, now: datetime) -> bool:
    if not course.policy(name, student).value("solutions-released"):
        return False
    is_listed = name in course.library.assignment_files
    return not is_listed or access_to(course, name, student, now).is_released("solutions")


def at_desk(
    bench: Bench,
    student: str,
    offered: frozenset[str],
    work: Callable[..., Any],
    *args: Any,
    **kwargs: Any,
) -> Any:
    history = History(bench.course.store, student)
    return work(Desk(history, Catalogue(bench.workshop, offered), bench.workshop), *args, **kwargs)
