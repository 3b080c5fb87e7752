"""The class list, and sign-in links for students and staff."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from etude.errors import EtudeError
from etude.files import AnyPath
from etude.gradebook import links as stored_links
from etude.gradebook.folder import CourseFolder
from etude.roster import Student, merged, read_roster


@dataclass(frozen=True)
class Link:
    id: str
    link: str
    name: str = ""  # only students have a name and an email address
    email: str = ""


def roster(
    course: CourseFolder, file: AnyPath | None = None, *, whole: bool | None = None
) -> list[Student]:
    """Import a class list, if one is given. Return all students, the inactive ones included.

    `whole` says whether those not in the file have dropped; by default yes, if it lists most.
    """
    if file is not None:
        course.store.save_students(merged(course.store.students(), read_roster(Path(file)), whole))
    return course.store.students()


def drop(course: CourseFolder, students: Sequence[str], *, undo: bool = False) -> None:
    """Make students inactive. Their records stay."""
    named = course.students(students) if students else []
    course.store.save_students(replace(student, active=undo) for student in named)


def links(
    course: CourseFolder, people: Sequence[str] = (), *, staff: bool = False, revoke: bool = False
) -> list[Link]:
    """Return the sign-in links of these people, or of all. With `staff`, any name gets one.

    `revoke` ends their links first. A student then gets a new one, and a member of staff does not.
    """
    people = [people] if isinstance(people, str) else people
    if revoke and not people:
        raise EtudeError("Name those whose links should end.")
    if staff and not all(name.strip() and name.isprintable() for name in people):
        raise EtudeError("Give each member of staff a name of printable characters.")
    if staff:
        named = [Student(name, "", "") for name in people or stored_links.staff(course.store)]
    else:
        named = course.students(people)
    if revoke:
        stored_links.revoke(course.store, [each.id for each in named], staff)
        named = [] if staff else named
    made = stored_links.links_for(course, [each.id for each in named], staff)
    return [Link(each.id, made[each.id], each.name, each.email) for each in named]
