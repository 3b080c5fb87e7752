"""A course as the first format stored it opens, whole, in this version."""

import shutil
import sqlite3
from contextlib import closing

from support import ROOT, etude, grade, write

STORED = ROOT / "tests/stored/course-1"


def test_a_course_of_format_1_keeps_its_variants_work_and_marks(tmp_path):
    course = tmp_path / "course"
    etude(tmp_path, "init", course)
    shutil.copy(STORED / "course.toml", course)
    shutil.copy(STORED / "example.toml", course / "assignments")
    with closing(sqlite3.connect(course / ".etude/course.db")) as db:
        db.executescript((STORED / "course.sql").read_text())

    etude(course, "export", "example", "--to", "csv", "--out", "before.csv")
    assert "Ann,ann@example.edu,graded,10,10" in (course / "before.csv").read_text()
    again = grade(course, "example", None)
    assert [(each["points"], each["days_late"]) for each in again.values()] == [(10, 0), (6.3, 1)]
    write(course, {"handout.py": (STORED / "handout.txt").read_text()})
    assert "read as sum(x_i)/n" in etude(course, "check", "handout.py").out
