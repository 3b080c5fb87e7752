"""Code that staff have corrected, which is marked in place of what the student wrote."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

from etude.submissions.cells import BadFile, Cell
from etude.submissions.intake import Submission
from etude.submissions.parsed import ParsedSubmission, open_work
from etude.submissions.source import StudentSource


def open_corrected(
    submission: Submission, expected: Collection[str], whole: str | None, parts: Iterable[str]
) -> ParsedSubmission:
    """`whole` replaces all code, as a JSON list of cells. Each of `parts` is run after it."""
    added = [Cell("the correction by staff", True, code) for code in parts]
    try:
        work = open_work(submission, expected)
    except BadFile:
        if whole is None and not added:
            raise
        work = ParsedSubmission(StudentSource([], expected))
    cells = list(work.source.cells)
    if whole is not None:
        cells = [cell for cell in cells if not cell.is_code]
        cells += [
            Cell(f"corrected cell {number}", True, code)
            for number, code in enumerate(json.loads(whole), 1)
        ]
    if whole is None and not added:
        return work
    return replace(work, source=StudentSource([*cells, *added], expected))
