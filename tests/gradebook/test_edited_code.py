"""Marks that were given before a problem was edited are not passed on without a word."""

import subprocess
import sys

import pytest
from msgspec import structs

from etude import Course
from etude.assignment.bank import ProblemBank
from etude.assignment.digests import code_digests, edited_problems
from etude.gradebook.folder import require_course
from support import etude, feedback_text, grade, make_course, write

PROBLEM = """
from etude.problem import Number, problem

from ...solutions.own import own as ref

@problem(lambda rng: {"a": rng.integers(2, 10**6)}, given=["a"])
def own(a):
    return {"twice": Number(ref.FACTOR * a, points=10)}
"""
FILES = {
    "assignments/own/own.py": PROBLEM,
    "solutions/own/own.py": "FACTOR = 2",
    "templates/own/own.md": "{% block twice %}{{ a }}{% endblock %}",
    "assignments/hw.toml": 'problems = ["own"]',
    "in/ann/hw.py": "own_twice = 2 * own_a",
    "in/bob/hw.py": "own_twice = 2 * own_a",
}
WARNING = "The code of `own` has changed since it marked the work of 2 students. `etude grade hw`"
ON_THE_PAGE = "the worked solution may not agree with the mark"
COMMANDS = [
    "export hw --to csv",
    "export --course --to csv",
    "release hw grades",
    "review hw",
    "gradebook",
    "policy hw --feedback solutions",
]


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path / "course", ("ann", "bob"), FILES)
    etude(root, "build", "hw", "--format", "py")
    assert grade(root, "hw", "in")["ann"]["points"] == 10
    return root


def warned(course):
    return [each for each in COMMANDS if WARNING in etude(course, *each.split()).err]


def test_an_edited_solution_is_named_until_the_work_is_graded_again(course):
    assert warned(course) == [] and ON_THE_PAGE not in feedback_text(course, "hw", "ann")
    write(course, {"solutions/own/own.py": "FACTOR = 3"})
    assert warned(course) == COMMANDS and ON_THE_PAGE in feedback_text(course, "hw", "ann")
    assert "the work of 1 student." in etude(course, "grade", "hw", "in/ann").err
    assert grade(course, "hw", None)["bob"]["points"] == 0
    assert ON_THE_PAGE not in feedback_text(course, "hw", "bob") and warned(course) == []


def test_a_regrade_that_confirms_the_marks_ends_the_warning_and_adds_no_history(course):
    history = etude(course, "history", "hw", "ann").out
    write(course, {"solutions/own/own.py": "FACTOR = 1 + 1"})
    assert Course(course).assignment("hw").edits_since_marking()
    etude(course, "grade", "hw")
    assert etude(course, "history", "hw", "ann").out == history and warned(course) == []


def test_a_decision_does_not_hide_the_edit(course):
    write(course, {"solutions/own/own.py": "FACTOR = 3"})
    etude(course, "decide", "hw", "ann", "own_twice", "--points", 5)
    assert warned(course) == COMMANDS


def test_wording_other_problems_and_marks_without_a_digest_give_no_warning(course):
    wording = "{% block twice %}Double {{ a }}.{% endblock %}"
    write(course, {"templates/own/own.md": wording, "solutions/own/other.py": "X = 1"})
    assert warned(course) == []
    gradebook = require_course(course).gradebook("hw")
    gradebook.record({id: structs.replace(r, code={}) for id, r in gradebook.results().items()})
    write(course, {"solutions/own/own.py": "FACTOR = 3"})
    assert warned(course) == []


def test_the_warning_imports_no_problem(course):
    write(course, {"solutions/own/own.py": "FACTOR = 3"})
    code = "import sys, etude; print(etude.Course().gradebook().warnings, *sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=course, capture_output=True, text=True)
    assert WARNING in done.stdout
    assert {"sympy", "numpy"}.isdisjoint(done.stdout.split())


def test_the_tests_of_imported_homework_are_its_code(tmp_path):
    source = 'SOURCE = Source(\n    "old/hw",\n)'
    write(tmp_path, {"assignments/hw.py": source, "solutions/old/hw/hw.ipynb": "{}"})
    earlier = code_digests(ProblemBank(tmp_path), ["hw", "gone"])
    assert edited_problems(ProblemBank(tmp_path), earlier) == []
    write(tmp_path, {"solutions/old/hw/hw.ipynb": "{ }"})
    assert edited_problems(ProblemBank(tmp_path), earlier) == ["hw"]
