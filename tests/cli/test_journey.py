"""A class, from the roster to the marks, on the command line."""

import csv
import shutil

import pytest

from support import etude, grade, make_course, verdicts

IDS = [f"{number:04d}" for number in range(1, 9)]
NAME = "midterm-review"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("class") / "course", IDS)
    etude(course, "build", NAME, "--format", "py", "--out", "blank")
    etude(course, "build", NAME, "--solved", "--out", "solved")
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def test_solved_handouts_earn_full_marks_and_untouched_ones_none(course):
    for folder, points, verdict in (("solved", 36, "correct"), ("blank", 0, "blank")):
        students = grade(course, NAME, folder)
        assert {(s["status"], s["points"]) for s in students.values()} == {("graded", points)}
        assert {each for s in students.values() for each in verdicts(s).values()} == {verdict}
    with (course / "grades" / NAME / "grades.csv").open() as file:
        assert [(row["id"], row["points"]) for row in csv.DictReader(file)] == [
            (id, "0") for id in IDS
        ]


def test_every_student_has_other_numbers(built):
    shown = [
        etude(built, "show", NAME, "--student", id, "--json").json["problems"] for id in IDS[:8]
    ]
    assert len({str(problems[0]["params"]) for problems in shown}) == 8
    assert "answer" not in shown[0][0]["parts"][0]


@pytest.mark.slow
def test_the_demo_grades_a_simulated_class(tmp_path):
    run = etude(tmp_path, "demo", "demo")
    assert "simulated" in run.out and "6 graded, 3 in review, 1 missing" in run.out
    with (tmp_path / "demo/grades" / NAME / "grades.csv").open() as file:
        points = {row["id"]: row["points"] for row in csv.DictReader(file)}
    expected = {"ada": "36", "ben": "34", "eli": "33", "fay": "", "ivo": "0", "jun": ""}
    assert {id: points[id] for id in expected} == expected
    # The sandbox refused her the secret, and a person sees that she asked for it.
    assert "PermissionError" in etude(tmp_path / "demo", "review", NAME, "fay").out
    assert "not empty" in etude(tmp_path, "demo", "demo", ok=False).err
