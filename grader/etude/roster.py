"""The class list: a typed one, or an export from Canvas, Moodle, Gradescope or another LMS."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from etude.errors import EtudeError, closest
from etude.tables import Table, read_table

IDS = (
    "id", "studentid", "sid", "idnumber", "studentnumber", "studentno", "orgdefinedid",
    "idnummer", "matrikelnummer", "númerodeid", "numérodidentification",
)  # fmt: skip
LOGINS = ("sisloginid", "username", "login")
EMAILS = (
    "email", "emailaddress", "mail", "studentemail",
    "emailadresse", "adressedecourriel", "direccióndecorreo",
)  # fmt: skip
NAMES = ("name", "fullname", "studentname", "student", "vollständigername", "nomcomplet")
FIRST_NAMES = ("firstname", "givenname", "vorname", "prénom", "nombre")
LAST_NAMES = ("lastname", "surname", "familyname", "nachname", "nomdefamille", "nom", "apellidos")
# With `file_name`, an id must be a safe name on every system.
SAFE_ID = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w(([\w.@+'-]|(?<=\w)/(?=\w)){0,78}\w)?",
    re.IGNORECASE,
)
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+")


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str
    # What an LMS calls the student: `sid`, `login`, `canvas`, `canvas_name` and `section`.
    aliases: dict[str, str] = field(default_factory=dict, hash=False)
    active: bool = True


NOBODY = Student("", "", "")  # for a handout or a page that belongs to no student


def file_name(id: str) -> str:
    """Return an id as the name of one file or folder, or as one part of a URL.

    No id has a `~`, so two ids never share a name.
    """
    return id.replace("/", "~")


def id_from_file_name(name: str) -> str:
    return name.replace("~", "/")


def has_identity(header: Sequence[str]) -> bool:
    return bool(set(header) & {*IDS, *LOGINS, *EMAILS})


def read_roster(path: Path) -> list[Student]:
    table = read_table(path, has_identity, "an `id` column. Start it with `id,name,email`")
    students: dict[str, tuple[int, Student]] = {}
    for number, row in table.rows:
        student = student_in(table, row)
        if student is None:
            continue
        if not student.id:
            raise EtudeError(
                f"{path}, row {number}: the id is empty. Fill it in, or delete the row."
            )
        if not SAFE_ID.fullmatch(student.id) or _ROUNDED_BY_A_SPREADSHEET.fullmatch(student.id):
            raise EtudeError(
                f"{path}, row {number}: {student.id!r} cannot be an id. Write it out in letters "
                "and digits, with `.`, `_`, `-`, `+`, `/` or `@` between them."
            )
        if earlier := students.get(student.id.casefold()):
            raise EtudeError(
                f"{path}: rows {earlier[0]} and {number} both have the id `{student.id}`. Keep one."
            )
        students[student.id.casefold()] = number, student
    if not students:
        raise EtudeError(f"{path} lists no students under its header.")
    return [student for _, student in students.values()]


def student_in(table: Table, row: Sequence[str]) -> Student | None:
    """Return the student of a row, or None for staff and for Canvas's other rows."""
    parts = table.cell(row, *FIRST_NAMES), table.cell(row, *LAST_NAMES)
    name = " ".join(parts).strip() if all(parts) else table.cell(row, *NAMES) or "".join(parts)
    email, login = table.cell(row, *EMAILS), table.cell(row, *LOGINS).removeprefix("#")
    id = table.cell(row, *IDS).removeprefix("#").removeprefix("'")
    aliases = {"login": login}
    if table.column("section") is not None and table.column("sisloginid", "sisuserid") is not None:
        is_test = name in ("Student, Test", "Test Student") or re.fullmatch("[0-9a-f]{40}", login)
        if not id or is_test:
            return None
        sortable = ", ".join(parts[::-1]) if all(parts) else name
        sid, section = table.cell(row, "sisuserid"), table.cell(row, "section")
        aliases |= {"canvas": id, "canvas_name": sortable, "sid": sid, "section": section}
        id, name = sid or login or id, " ".join(sortable.split(", ", 1)[::-1])
    elif table.cell(row, "role", "roles").casefold() in ("instructor", "ta", "reader", "teacher"):
        return None
    elif table.column("id") is None:  # an LMS may leave its own optional number out
        id = id or login or email
    return Student(id, name, email, {key: value for key, value in aliases.items() if value})


class RosterIndex:
    """Finds students by any id, name or address. A search returns the ids of all who match."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        self._index: dict[tuple[str, str], list[str]] = {}
        for each in self.students.values():
            keys = {"id": each.id, "email": each.email, "name": name_key(each.name), **each.aliases}
            keys |= {"number": each.id.lstrip("0"), "mailbox": each.email.partition("@")[0]}
            keys |= {"file": file_name(each.id)}
            # What people put for a slash when they name a file. Such a name may fit two ids.
            typed = [("typed", each.id.replace("/", gap)) for gap in ("_", "-", ".", " ", ":", "")]
            for kind, value in [*keys.items(), *(typed if "/" in each.id else ())]:
                self._index.setdefault((kind, value.casefold()), []).append(each.id)

    def find(self, value: str, *kinds: str) -> list[str]:
        """Try each kind of identifier in turn, and return the first matches that are found."""
        found = (self._index.get((kind, value.casefold())) for kind in kinds if value)
        return next(filter(None, found), [])

    def named(self, name: str) -> list[str]:
        return self.find(name_key(name), "name")

    def suggestion(self, typed: str) -> str:
        """Return a sentence that offers the ids which may be meant by what is no id."""
        kinds = "email", "login", "sid", "canvas", "mailbox", "typed"
        ids = (
            self.named(typed) or self.find(typed, *kinds) or self.find(typed.lstrip("0"), "number")
        )
        # A number that is nearly a student's is as likely to be somebody else's.
        if not ids and not re.search(r"\d\d", typed):
            known = {each.name for each in self.students.values()}
            id, name = closest(typed, self.students), closest(typed, known)
            ids = [id] if id else self.named(name) if name else []
        if not ids:
            return "`etude roster` lists the students and their ids."
        who = [self.students[id] for id in ids]
        names = "; ".join(f"{each.name} {each.email}".strip() or each.id for each in who)
        offered = " or ".join(f"`{id}`" for id in ids)
        return f"Did you mean {offered}? ({names})"

    def same_as(self, student: Student) -> str | None:
        """Return the id under which a student from another list is already known."""
        login, mailbox = student.aliases.get("login", ""), student.email.partition("@")[0]
        by_canvas_id = self.find(student.aliases.get("canvas", ""), "canvas")
        certain = by_canvas_id or self.find(student.id, "id", "sid")
        if len(certain) == 1:
            return certain[0]
        same_name = self.named(student.name)
        by_mailbox = self.find(mailbox, "login") + self.find(login, "mailbox")
        for found in (
            self.find(student.email, "email", "login", "id"),
            self.find(login, "login", "id", "email"),
            [id for id in by_mailbox if id in same_name],
            [id for id in same_name if not student_number(student) and len(same_name) == 1],
        ):
            fitting = [id for id in found if _may_be_same(student, self.students[id])]
            if len(fitting) == 1:
                return fitting[0]
        return None


def student_number(student: Student) -> str:
    """Return the student number without leading zeros, or "" if their id is a login or address."""
    not_numbers = (student.email, student.aliases.get("login"), student.aliases.get("canvas"))
    number = student.aliases.get("sid") or ("" if student.id in not_numbers else student.id)
    return number.lstrip("0")


def _may_be_same(one: Student, other: Student) -> bool:
    """Two numbers, or two email addresses, mean two people."""
    pairs = (student_number(one), student_number(other)), (one.email, other.email)
    return not any(a and b and a.casefold() != b.casefold() for a, b in pairs)


def name_key(name: str) -> str:
    """Reduce a name so that case, accents, punctuation and word order do not matter."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"[^\W_]+", "".join(letters).replace("'", "").casefold())))


def merged(
    known: Sequence[Student], listed: Sequence[Student], whole: bool | None
) -> list[Student]:
    """Return the roster after an import. An empty cell erases nothing, and nobody is deleted.

    If the list is the `whole` class, those who are not on it become inactive. By default it is
    taken to be that when it holds over half of the active students.
    """
    roster = RosterIndex(known)
    updated: dict[str, Student] = {}
    for student in listed:
        old = roster.students.get(roster.same_as(student) or "", student)
        if old.id in updated:
            raise EtudeError(f"`{student.id}` and another row are both the student `{old.id}`.")
        if old is student and (others := roster.find(student.email, "email")):
            raise EtudeError(
                f"`{student.id}` has the email address of `{others[0]}`, who is already on the "
                "roster. If they are one student, use that id."
            )
        number = {"sid": student.id} if student_number(student) and not student_number(old) else {}
        aliases = number | old.aliases | student.aliases
        updated[old.id] = Student(
            old.id, student.name or old.name, student.email or old.email, aliases
        )
    active = [student for student in known if student.active]
    if whole is None:
        whole = 2 * sum(student.id in updated for student in active) > len(active)
    unlisted = [
        replace(each, active=each.active and not whole) for each in known if each.id not in updated
    ]
    return [*updated.values(), *unlisted]
