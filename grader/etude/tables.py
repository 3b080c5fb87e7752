"""Reading a spreadsheet as people save it: any separator, a title above, empty rows."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from etude.errors import EtudeError

LARGEST_TABLE = 20_000_000
MOST_ROWS = 200_000
LAST_HEADER_ROW = 30
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
NumberedRows = Iterator[tuple[int, list[str]]]


class _Uncomputed(str):
    """A formula that was saved without its value, as programs other than spreadsheets do."""


@dataclass(frozen=True)
class Table:
    """Cells as they were saved. Each row has its number, and is as long as the header."""

    path: Path
    header: list[str]
    rows: list[tuple[int, list[str]]]
    separator: str

    def column(self, *names: str) -> int | None:
        """Return the index of the first of these columns that exists. See `plain_header`."""
        header = list(map(plain_header, self.header))
        return next((header.index(name) for name in names if name in header), None)

    def cell(self, row: Sequence[str], *names: str) -> str:
        place = self.column(*names)
        if place is None:
            return ""
        if isinstance(row[place], _Uncomputed):
            raise EtudeError(
                f"{self.path}: the formula `{row[place]}` has no saved value. Open the file in a "
                "spreadsheet, and save it again."
            )
        return " ".join(_UNPRINTABLE.sub("", row[place]).split())


def plain_header(cell: str) -> str:
    """Return a header as it is compared: `Student ID` becomes `studentid`."""
    return re.sub(r"[\W_]", "", cell).casefold()


def read_table(path: Path, is_header: Callable[[list[str]], object], needs: str) -> Table:
    """Read the rows below the first that `is_header` accepts, trying each separator.

    `needs` completes the error "... has no header with".
    """
    if path.stat().st_size > LARGEST_TABLE:
        raise EtudeError(f"{path} is over {LARGEST_TABLE // 10**6} MB. Is it the right file?")
    tables = []
    for separator, rows in _candidates(path):
        for _, header in islice(rows, LAST_HEADER_ROW):
            if is_header(list(map(plain_header, header))):
                body = list(_body(path, header, rows))
                tables.append(Table(path, header, body, separator or ","))
                break
        if tables and separator:
            break
    if not tables:
        raise EtudeError(f"{path} has no header with {needs}.")
    if any(table.header != tables[0].header for table in tables):
        raise EtudeError(f"{path} has several sheets of students, with other headers. Keep one.")
    return replace(tables[0], rows=[row for table in tables for row in table.rows])


def _body(path: Path, header: list[str], rows: NumberedRows) -> NumberedRows:
    for number, row in rows:
        if number > MOST_ROWS:
            raise EtudeError(f"{path} has over {MOST_ROWS:,} rows. Is it the right file?")
        if any(cell.strip() for cell in row[len(header) :]):
            raise EtudeError(
                f"{path}, row {number}: there are more cells than headers. Put quotes around a "
                "cell that holds the separator."
            )
        if any(map(str.strip, row)) and row != header:
            yield number, [*row, *[""] * len(header)][: len(header)]


def _candidates(path: Path) -> Iterator[tuple[str, NumberedRows]]:
    """Yield the rows under each possible separator; or, with none, each sheet of a workbook."""
    if zipfile.is_zipfile(path):
        yield from (("", iter(rows)) for rows in _sheets(path))
        return
    from charset_normalizer import from_bytes  # slow to import

    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise EtudeError(f"{path} is not a text file. Save it as CSV in UTF-8, or as .xlsx.")
    text = str(match)
    # The commonest first, since a whole line could pass for a header of one column.
    for separator in sorted(",;\t|", key=lambda each: -text.count(each, 0, 5000)):
        yield separator, _lines(path, text, separator)


def _lines(path: Path, text: str, separator: str) -> NumberedRows:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in rows:
            if any("\n" in cell for cell in row) and not _is_closed(text, separator):
                raise csv.Error("a quoted cell runs on over other rows")
            yield rows.line_num, row
    except csv.Error as error:
        raise EtudeError(f"{path}, row {rows.line_num}: {error}. Check its quotes.") from error


@lru_cache(maxsize=1)
def _is_closed(text: str, separator: str) -> bool:
    """Say whether every quote ends where a cell does. An open one would take in the rows below."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        return bool(list(rows))
    except csv.Error:
        return False


def _sheets(path: Path) -> list[list[tuple[int, list[str]]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(info.file_size for info in archive.infolist()) > 10 * LARGEST_TABLE:
                raise ValueError("it unpacks to too much")
        # openpyxl reads either saved values or formulas, and it takes both to explain a gap.
        sheets = zip(_cells(path, data_only=True), _cells(path, data_only=False), strict=True)
        return [list(enumerate(map(_row_texts, *sheet), 1)) for sheet in sheets]
    except (ValueError, KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise EtudeError(f"{path} is not an .xlsx workbook ({error}). Save it as CSV.") from error


def _cells(path: Path, data_only: bool) -> Iterator[Iterator[Any]]:
    """Yield each sheet's rows of cells."""
    import openpyxl  # slow to import

    file = io.BytesIO(path.read_bytes())
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=data_only).worksheets:
        sheet.reset_dimensions()  # its stated size may be stale
        yield islice(sheet.iter_rows(), MOST_ROWS + 1)


def _row_texts(cells: Sequence[Any], formulas: Sequence[Any]) -> list[str]:
    texts = list(map(_cell_text, cells[:500], formulas))
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _cell_text(cell: Any, formula: Any) -> str:
    if (value := cell.value) is None:
        text = getattr(formula.value, "text", formula.value)  # an array formula is an object
        return _Uncomputed(text) if (cell.data_type, formula.data_type) == ("n", "f") else ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in cell.number_format:
        # In quotes or after a backslash, the sign is only a label, and does not scale the value.
        scale = 100 if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format) else 1
        return f"{value * scale:.12g}%"
    # A format such as 0000000 is how a spreadsheet keeps the leading zeros of an id.
    width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
    return str(int(value)).zfill(width) if value == int(value) else f"{value:.12g}"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a name as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def csv_bytes(rows: Sequence[Sequence[object]], separator: str = ",") -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue().encode()
