"""A class that hands in classmates' files, graded by pytest and by the command line."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support import etude, grade, make_course, verdicts, write

IDS = [f"{number:04d}" for number in range(1, 5)]
NAME = "midterm-review"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("class") / "course", IDS)
    etude(course, "build", NAME, "--solved", "--out", "solved")
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def run_pytest(course, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=course, capture_output=True, text=True)


def test_a_classmates_answers_lose_what_depends_on_the_data_and_pytest_agrees(course):
    for id, other in zip(IDS, IDS[1:] + IDS[:1], strict=True):
        shutil.copytree(course / "solved" / other, course / "tests_in" / id)
    trap = f"open({str(course / 'sprung')!r}, 'w')\n"
    for folder in (course / "tests_in", course / "tests_in" / IDS[0]):
        write(folder, dict.fromkeys(["conftest.py", "test_trap.py", "numpy.py"], trap))
        write(folder, {"pytest.ini": "[pytest]\naddopts = -p test_trap\n"})
    before = (course / ".etude/course.db").read_bytes()
    run = run_pytest(course, "--grade", f"{NAME}=tests_in", "--junitxml", "report.xml")
    assert run.returncode == 1 and "0004" in run.stdout.partition("scores on")[2]
    assert (course / ".etude/course.db").read_bytes() == before

    students = grade(course, NAME, "tests_in")
    assert not (course / "sprung").exists()
    for student in students.values():
        assert student["status"] == "review" and "handout of" in student["flag"]
        assert (
            verdicts(student)["poisson_mle_estimator"] == verdicts(student)["map_rate"] == "correct"
        )
    for variable in ("poisson_mle_estimate", "gamma_poisson_map_estimate"):
        assert sum(s["parts"][variable]["points"] for s in students.values()) <= 1
    assert not any(s["parts"]["hessian_convexity_hessian"]["points"] for s in students.values())

    from_pytest = {}
    for case in ElementTree.parse(course / "report.xml").iter("testcase"):
        facts = {each.get("name"): each.get("value") for each in case.iter("property")}
        from_pytest[facts["student"], case.get("name")] = facts["verdict"], facts["points"]
        assert (case.find("failure") is None) == (
            facts["verdict"] in ("correct", "review", "unreadable")
        )
    assert from_pytest == {
        (id, variable): (part["verdict"], str(part["points"]))
        for id, student in students.items()
        for variable, part in student["parts"].items()
    }


@pytest.mark.slow
def test_pytest_selects_with_k_and_explains_bad_arguments(built):
    run = run_pytest(built, "--grade", f"{NAME}=solved", "-k", "0003 and poisson-mle")
    assert run.returncode == 0 and "6 passed" in run.stdout
    run = run_pytest(built, "--grade", "midterm-reveiw=solved")
    assert run.returncode == 4 and "Did you mean `midterm-review`?" in run.stderr
