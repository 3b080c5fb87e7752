"""At `hints`, nothing that a student sees depends on whether a withheld answer is right."""

import shutil

import numpy as np
import pytest

from etude.grading.results import PartResult
from etude.problem import Choice, Files, Number, Witness, earned, mark_variant, problem
from etude.render.feedback import part_feedback
from support import etude, feedback_text, grade, make_course, write


def build(parts, draw=None, seed=0):
    made = problem(draw)(parts)
    return made.build(made.draw_variant(np.random.default_rng(seed), Files())[0], Files())


def at_hints(variant, answers):
    results = (
        PartResult("", name, name, 1, mark, "")
        for name, mark in mark_variant(variant, answers).items()
    )
    return [part_feedback(None, variant, each, "hints") for each in results]


def fails(size):
    if size != 5:
        raise {7: ValueError, 9: KeyError}.get(float(size), ZeroDivisionError)
    return "big"


@pytest.mark.parametrize("earlier", ["??", 5, 6, 7, 9, None])
def test_a_choice_looks_the_same_whatever_becomes_of_the_part_that_it_follows(earlier):
    def parts():
        size = Number(5)
        verdict = Choice({"big": "Big", "small": "Small"}, fails, follows=size, shuffle=False)
        return {"size": size, "verdict": verdict}

    right, wrong = (at_hints(build(parts), {"size": earlier, "verdict": each}) for each in "ab")
    assert right == wrong and right[1].verdict == "recorded"


def test_what_follows_a_guessable_number_is_withheld_too():
    def parts():
        best = Number(3, guessable=True)
        double = Number(lambda k: 2 * k, follows=best)
        above = Witness(float, follows=double, check=lambda w, k: earned(w > k), example=str)
        return {"best": best, "double": double, "above": above, "other": Number(8)}

    right, wrong = (
        at_hints(build(parts), {"best": k, "double": 2 * k, "above": 2 * k + 1, "other": 8})
        for k in (3, 2)
    )
    assert right == wrong
    assert [each.verdict for each in right] == ["recorded"] * 3 + ["correct"]
    unread = at_hints(build(parts), {"best": "??"})
    assert [each.verdict for each in unread[:2]] == ["unreadable", "blank"]


def test_a_number_from_a_short_list_is_withheld_without_the_author_saying_so():
    def draw(rng):
        return {"ks": [1, 2, 3, 5], "errors": rng.random(4), "size": rng.integers(1, 8)}

    def parts(ks, errors, size):
        best = ks[errors.argmin()]
        return {"best": Number(best), "said": Number(best, guessable=False), "size": Number(size)}

    for seed in range(6):  # `size` is in the list in some of these, by chance
        withheld = [part.withheld for part in build(parts, draw, seed).parts.values()]
        assert withheld == [True, False, False]


ESSAY = """
from etude.grading.results import PartResult
from etude.problem import Manual, problem

@problem()
def essay():
    return {"why": Manual("Because.", rubric={"Names the zebra": 2})}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {
        "assignments/hw.toml": 'problems = ["choosing-k", "essay"]',
        "assignments/own/essay.py": ESSAY,
        "solutions/own/essay.py": "",
        "templates/own/essay.md": "{% block why %}Why is that?{% endblock %}",
    }
    course = make_course(tmp_path_factory.mktemp("withholding") / "course", files=files)
    etude(course, "build", "hw", "--format", "py")
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def test_the_rubric_is_for_staff_alone(course):
    write(course, {"in/ann/hw.py": 'essay_why = "So."'})
    grade(course, "hw", "in")
    [handout] = course.glob("handouts/**/hw.py")
    shown = etude(course, "show", "essay").out
    for text in (handout.read_text(), shown, feedback_text(course, "hw", "ann")):
        assert "Why is that?" in text and "zebra" not in text
    assert "zebra" in etude(course, "review", "hw").out


def test_the_page_does_not_show_which_attempt_is_best(course):
    etude(course, "policy", "hw", "--counts", "best")
    for k in (3, 9, 27, 81, 1):
        write(course, {"in/ann/hw.py": f"choosing_k_best = {k}"})
        points = grade(course, "hw", "in")["ann"]["points"]
        assert f"You wrote{k}Read as" in feedback_text(course, "hw", "ann")
    assert points == 2
