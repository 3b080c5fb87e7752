"""The keys of the problems on trees and ensembles, each checked by an independent method."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    with_every_option,
    with_model,
)
from etude.derive import value_at


def impurity_of(values, impurity):
    _, counts = np.unique(values, return_counts=True)
    return {
        "bits": stats.entropy(counts, base=2),
        "nats": stats.entropy(counts),
        "Gini": np.mean(values[:, None] != values),  # the chance that two draws differ
        "root": sum(np.std(values == each) for each in set(values)),
    }[impurity]


def gain_of(feature, labels, impurity):
    if impurity in ("bits", "nats"):
        return mutual_info_score(feature, labels) / (np.log(2) if impurity == "bits" else 1)
    left = {value: impurity_of(labels[feature == value], impurity) for value in set(feature)}
    return impurity_of(labels, impurity) - np.mean([left[value] for value in feature])


def score_of(feature, labels, impurity, divisor):
    p, q = (impurity_of(each, impurity) for each in (labels, feature))
    below = {
        "branches": q,
        "larger": max(p, q),
        "both": p + q,
        "one more": 1 + q,
        "geometric mean": (p * q) ** 0.5,
    }[divisor]
    return gain_of(feature, labels, impurity) / below if below else 0


@checks_keys("information-gain")
def test_the_gains_agree_with_those_of_the_rows_themselves():
    for each in with_every_option("information-gain"):
        model = each.params["impurity"], each.params["divisor"]
        tables = each.params["a"], each.params["b"]
        rows = [np.repeat(list(np.ndindex(t.shape)), t.ravel(), axis=0).T for t in tables]
        for _, labels in rows:
            assert key(each, "before") == approx(impurity_of(labels, model[0]))
        assert key(each, "gains") == approx([gain_of(*data, model[0]) for data in rows])
        assert key(each, "scores") == approx([score_of(*data, *model) for data in rows])
        assert mark_code(each, "code", lambda *data, m=model: score_of(*data, *m)).credit == 1


def error_of_average(params, trees):
    """Work from the covariance matrix of the trees' predictions."""
    variance, correlation = params["variance"], params["shared"] / 10
    covariances = variance * np.where(np.eye(trees), 1, correlation)
    noise = params["noise"]
    label = {"variance": noise, "deviation": noise**2, "two labels": (noise * np.eye(2)).mean()}
    return covariances.mean() + params["bias"] ** 2 + label[params["error"]]


@checks_keys("bagging-variance")
def test_the_error_of_an_average_is_that_of_the_covariance_matrix():
    ref = reference("bagging-variance")
    for each in with_every_option("bagging-variance"):
        params = each.params
        v, c = params["variance"], params["variance"] * params["shared"] / 10
        data = {
            ref.v: v,
            ref.rho: c / v,
            ref.c: c,
            ref.s: c,
            ref.t: v - c,
            ref.sigma: params["noise"],
        }
        data |= {ref.b: params["bias"], ref.eta: params["noise"], ref.B: 3}
        assert value_at(data)(key(each, "error")) == approx(error_of_average(params, 3))
        assert key(each, "value") == approx(error_of_average(params, params["trees"]))

        target = error_of_average(params, 1) - (v - c) + params["hundredths"] / 100 + 1e-9
        needed = int(key(each, "needed"))
        assert error_of_average(params, needed) <= target < error_of_average(params, needed - 1)


@checks_keys("bagging-variance")
def test_the_rows_left_out_agree_with_a_simulation():
    ref, rng, size = reference("bagging-variance"), np.random.default_rng(0), (20_000, 3)
    counts = {
        "bootstrap": rng.multinomial(4, [0.25] * 4, size),
        "with replacement": rng.multinomial(2, [0.25] * 4, size),
        "Poisson": rng.poisson(1.5, (*size, 4)),
    }
    for each in with_every_option("bagging-variance"):
        held = counts[each.params["sample"]] > 0  # by trial, tree and row
        simulated = {
            "distinct rows": held.sum(axis=2),
            "unused trees": (~held).sum(axis=1),
            "never out": held.all(axis=1),
            "never used": (~held.any(axis=1)).sum(axis=1),
        }[each.params["question"]]
        exact = value_at({ref.B: 3, ref.n: 4, ref.m: 2, ref.lam: 1.5})(key(each, "sampling"))
        assert exact == approx(simulated.mean(), abs=0.015)


@pytest.mark.slow
@checks_keys("boosting-round")
def test_a_round_of_boosting_leaves_the_best_stump_at_chance():
    ref = reference("boosting-round")
    for each in with_every_option("boosting-round"):
        y, weights, alpha = each.params["y"], each.params["weights"], key(each, "value")
        stumps = [side * np.sign(np.arange(6) - t + 0.5) for t, side in product(range(7), (-1, 1))]
        h = max(stumps, key=lambda stump: weights @ (stump == y))
        wrong, right = weights @ (h != y), weights @ (h == y)
        base = {
            "alpha": np.e,
            "half alpha": np.e**0.5,
            "twice alpha": np.e**2,
            "base 2": 2,
            "base 10": 10,
        }[each.params["update"]]
        scaled = weights * base ** (-alpha * y * h)
        at = value_at({ref.p: right, ref.r: weights @ (y * h), ref.q: wrong / 0.5})
        assert key(each, "error") == approx(wrong)
        assert key(each, "new_weights") == approx(scaled / scaled.sum())
        assert key(each, "new_weights") @ (h != y) == approx(0.5)
        assert at(key(each, "step")) == approx(alpha)
        assert at(key(each, "total")) == approx(scaled.sum())


def test_the_update_with_half_of_alpha_is_the_adaboost_of_scikit_learn():
    each = with_model("boosting-round", update="half alpha", measure="accuracy")
    fit = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=1)
    fit.fit(np.arange(6)[:, None], each.params["y"], sample_weight=each.params["weights"])
    at = value_at({reference("boosting-round").p: 1 - fit.estimator_errors_[0]})
    assert at(key(each, "step")) == approx(fit.estimator_weights_[0])


@pytest.mark.slow
def test_the_usual_spellings_of_the_step_and_the_total_are_right():
    each = with_model("boosting-round", update="alpha", measure="correlation")
    for step in ("atanh(r)", r"\frac12 \ln \frac{1+r}{1-r}", "0.5*(log(1+r) - log(1-r))"):
        marked = marks(each, step=step, total="sqrt(1 - r^2)")
        assert (marked["step"].credit, marked["total"].credit) == (1, 1)
