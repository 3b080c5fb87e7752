"""Marks for a paper exam, from a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from etude.course import roster
from etude.course.policy import TOTAL, Ruling
from etude.course.roster import Directory
from etude.course.tables import Table, plain_header, read_table
from etude.errors import EtudeError

TOTALS = ("total", "totalpoints", "totalscore", "points", "score", "mark", "marks", "grade", "sum")
NOT_MARKS = {
    *roster.IDS, *roster.LOGINS, *roster.EMAILS,
    *roster.NAMES, *roster.FIRST_NAMES, *roster.LAST_NAMES,
    "", "sisuserid", "section", "version", "seat", "room", "date", "status", "maxpoints",
    "comment", "comments", "notes",
}  # fmt: skip
QUESTION = re.compile(r"(q|question|p|problem|part|task|exercise|ex)?\d+[a-z]?\d*")


def read_marks(path: Path, directory: Directory, out_of: float, column: str | None) -> list[Ruling]:
    """Return a ruling for each student with a mark. One bad row refuses the whole file."""
    table = read_table(path, roster.has_identity, "an `id` or `email` column")
    places = _mark_columns(table, column)
    rulings: list[Ruling] = []
    rows: dict[str, int] = {}
    for number, row in table.rows:
        listed = roster.student_in(table, row)
        cells = [row[place].strip() for place in places]
        if listed is None or not any(cell.strip("-–") for cell in cells):
            continue  # no mark is not a mark of 0
        where = f"{path}, row {number}"
        # A spreadsheet may have dropped an id's leading zeros.
        ids = directory.find(directory.same_as(listed) or listed.id.lstrip("0"), "id", "number")
        ids = ids or ([] if listed.id else directory.find(listed.email, "email"))
        if len(ids) != 1:
            raise EtudeError(
                f"{where}: `{listed.id or listed.name}` is not one student of the roster."
            )
        if (first := rows.setdefault(ids[0], number)) != number:
            raise EtudeError(f"{path}: rows {first} and {number} are both `{ids[0]}`. Keep one.")
        if any(cell.casefold() in ("ex", "excused") for cell in cells):
            rulings.append(Ruling("excused", True, ids[0], comment=f"From {path.name}."))
            continue
        points = [
            _points(cell, where, table.header[k]) for cell, k in zip(cells, places, strict=True)
        ]
        if sum(points) > out_of + 1e-9:
            raise EtudeError(
                f"{where}: {sum(points):g} is more than the {out_of:g} points possible."
            )
        parts = ", ".join(
            f"{table.header[k].strip()}: {each:g}" for k, each in zip(places, points, strict=True)
        )
        rulings.append(
            Ruling("override", round(sum(points), 6), ids[0], TOTAL, f"From {path.name} ({parts}).")
        )
    return rulings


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
