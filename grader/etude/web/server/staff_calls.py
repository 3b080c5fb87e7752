"""How staff pages call `etude.Course`: in a worker, in the name of whoever is signed in.

A call may draw variants or run an author's code, which must not hold up the other pages.
"""

from operator import methodcaller
from tempfile import TemporaryDirectory
from typing import Any, cast

from etude.course.api import Course, CourseAssignment
from etude.course.exports import Target
from etude.gradebook.folder import CourseFolder
from etude.web.server.context import person, server


def homework(name: str) -> CourseAssignment:
    """Return a stand-in for the assignment, whose methods run in a worker."""
    return cast(CourseAssignment, _InWorker(name))


def exported(name: str, to: Target) -> bytes:
    return server().ask(_export, name, to)


class _InWorker:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, method: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            wanted = methodcaller(method, *args, **kwargs)
            return server().ask(_call, person().id, self._name, wanted)

        return call


def _call(folder: CourseFolder, author: str, name: str, call: methodcaller) -> Any:
    return call(CourseAssignment(Course(folder.root, author=author, updates_files=False), name))


def _export(folder: CourseFolder, name: str, to: Target) -> bytes:
    with TemporaryDirectory() as scratch:
        return CourseAssignment(Course(folder.root), name).export(to, scratch).read_bytes()
