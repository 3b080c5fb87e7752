"""Marks for a paper exam, from a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from etude.course import roster
from etude.course.policy import TOTAL, Policy, Ruling
from etude.course.roster import Directory, Student
from etude.course.tables import Table, plain_header, read_table
from etude.errors import EtudeError

IMPORTED = "Imported from"
TOTALS = ("total", "totalpoints", "totalscore", "points", "score", "mark", "marks", "grade", "sum")
NOT_MARKS = {
    *roster.IDS, *roster.LOGINS, *roster.EMAILS,
    *roster.NAMES, *roster.FIRST_NAMES, *roster.LAST_NAMES,
    "", "sisuserid", "section", "version", "seat", "room", "date", "status", "maxpoints",
    "comment", "comments", "notes",
}  # fmt: skip
QUESTION = re.compile(r"(q|question|p|problem|part|task|exercise|ex)?\d+[a-z]?\d*")


def read_marks(path: Path, directory: Directory, out_of: float, column: str | None) -> list[Ruling]:
    """Return what the file says of each student that it lists. One bad row refuses all of it."""
    table = read_table(path, roster.has_identity, "an `id` or `email` column")
    places = _mark_columns(table, column)
    questions = [k for k, name in enumerate(table.header) if QUESTION.fullmatch(plain_header(name))]
    rulings: list[Ruling] = []
    rows: dict[str, int] = {}
    for number, row in table.rows:
        listed = roster.student_in(table, row)
        if listed is None:
            continue
        # A sum over empty cells shows 0, which is not a mark.
        cells = [row[k].strip(" -–").casefold() for k in (*places, *questions)]
        excused = any(cell in ("ex", "excused") for cell in cells)
        blank = not any(cells[len(places) :]) and cells[0] in (("", "0") if questions else ("",))
        where, id = f"{path}, row {number}", _student(listed, directory)
        if id is None and blank:
            continue
        if id is None:
            raise EtudeError(
                f"{where}: `{listed.id or listed.name}` is not one student of the roster."
            )
        if (first := rows.setdefault(id, number)) != number:
            raise EtudeError(f"{path}: rows {first} and {number} are both `{id}`. Keep one.")
        points = (
            {}
            if blank or excused
            else {k: _points(row[k].strip(), where, table.header[k]) for k in places}
        )
        total = round(sum(points.values()), 6)
        if total > out_of:
            raise EtudeError(f"{where}: {total:g} is more than the {out_of:g} points possible.")
        parts = ", ".join(f"{table.header[k].strip()}: {each:g}" for k, each in points.items())
        comment = f"{IMPORTED} {path.name}. {parts}".strip()
        rulings.append(Ruling("override", total if points else None, id, TOTAL, comment))
        rulings.append(Ruling("excused", excused or None, id, comment=comment))
    return rulings


def changes(rulings: Sequence[Ruling], policy: Policy) -> list[Ruling]:
    """Keep what differs from the last import, so that importing again undoes no later ruling."""

    def last_imported(new: Ruling) -> object:
        own = reversed(policy.rulings.get(new.student, []))
        same = (old for old in own if (old.kind, old.subject) == (new.kind, new.subject))
        return next((old.value for old in same if old.comment.startswith(IMPORTED)), None)

    return [ruling for ruling in rulings if ruling.value != last_imported(ruling)]


def _student(listed: Student, directory: Directory) -> str | None:
    # A spreadsheet may have dropped an id's leading zeros.
    by_id = directory.find(directory.same_as(listed) or listed.id.lstrip("0"), "id", "number")
    found = {*by_id, *directory.find(listed.email, "email")}
    return found.pop() if len(found) == 1 else None


def _mark_columns(table: Table, column: str | None) -> Sequence[int]:
    names = list(map(plain_header, table.header))
    total = table.column(*([plain_header(column)] if column else TOTALS))
    if total is not None:
        return [total]
    places = [place for place, name in enumerate(names) if name not in NOT_MARKS]
    questions = all(QUESTION.fullmatch(names[place]) for place in places)
    if column or not places or (len(places) > 1 and not questions):
        raise EtudeError(
            f"{table.path}: which column holds the marks? Head it `points`, or head one for each "
            "question `Q1`, `Q2` and so on, or name it with --column."
        )
    return places


def _points(cell: str, where: str, header: str) -> float:
    if not re.fullmatch(r"\+?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", cell):
        raise EtudeError(
            f"{where}: `{cell}` under `{header.strip()}` is not a mark. Write a number, 0 or EX."
        )
    return float(cell.replace(",", "."))
