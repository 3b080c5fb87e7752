"""A class's results as JSON and as a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from etude.course.results import Result
from etude.files import write_whole
from etude.grading.classes import Class


def as_json(group: Class, results: Sequence[Result], unmatched: Sequence[str]) -> dict[str, Any]:
    return {
        "assignment": group.setting.assignment.id,
        "max_points": group.max_points,
        "unmatched": list(unmatched),
        "students": [
            {
                "id": result.student,
                "status": result.status,
                "points": result.points,
                "flag": result.flag.cause if result.flag else None,
                "parts": [
                    {
                        "problem": part.problem,
                        "name": part.name,
                        "variable": part.variable,
                        "points": part.points,
                        "max_points": round(part.max_points, 6),
                        "verdict": part.mark.verdict,
                        "feedback": part.feedback,
                        "mistake": part.mark.mistake,
                        "slip": part.mark.slip,
                    }
                    for part in result.parts
                ],
            }
            for result in results
        ],
    }


def write_csv(group: Class, results: Sequence[Result]) -> Path:
    """Write grades.csv. A total appears only once it is final, so nobody is exported as 0."""
    variables = list(dict.fromkeys(part.variable for result in results for part in result.parts))
    file = io.StringIO()
    table = csv.writer(file)
    table.writerow(["id", "name", "email", "status", "points", "max_points", *variables])
    for result in results:
        student = group.students[result.student]
        parts = {part.variable: part.points for part in result.parts}
        total = result.points if result.status == "graded" else None
        numbers = [total, result.max_points or group.max_points, *map(parts.get, variables)]
        words = map(_as_text, (student.id, student.name, student.email, result.status))
        table.writerow([*words, *("" if each is None else f"{each:.10g}" for each in numbers)])
    path = group.folder / "grades.csv"
    write_whole(path, file.getvalue().encode())
    return path


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a name as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
