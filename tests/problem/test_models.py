"""Problems that draw their model: drawing, storing, the audit and the class report."""

import re
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from etude.derive import real, sample, total
from etude.problem import (
    DrawnValues,
    Files,
    Formula,
    Implementation,
    Models,
    Number,
    problem,
    require,
)
from etude.sandbox import pack
from support import etude, grade, make_course, write

POWERS = {"square": 2, "cube": 3}


def powers(models, draw=lambda rng: {"a": int(rng.integers(2, 100))}):
    return problem(draw, models=models)(lambda model, a: {"value": Number(a**model.power)})


def drawn(problem, count):
    values = (
        problem.draw_variant(np.random.default_rng(seed), Files())[0] for seed in range(count)
    )
    return [problem.build(each, Files()) for each in values]


def test_a_model_whose_numbers_are_often_rejected_is_no_rarer():
    def draw(rng, power):
        require(power == "square" or rng.random() < 0.1)
        return {"a": 200}

    counts = Counter(
        each.params["power"] for each in drawn(powers(Models(power=POWERS), draw), 200)
    )
    assert 80 <= counts["cube"] <= 120


def test_each_model_is_made_once():
    made = []

    class Model:
        def __init__(self, family, power):
            made.append((family, power))
            self.power = power

    families = {"even": (2, 4), "odd": (3,)}
    drawn(powers(Models(Model, family=families, power=lambda family: family)), 40)
    assert sorted(made) == [((2, 4), 2), ((2, 4), 4), ((3,), 3)]


def test_a_variant_from_before_a_choice_was_added_has_its_first_option():
    variant = powers(Models(power=POWERS)).build(DrawnValues(pack({"a": 50}), {}), Files())
    assert (variant.params["power"], variant.parts["value"].key) == ("square", 2500)


def test_an_option_that_is_gone_is_named():
    with pytest.raises(ValueError, match="'fifth' was drawn for `power`"):
        stored = DrawnValues(pack({"a": 5, "power": "fifth"}), {})
        powers(Models(power=POWERS)).build(stored, Files())


def test_a_model_that_is_always_rejected_is_named():
    with pytest.raises(ValueError, match="for power cube were rejected"):
        drawn(powers(Models(power={"cube": 3}), lambda rng: require(False)), 1)


@pytest.mark.parametrize("options", ["square", {"a", "b"}, [], [0.5, 1.5], [np.exp]])
def test_options_need_names_and_an_order(options):
    with pytest.raises(ValueError, match="`power` must be a dict"):
        drawn(powers(Models(power=options)), 1)


FILES = {
    "assignments/mine/powers.py": """
from etude.derive import real
from etude.problem import *
x = real("x")

def cases(rng):
    yield from ((each,) for each in rng.integers(20, 900, 4) / 10)

@problem(lambda rng: {"a": int(rng.integers(11, 9999))}, models=Models(power=[2, 3]))
def powers(model, a):
    slope = Formula(model.power * x ** (model.power - 1))
    code = Implementation(slope, "slope_at", [x], inputs=cases, points=3)
    return {"slope": slope, "value": Number(a**model.power, points=4), "code": code}
""",
    "templates/mine/powers.md": """
{% block statement %}Let $f(x) = x^{{ model.power }}$.{% endblock %}
{% block slope %}Find the slope.{% endblock %}
{% block value %}Find $f({{ a }})$.{% endblock %}
{% block code %}Write the slope.{% endblock %}
""",
    "assignments/hw.toml": 'title = "Powers"\nproblems = ["powers"]',
    "assignments/pool.toml": 'title = "A pool"\n'
    'problems = [{ pick = 1, from = ["powers", "five-functions"], points = 10 }]',
}


def test_the_report_shows_a_model_that_is_harder(tmp_path):
    students = [f"s{number}" for number in range(40)]
    course = make_course(tmp_path / "course", [*students, "copier"], FILES)
    etude(course, "build", "hw", "--format", "py")
    write(course / "in", {"copier/hw.py": (course / "handouts/hw/s0/hw.py").read_text()})
    squares = 0
    for id in students:
        handout = (course / f"handouts/hw/{id}/hw.py").read_text()
        squares += "x^2" in handout
        write(course / "in", {f"{id}/hw.py": "powers_slope = '2x'\ndef slope_at(x): return 2 * x"})
    grade(course, "hw", "in")
    etude(course, "export", "hw", "--to", "report", "--out", "report.html")
    page = re.sub(r"\s*<[^>]*>\s*", " ", (course / "report.html").read_text())
    rows = re.findall(r"(\d) +\(differs by more than chance\) +(\d+) +(\d+)%", page)
    assert rows == [("3", str(40 - squares), "0"), ("2", str(squares), "50")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_grading_says_when_an_edit_breaks_only_some_students_variants(tmp_path, jobs):
    students = [f"s{number}" for number in range(16)]
    course = make_course(tmp_path / "course", students, FILES)
    etude(course, "build", "hw", "--solved", "--format", "py", "--out", "in")
    marks, path = grade(course, "hw", "in"), "assignments/mine/powers.py"
    for left in ("[2, 4]", "[4, 3]"):
        write(course, {path: FILES[path].replace("[2, 3]", left)})
        printed = etude(course, "grade", "hw", "--jobs", jobs)
        assert "is no longer an option. Its stored marks are kept" in printed.out + printed.err
        assert [each["points"] for each in grade(course, "hw", None).values()] == [
            each["points"] for each in marks.values()
        ]


@pytest.mark.slow
def test_the_audit_measures_what_copying_earns(tmp_path):
    course = make_course(tmp_path / "course", files=FILES)
    report = etude(course, "audit", "pool", "--seeds", 1, "--json").json
    shown = [etude(course, "show", "powers", "--seed", seed, "--json").json for seed in range(30)]
    models = [each["problems"][0]["params"]["power"] for each in shown]
    alike = np.mean([one == other for one, other in permutations(models, 2)])
    drawn, fixed = report["problems"]
    assert drawn["copied_by_part"] == pytest.approx({"slope": alike, "value": 0, "code": alike})
    assert (drawn["copied"], fixed["copied"]) == (pytest.approx(alike / 2), 1)
    # A classmate has the same problem of the pool half of the time.
    assert report["copied"]["pool"] == pytest.approx((alike / 2 + 1) / 4)


@pytest.mark.slow
def test_the_audit_finds_a_model_with_other_points(tmp_path):
    path = "assignments/mine/powers.py"
    files = FILES | {path: FILES[path].replace("points=4", "points=model.power")}
    course = make_course(tmp_path / "course", files=files)
    report = etude(course, "audit", "powers", "--seeds", 1, "--json", ok=False).json
    assert [fault["check"] for fault in report["faults"]] == ["models"]


def test_an_implementation_takes_over_the_mistakes_that_it_can_express():
    x, y = real("x y")
    slope = Formula(2 * x).mistake("halved", x).mistake("other-symbol", 2 * y)
    code = Implementation(slope, "slope", [x], inputs=None).mistake("squared", x**2)
    assert {name: wrong(3) for name, wrong in code.mistakes.items()} == {"halved": 3, "squared": 9}


def test_labels_that_count_from_zero_stop_the_build():
    mu, label = sample("mu", "real", "K").base, sample("y", "index[K]")

    def inputs(rng):
        yield rng.normal(size=3), np.array([0, 1, 2, 2])

    code = Implementation(total(mu[label]), "picked", [mu, label], inputs=inputs)
    with pytest.raises(ValueError, match="no entry 0"):
        code.draw_cases(np.random.default_rng(0))


def test_own_words_for_a_built_in_problem_must_state_the_model(tmp_path):
    words = "{% block statement %}Fit the usual model.{% endblock %}"
    course = make_course(tmp_path, files={"templates/kernels/kernel_ridge.md": words})
    refusal = etude(course, "show", "kernel-ridge", ok=False)
    assert "does not tell students which model they have" in refusal.err
