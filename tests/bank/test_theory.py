"""The keys of the problems on learning theory, each checked by an independent method."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bank_support import checks_keys, key, marks, reference, variant, with_every_option, with_model
from etude.derive import value_at

TRUE_CLAIMS = {"dependent", "chosen", "any-distribution", "quadruple", "vacuous"}


def width_of(params):
    """Return the greatest loss, which a target and a prediction at opposite ends give."""
    c = params["values"]["c"]
    return {"absolute": c, "signed": abs(c - -c), "squared": (c - 0) ** 2}.get(
        params["loss"], (c - -c) ** 2
    )


def family_size(params):
    size = params["values"].get
    choices = {
        "grid": lambda: [size("v")] * size("k"),
        "bits": lambda: [2] * size("b") * size("d"),
        "rules": lambda: [3] * size("d"),
        "subsets": lambda: [size("M")] + [2] * size("d"),
    }
    return np.prod(choices[params["family"]](), dtype=float)


def risk_of(params):
    (level,) = (
        params["values"][name] for name in ("delta", "p", "s", "m") if name in params["values"]
    )
    risks = {"failure": level, "confidence": 1 - level, "exponent": np.exp(-level)}
    return risks.get(params["risk"], 1 / level)


def one_predictor(params, n, epsilon):
    return {"one": 1, "two": 2}[params["sides"]] * np.exp(
        -2 * n * (epsilon / width_of(params)) ** 2
    )


@checks_keys("hoeffding-bound")
def test_the_bounds_hold_for_a_coin_and_the_sample_size_is_the_least_that_will_do():
    ref = reference("hoeffding-bound")
    for each in with_every_option("hoeffding-bound"):
        params, size = each.params, family_size(each.params)
        epsilon = width_of(params) / 10
        at = value_at(ref.by_symbol(params["values"]) | {ref.n: 100, ref.epsilon: epsilon})
        assert at(key(each, "single")) == approx(one_predictor(params, 100, epsilon))
        assert at(key(each, "single")) > 2 * stats.binom.cdf(40, 100, 0.5)
        assert at(key(each, "union")) == approx(size * one_predictor(params, 100, epsilon))
        assert size * one_predictor(params, 100, at(key(each, "gap"))) == approx(risk_of(params))
        enough, short = size * one_predictor(params, key(each, "size") - [0, 1], params["target"])
        assert enough <= risk_of(params) < short
        assert key(each, "claims") == TRUE_CLAIMS & set(params["listed"])


@pytest.mark.slow
def test_a_miscounted_family_is_followed_through_and_usual_spellings_are_right():
    each = with_model("hoeffding-bound", loss="signed", family="rules", sides="two", risk="failure")
    single = "2e^(-n eps^2/(2c^2))"
    right = marks(
        each, single=single, union=f"3^d * {single}", gap="c sqrt(2/n * (d ln(3) + ln(2/delta)))"
    )
    assert [right[part].credit for part in ("single", "union", "gap")] == [1, 1, 1]
    wrong = marks(each, union=f"2^d * {single}", gap="c sqrt(2 log(2^(d+1)/delta)/n)")
    assert [wrong[part].credit for part in ("union", "gap")] == [0, 0.5]


def labellings(normals, points):
    """Try every threshold of every condition that makes a difference."""
    found = {(True,) * len(points)}
    for heights in normals @ np.transpose(points):
        masks = [heights <= threshold for threshold in [-np.inf, *heights]]
        found = {tuple(mask & earlier) for mask, earlier in product(masks, found)}
    return found


def is_shattered(normals, points):
    return len(labellings(normals, points)) == 2 ** len(points)


@checks_keys("vc-dimension")
def test_the_dimension_and_the_forced_labels_agree_with_trying_every_threshold():
    rng = np.random.default_rng(0)
    for each in with_every_option("vc-dimension"):
        normals, points, size = (each.params[name] for name in ("normals", "points", "size"))
        d, part = int(key(each, "dimension")), each.parts["shattered"]
        assert len(example := part.written(part.key)) == d
        assert is_shattered(normals, example)
        for angles in rng.uniform(0, 2 * np.pi, (5, d + 1)):
            assert not is_shattered(normals, np.c_[np.cos(angles), np.sin(angles)])

        always = np.all([row for row in labellings(normals, points) if all(row[:3])], axis=0)
        assert key(each, "forced") == {f"point-{k + 1}" for k in np.flatnonzero(always)[3:]}
        assert key(each, "growth") == approx(2**size * stats.binom.cdf(d, size, 0.5))


def test_a_set_earns_the_marks_just_if_it_is_shattered_and_as_large_as_can_be():
    rng, credits = np.random.default_rng(0), set()
    for each in with_every_option("vc-dimension"):
        part = each.parts["shattered"]
        example = np.array(part.written(part.key))
        for points in 2 * example + rng.integers(-1, 2, (8, *example.shape)):
            credit = marks(each, shattered=points)["shattered"].credit
            assert credit == is_shattered(each.params["normals"], points)
            credits.add(credit)
        for other in example[1:], example[:1], np.vstack([example, example[:1]]):
            assert marks(each, shattered=other)["shattered"].credit == 0
    assert credits == {0, 1}


def test_a_set_of_points_is_read_in_any_usual_form():
    each = variant("vc-dimension")
    part = each.parts["shattered"]
    pairs = list(map(tuple, part.written(part.key)))
    thirds = [[f"{x}/3", f"{y}/3"] for x, y in pairs]
    for answer in pairs, set(pairs), str(set(pairs)), str(pairs)[1:-1], thirds:
        assert marks(each, shattered=answer)["shattered"].credit == 1
    for answer in [1, 2, 3], [[1, 2], [3]], [[np.inf, 0]], [[k, 0] for k in range(51)]:
        assert marks(each, shattered=answer)["shattered"].verdict == "unreadable"
