"""Reading a class list as people save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from etude.errors import EtudeError

LARGEST_ROSTER = 20_000_000
LOWEST_HEADER = 30
HEADERS = {
    "id": ("id", "studentid", "sid", "idnumber", "studentnumber", "username"),
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname"),
    "last": ("lastname", "surname", "familyname"),
    "email": ("email", "emailaddress", "mail"),
}
# An id names a folder, so it must be a safe name on every system.
SAFE_ID = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w.@+-]{0,78}\w)?", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str


def read_roster(path: Path) -> list[Student]:
    students: dict[str, tuple[int, Student]] = {}
    for line, cells in _records(path):
        name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
        student = Student(cells.get("id", ""), name, cells.get("email", ""))
        if not student.id:
            raise EtudeError(f"{path}, row {line}: the id is empty. Fill it in or delete the row.")
        if not SAFE_ID.fullmatch(student.id) or re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise EtudeError(
                f"{path}, row {line}: {student.id!r} cannot be an id. Write it out in letters and "
                "digits, with `.`, `_`, `-`, `+` or `@` between them."
            )
        if earlier := students.get(student.id.casefold()):
            raise EtudeError(
                f"{path}: rows {earlier[0]} and {line} both have the id `{student.id}`. Keep one."
            )
        students[student.id.casefold()] = line, student
    if not students:
        raise EtudeError(f"{path} lists no students under its header.")
    return [student for _, student in students.values()]


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row under the header, with its number. The header settles the separator."""
    text = _text(path)
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for _, header in zip(range(LOWEST_HEADER), rows, strict=False):
                columns = _columns(header)
                if "id" not in columns:
                    continue
                for row in rows:
                    cells = [" ".join(cell.split()) for cell in row]
                    if any(cells[len(header) :]):
                        raise EtudeError(
                            f"{path}, row {rows.line_num}: there are more cells than headers. "
                            f"Put quotes around a name that holds {separator!r}."
                        )
                    if any(cells) and _columns(row) != columns:
                        named = {key: cells[k] for key, k in columns.items() if k < len(cells)}
                        yield rows.line_num, named
                return
        except csv.Error as error:
            raise EtudeError(f"{path}, row {rows.line_num}: {error}. Check its quotes.") from error
    raise EtudeError(f"{path} has no `id` column. Start it with the header `id,name,email`.")


def _columns(header: list[str]) -> dict[str, int]:
    plain = [re.sub(r"[\s_.#*-]", "", cell).casefold() for cell in header]
    found = {key: [plain.index(n) for n in names if n in plain] for key, names in HEADERS.items()}
    return {key: places[0] for key, places in found.items() if places}


def _text(path: Path) -> str:
    if path.stat().st_size > LARGEST_ROSTER:
        raise EtudeError(f"{path} is over {LARGEST_ROSTER // 10**6} MB. Is it a class list?")
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise EtudeError(f"{path} is not a text file. Save it as CSV in UTF-8.")
    return str(match)
