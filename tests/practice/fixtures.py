"""A student with an empty history, for the tests of practice and of its pages."""

import secrets

import pytest

from etude.assignment.bank import ProblemBank
from etude.web.local import local_student
from practice.studying import Clock, another_student
from support import documented_files, write

EXTRA = {
    "assignments/mine/broken.py": "raise RuntimeError('half written')",
    "assignments/mine/undrawable.py": (
        "from etude.problem import problem\n\n"
        "@problem(lambda rng: 1 / 0, skills=['mle'])\ndef undrawable():\n    return {}\n"
    ),
    "assignments/short.toml": 'problems = ["rayleigh-mle"]',
    "assignments/quiz.toml": 'title = "Quiz"\nproblems = ["poisson-mle", {name = "squares", points = 14}]',
}


@pytest.fixture(scope="module")
def shared_student(tmp_path_factory):
    """The built-in problems, the manual's, which have every kind of part, and two broken ones."""
    course = tmp_path_factory.mktemp("course")
    write(course, documented_files("writing-problems.md") | EXTRA)
    with local_student(tmp_path_factory.mktemp("data"), ProblemBank(course)) as student:
        yield student


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def student(shared_student, clock):
    return another_student(shared_student, secrets.token_hex(4), clock)
