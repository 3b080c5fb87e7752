"""Code that a person reads has its helpers under their own names, and does the same."""

import numpy as np

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.problem import code_text
from etude.problem.helper_names import with_plain_names
from etude.render.handout import solved_answers
from etude.render.texts import Texts


def multiplier(factor):
    def scale(x):
        return factor * x

    return scale


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def max(x):
    return x + 100


def caller(helper):
    def call(x):
        return helper(x)

    return call


def run(functions, taken=()):
    """Return the one file that holds these functions, and what each gives for 1."""
    sources = [code_text.standalone(code, name) for name, code in functions.items()]
    text, names = "\n".join(with_plain_names(sources, list(functions), taken)), {"np": np}
    exec(text, names)
    return text, [names[name](1) for name in functions]


def test_different_helpers_of_one_name_stay_apart():
    text, values = run({"f": caller(multiplier(2)), "g": caller(multiplier(3))})
    assert values == [2, 3]
    assert "def scale(x)" in text and "def scale_2(x)" in text and "_f_" not in text


def test_the_same_helper_keeps_its_name_in_every_function():
    text, values = run({"f": caller(sigmoid), "g": caller(sigmoid)})
    assert text.count("return sigmoid(x)") == 2 and values == [sigmoid(1)] * 2


def test_a_helper_takes_no_name_of_an_argument_a_builtin_or_the_handouts_data():
    helper = multiplier(5)

    def shadowing(scale):
        return helper(scale)

    text, values = run({"f": shadowing, "g": caller(max), "h": caller(sigmoid)}, ["sigmoid"])
    assert values == [5, 101, sigmoid(1)]
    assert all(f"def {name}_2(" in text for name in ("scale", "max", "sigmoid"))


def test_a_solution_has_plain_names_on_the_page_on_paper_and_in_a_solved_handout():
    assigned = preview(bank := ProblemBank(), "kernel-ridge", 0)
    variant = assigned.variants[0]
    part = variant.parts["code"]
    shown = Texts(bank, variant).solution("code"), part.key_on_page(""), part.key_on_paper(part.key)
    for text in (*shown, solved_answers(assigned)[variant.variable("code")]):
        assert "def kernel(" in text and "_kernel_ridge_predict_" not in text
