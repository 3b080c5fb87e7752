"""The examples of docs/deriving.md."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

from bank_support import marks
from etude.problem import Files
from support import etude, make_course

PAGE = Path(__file__).parents[2] / "docs/deriving.md"
SOURCE = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
RIGHT = "inv(X^T diag(r) X) X^T diag(r) y"


def test_the_examples_give_what_is_shown():
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted > 30 and not result.failed


@pytest.fixture(scope="module")
def variant():
    names = {"__name__": "weighted_fit"}
    exec(SOURCE, names)
    problem, files = names["weighted_fit"], Files({})
    return problem.build(problem.draw_variant(np.random.default_rng(0), files)[0], files)


def credits(variant, **answers):
    marked = marks(variant, **answers)
    return [marked[name].credit for name in answers]


def fitted(variant, power):
    X, r = np.array([[1, 0], [1, 1], [1, 3]]), np.array([1.0, 2, 4]) ** (power / 2)
    return np.linalg.lstsq(X * r[:, None], variant.params["targets"] * r)[0].round(2).tolist()


def test_sums_over_rows_are_right_for_a_key_in_matrices(variant):
    slope = "sum(r_i (w^T x_i - y_i) x_i)"
    best = "inv(sum(r_i x_i x_i^T)) sum(r_i y_i x_i)"
    assert credits(variant, slope=slope, best=best, fit=fitted(variant, 1)) == [1, 1, 1]


@pytest.mark.parametrize("slope", ["sum(r_i^2 (w^T x_i - y_i) x_i)", "X^T diag(r)^2 (X w - y)"])
def test_a_wrong_gradient_is_followed_through(variant, slope):
    best = "inv(X^T diag(r) diag(r) X) X^T diag(r) diag(r) y"
    assert credits(variant, slope=slope, best=best, fit=fitted(variant, 2)) == [0, 0.5, 0.5]
    assert credits(variant, slope=slope, best=f"2 {RIGHT}") == [0, 0]


def test_what_cannot_be_followed_goes_to_a_person(variant):
    assert credits(variant, slope="X^T diag(r) (exp(X w) - y)", best=f"2 {RIGHT}") == [0, None]


def test_a_derivation_in_matrices(variant):
    lines = ["X^T diag(r) (X w - y) = 0", "sum(r_i x_i x_i^T) w = sum(r_i y_i x_i)", f"w = {RIGHT}"]
    assert credits(variant, working=lines) == [1]
    wrong = marks(variant, working=[*lines[:2], "w = inv(X^T X) X^T y"])["working"]
    assert 0 < wrong.credit < 1 and "Line 3" in wrong.hint


@pytest.mark.slow
def test_the_problem_passes_its_audit(tmp_path):
    course = make_course(tmp_path / "course")
    blocks = ("statement", "slope", "best", "fit", "working", "mistake_unweighted")
    text = "".join(f"{{% block {name} %}}{{{{ targets }}}}{{% endblock %}}" for name in blocks)
    for name, content in (
        ("assignments/mine/weighted_fit.py", SOURCE),
        ("templates/mine/weighted_fit.md", text),
    ):
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(content)
    assert "FAULT" not in etude(course, "audit", "weighted-fit", "--seeds", 1).out
