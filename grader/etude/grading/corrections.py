"""Code that staff have corrected, which is marked in place of what the student wrote."""

import json
from collections.abc import Collection
from dataclasses import replace

from etude.submissions.cells import Cell
from etude.submissions.intake import Submission
from etude.submissions.parsed import ParsedSubmission, open_work
from etude.submissions.source import StudentSource


def open_corrected(
    submission: Submission, expected: Collection[str], whole: str | None, parts: Collection[str]
) -> ParsedSubmission:
    """`whole` replaces all code, as a JSON list of cells. Each of `parts` is run after it."""
    corrected = json.loads(whole or "[]")
    work = open_work(submission, expected, like="\n".join(corrected))
    cells = [cell for cell in work.source.cells if not (corrected and cell.is_code)]
    cells += [Cell(f"corrected cell {n}", True, code) for n, code in enumerate(corrected, 1)]
    cells += [Cell("the correction by staff", True, code) for code in parts]
    if not corrected and not parts:
        return work
    source = StudentSource(cells, expected)
    assigned_by_staff = source.names - work.source.names
    typed = {name: text for name, text in work.typed.items() if name not in assigned_by_staff}
    return replace(work, source=source, typed=typed)
