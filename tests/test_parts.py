"""How each kind of part is scored."""

from itertools import combinations, permutations

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from etude.derive import positive, sample, total
from etude.formula import SolvedFor, Unreadable
from etude.problem import Choices, Derivation, Matching, Number, Proof, Step
from etude.problem.closeness import difference


def mark(part, given):
    return part.compare(part.read(given, part.form).value, part.key)


@pytest.mark.parametrize(
    ("answer", "slip"),
    [
        (-2.667, "sign"),
        (0.375, "reciprocal"),
        (5.333, "constant-factor"),
        (2.7, "rounded"),
        (2.666, "rounded"),
        ([1, 2], "shape"),
        (9, None),
    ],
)
def test_general_slips_in_a_number_are_named_without_its_value(answer, slip):
    marked = mark(Number(8 / 3, places=3), answer)
    assert (marked.verdict, marked.slip) == ("incorrect", slip)
    assert "2.667" in marked.detail and "2.6" not in marked.hint


def test_numbers_are_right_within_half_a_unit_of_the_last_place():
    assert {
        mark(Number(0.125, places=2), each).verdict for each in (0.12, 0.13, "1/8", [0.125])
    } == {"correct"}
    assert mark(Number(1 / 3), 0.3333).verdict == "incorrect"


def test_zero_is_not_taken_for_a_tiny_key():
    assert mark(Number(0.5**30), 0).verdict == "incorrect"
    assert mark(Number(0.5**50), 0).verdict == mark(Number(0.1 + 0.2 - 0.3), 0).verdict == "review"
    assert mark(Number([0.1 + 0.2 - 0.3, 1]), [0, 1]).verdict == "correct"


def test_slips_in_an_array():
    part = Number([[1, 2], [3, 4]])
    assert mark(part, "[1, 3; 2, 4]").slip == "transpose"
    assert "(2, 1)" in mark(part, [[1, 2], [5, 4]]).detail
    assert mark(part, [1, 2, 3, 4]).slip == "shape"
    with pytest.raises(Unreadable):
        mark(part, [[1, 2], [3]])


@pytest.mark.parametrize("size", range(6))
def test_ticking_every_box_or_none_earns_nothing_unless_it_is_right(size):
    part = Choices({name: name * 2 for name in "vwxyz"}, set("vwxyz"[:size]))
    assert mark(part, list("abcdef")).credit == 0
    assert mark(part, "abcde").credit == (size == 5)
    assert mark(part, []).credit == mark(part, "none").credit == (size == 0)
    subsets = [list(each) for count in range(6) for each in combinations("abcde", count)]
    assert np.mean([mark(part, each).credit for each in subsets]) < 0.125


def test_one_error_among_several_letters_earns_part():
    assert (
        mark(Choices({name: name * 2 for name in "wxyz"}, {"w", "x"}), "A, b and (c)").credit == 0.5
    )
    rows = Matching(["1", "2", "3"], {"p": "Pp", "q": "Qq", "r": "Rr"}, ["p", "q", "r"])
    assert [mark(rows, each).credit for each in ("abc", "abb", "aaa")] == [1, 0.5, 0]


STEPS = {"a": [], "b": [], "c": ["a"], "d": ["b", "c"], "e": ["d"]}
PROOF = Proof(
    {name: Step(name * 2, after) for name, after in STEPS.items()}, {"f": "ff", "g": "gg"}
)
VALID = [
    order
    for order in permutations(STEPS)
    if all(order.index(before) < order.index(name) for name in STEPS for before in STEPS[name])
]


def longest_common(one, other):
    if not one or not other:
        return 0
    if one[0] == other[0]:
        return 1 + longest_common(one[1:], other[1:])
    return max(longest_common(one[1:], other), longest_common(one, other[1:]))


def test_every_order_that_respects_the_dependencies_is_right():
    right = [
        order for order in permutations(STEPS) if mark(PROOF, list(order)).verdict == "correct"
    ]
    assert right == VALID and len(VALID) == 3


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=7))
def test_a_proofs_credit_follows_the_edit_distance_to_the_nearest_right_one(lines):
    distance = min(len(lines) + 5 - 2 * longest_common(lines, order) for order in VALID)
    assert mark(PROOF, lines).credit == pytest.approx(max(0, 1 - distance / 4))


def test_a_derivation_names_its_first_wrong_step():
    lam, x = positive("lambda"), sample("x", "positive")
    n = x.base.shape[0]
    part = Derivation(
        sympy.Eq(n / lam - total(x), 0),
        goal=SolvedFor("lambda"),
        steps=[sympy.Eq(lam, n / total(x))],
    )
    assert mark(part, part.written(part.key)).verdict == "correct"
    assert mark(part, "1/lambda = xbar\nlambda = 1/xbar").verdict == "correct"
    assert mark(part, ["n/lambda - sum(x) = 0"]).credit == 0
    wrong = mark(part, ["n/lambda = sum(x)", "n lambda = sum(x)", "lambda = xbar"])
    assert wrong.credit == 0 and "Line 2" in wrong.hint
    assert "n = " in wrong.detail and "n = " not in wrong.hint


@pytest.mark.parametrize(
    ("returned", "expected", "same"),
    [
        ([1.0, 2.0], np.array([1, 2]), True),
        (np.array([True, False]), np.array([1, 0]), True),
        ([np.array([1.0]), 2], (np.array([1.0]), 2.0), True),
        ({"w": [1.0]}, {"w": np.array([1 + 1e-9])}, True),
        (np.array([[1.0], [2.0]]), np.array([1.0, 2.0]), False),
        (1.0, np.array([1.0, 1.0]), False),
        (np.nan, 1.0, False),
        (1e300, np.inf, False),
        (-np.inf, -np.inf, True),
        (10**7 + 1, 10**7, False),
        (10**400, 1.0, False),
        ("1.0", 1.0, False),
        (["a", "b"], np.array(["a", "b"]), True),
        (np.array(["a"]), "a", False),
    ],
)
def test_returned_values_are_compared_without_broadcasting(returned, expected, same):
    assert (difference(returned, expected, 1e-6, 1e-9) is None) == same
