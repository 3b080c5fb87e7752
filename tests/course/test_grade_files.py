"""The files in grades/ follow the scores, however those change."""

import csv
import shutil

import pytest

from etude import Course
from etude.course.grade_files import to_update
from etude.gradebook.folder import require_course
from etude.web.server.state import Server
from support import etude, feedback_text, write
from term import SYLLABUS, make_term


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = make_term(tmp_path_factory.mktemp("term"))
    etude(root, "gradebook")
    return root


@pytest.fixture
def root(term, tmp_path):
    return shutil.copytree(term, tmp_path / "course")


def row(root, name, student):
    lines = (root / "grades" / name / "grades.csv").read_text().splitlines()
    return next(each for each in csv.DictReader(lines) if each["id"] == student)


def edit_course(root, old, new):
    write(root, {"course.toml": SYLLABUS.replace(old, new)})


def times(root):
    return {path: path.stat().st_mtime_ns for path in root.glob("grades/**/*.*")}


def test_the_next_command_follows_an_edit_of_the_late_days(root):
    assert row(root, "hw-a", "ann")["points"] == "5"
    before = times(root)
    edit_course(root, "late_days = 3", "late_days = 4")
    etude(root, "history", "hw-d")
    assert row(root, "hw-a", "ann")["points"] == "10"
    assert "10 of 10 points" in feedback_text(root, "hw-a", "ann")
    changed = {path for path, time in times(root).items() if time != before[path]}
    assert changed == {root / "grades/hw-a/grades.csv", root / "grades/hw-a/feedback/ann.html"}
    assert to_update(require_course(root)) == []


def test_files_follow_the_roster_and_changes_that_wrote_none(root):
    Course(root, updates_files=False).assignment("hw-b").override("bo", points=1, comment="Copied.")
    assert row(root, "hw-b", "bo")["points"] == "6"
    etude(root, "drop", "cy")
    assert row(root, "hw-b", "bo")["points"] == "1"
    assert "1 of 10 points" in feedback_text(root, "hw-b", "bo")
    assert "Inactive." in row(root, "hw-b", "cy")["notes"]


def test_withdrawn_work_leaves_no_page(root):
    etude(root, "withdraw", "hw-b", "bo")
    assert not (root / "grades/hw-b/feedback/bo.html").exists()
    etude(root, "withdraw", "hw-b", "bo", "--undo")
    assert "6 of 10 points" in feedback_text(root, "hw-b", "bo")


def test_files_that_cannot_be_updated_are_named_each_time(root, caplog):
    write(root, {"assignments/hw-a.toml": "problems = ["})
    edit_course(root, "late_days = 3", "late_days = 4")
    for _ in range(2):
        caplog.clear()
        Course(root).roster()
        assert "grades.csv may hold old scores" in caplog.text and "hw-a.toml" in caplog.text


@pytest.mark.slow
def test_a_server_updates_the_files(root):
    edit_course(root, "late_days = 3", "late_days = 4")
    server = Server(require_course(root))
    with server.running():
        server.update_grade_files()
    assert row(root, "hw-a", "ann")["points"] == "10"
    assert "10 of 10 points" in feedback_text(root, "hw-a", "ann")
