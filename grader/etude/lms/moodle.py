"""Moodle's offline grading worksheet: who each participant is, and filling in their grades."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from etude.course.roster import EMAILS, NAMES, Directory
from etude.course.sheet import Sheet
from etude.course.tables import Table, as_text, csv_bytes, plain_header, read_table
from etude.course.times import spelt_time
from etude.errors import EtudeError

# Moodle translates its headers.
IDENTIFIERS = ("identifier", "id", "identifiant", "identificador", "identificativo")
GRADES = ("grade", "bewertung", "note", "calificación", "valutazione", "nota", "cijfer")


@dataclass(frozen=True)
class Participant:
    name: str
    email: str
    group: str
    submitted_at: str | None

    def students(self, directory: Directory) -> list[str]:
        if by_email := directory.find(self.email, "email", "id", "login"):
            return by_email
        # A namesake with another address is somebody else.
        return [
            id
            for id in directory.named(self.name)
            if not (self.email and directory.students[id].email)
        ]


def read_worksheet(path: Path) -> Table:
    needs = "`Identifier`. Download the grading worksheet from the assignment's page in Moodle"
    return read_table(
        path, lambda header: len(header) > 2 and set(header) & set(IDENTIFIERS), needs
    )


def participants(worksheet: Table) -> dict[str, Participant]:
    return {
        re.sub(r"\D", "", worksheet.cell(row, *IDENTIFIERS)): _participant(worksheet, row)
        for _, row in worksheet.rows
    }


def _participant(worksheet: Table, row: Sequence[str]) -> Participant:
    addresses = (cell.strip() for cell in row if re.fullmatch(r"\s*\S+@\S+\s*", cell))
    email = worksheet.cell(row, *EMAILS) or next(addresses, "")
    moment = spelt_time(worksheet.cell(row, "lastmodifiedsubmission"))
    group = worksheet.cell(row, "group", "gruppe", "groupe", "grupo")
    return Participant(worksheet.cell(row, *NAMES), email, group, moment)


def filled_worksheet(sheet: Sheet, worksheet: Table, column: str | None) -> tuple[bytes, set[str]]:
    """Return the worksheet with only its grades changed, and the students whom it has a row for."""
    place = worksheet.column(*([plain_header(column)] if column else GRADES))
    if place is None or place + 1 == len(worksheet.header):
        raise EtudeError(
            f"{worksheet.path} has no column `{column or 'Grade'}`. Name it with --column."
        )
    directory = Directory(student for student, _ in sheet.rows)
    finals = {student.id: own.final for student, own in sheet.rows if student.active}
    found = [_participant(worksheet, row).students(directory) for _, row in worksheet.rows]
    rows, filled = [worksheet.header], set()
    for (number, row), ids in zip(worksheet.rows, found, strict=True):
        row = list(row)
        if len(ids) == 1 and found.count(ids) == 1 and (points := finals.get(ids[0])) is not None:
            most = row[place + 1].strip()  # "Maximum Grade" comes next, in every language
            if not re.fullmatch(r"\d+([.,]\d+)?", most):
                raise EtudeError(
                    f"{worksheet.path}, row {number}: `{most}` is not a maximum grade in points."
                )
            grade = f"{min(1, points / sheet.max_points) * float(most.replace(',', '.')):.2f}"
            row[place] = grade.replace(".", ",") if "," in most else grade
            filled.add(ids[0])
        rows.append(row)
    return csv_bytes(rows, worksheet.separator), filled


def gradebook_import(sheet: Sheet, column: str | None) -> tuple[bytes, set[str]]:
    """Return a file for the gradebook's own CSV import, which needs no worksheet."""
    rows = {
        student.id: [as_text(student.email), as_text(student.id), f"{own.final:.2f}"]
        for student, own in sheet.rows
        if student.active and own.final is not None
    }
    header = ["Email address", "ID number", as_text(column or sheet.title)]
    return csv_bytes([header, *rows.values()]), set(rows)
