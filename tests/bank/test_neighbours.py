"""The keys of the problems on neighbours, each checked by an independent method."""

from collections import Counter
from functools import partial
from itertools import combinations, count

import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from bank_support import (
    accepts_its_reference,
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
)


def drawn(each, names):
    return (each.params[name] for name in names.split())


@checks_keys("distances")
def test_distances_agree_with_scipy():
    for each in variants("distances"):
        X, query, cov, factor = drawn(each, "X query cov factor")
        for part, metric in (("l1", "cityblock"), ("l2", "euclidean")):
            assert key(each, part) == pytest.approx(cdist([query], X, metric)[0])
        whitened = cdist([query], X, "mahalanobis", VI=np.linalg.inv(cov))[0]
        assert key(each, "mahalanobis") == pytest.approx(whitened)
        tables = [cdist([query], X), cdist([query * [factor, 1]], X * [factor, 1]), whitened]
        assert key(each, "units") == [{"ABC"[table.argmin()]} for table in tables]


@checks_keys("knn-by-hand")
def test_knn_by_hand_agrees_with_scikit_learn():
    for each in variants("knn-by-hand"):
        X, query, labels, heights = drawn(each, "X query labels heights")
        soil, names = X[:, :2], np.array(["ash", "oak"])[labels]
        assert key(each, "squares") == pytest.approx(cdist([query[:2]], soil)[0] ** 2)
        votes = [KNeighborsClassifier(k).fit(soil, names).predict([query[:2]]) for k in (1, 3, 5)]
        assert key(each, "species") == list(map(set, votes))
        for part, width in (("height", 2), ("noisy", 3)):
            model = KNeighborsRegressor(3).fit(X[:, :width], heights)
            assert key(each, part) == pytest.approx(model.predict([query[:width]])[0])


def test_wrong_distances_are_followed_through():
    for each in variants("distances"):
        wrong = each.parts["mahalanobis"].mistakes["not-inverted"]
        units = [*map(min, key(each, "units")[:2]), "ABC"[wrong.argmin()]]
        found = marks(each, l2=key(each, "l2"), mahalanobis=wrong, units=units)
        assert found["units"].credit == 1

    for each in variants("knn-by-hand"):
        X, query, heights = drawn(each, "X query heights")
        wrong = each.parts["squares"].mistakes["manhattan"]
        order = np.argsort(wrong + (X[:, 2] - query[2]) ** 2, kind="stable")
        assert marks(each, squares=wrong, noisy=heights[order[:3]].mean())["noisy"].credit == 1


def winners_by_brute_force(lengths, labels, k):
    found = set()
    for chosen in map(list, combinations(range(len(labels)), k)):
        if lengths[chosen].sum() == np.sort(lengths)[:k].sum():
            votes = Counter(labels[chosen].tolist())
            found |= {label for label in votes if votes[label] == max(votes.values())}
    return found


@checks_keys("knn-classifier")
def test_tie_breaks_agree_with_brute_force():
    ref = reference("knn-classifier")
    for each in variants("knn-classifier", 40):
        found = winners_by_brute_force(*drawn(each, "lengths labels k"))
        assert key(each, "ties") == {ref.COLOURS[label] for label in found}


class LastWins:
    """Breaks both kinds of tie the other way, and its `fit` returns nothing."""

    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.X, self.y = X[::-1], y[::-1]

    def predict(self, Z):
        order = cdist(Z, self.X).argsort(kind="stable")[:, : self.k]
        rows = self.y[order].tolist()
        return [max(sorted(row, reverse=True), key=row.count) for row in rows]


METRICS = {
    "Euclidean": {"metric": "euclidean"},
    "Manhattan": {"metric": "cityblock"},
    "Chebyshev": {"metric": "chebyshev"},
    "Minkowski": {"metric": "minkowski", "p": 3},
    "square-root": {"metric": lambda x, z: sum(abs(x - z) ** 0.5)},
    "Lorentzian": {"metric": lambda x, z: np.log(np.prod(1 + abs(x - z)))},
}
EXPONENTS = {
    "Gaussian": lambda d, h: stats.norm.logpdf(d, scale=h),
    "squared-exponential": lambda d, h: stats.norm.logpdf(d, scale=h / 2**0.5),
    "exponential": lambda d, h: stats.expon.logpdf(d, scale=h),
    "heat": lambda d, h: stats.norm.logpdf(d, scale=(2 * h) ** 0.5),
}


def by_whitening(X, query, M, matrix, result):
    if matrix in ("covariance", "precision"):
        M = np.linalg.cholesky(M).T if matrix == "precision" else np.linalg.cholesky(M)
    whiten = M if matrix in ("precision", "whitening") else np.linalg.inv(M)
    found = np.linalg.norm(whiten @ (X - query).T, axis=0)
    return {"distance": found, "squared distance": found**2, "similarity": 1 / (1 + found)}[result]


def by_scikit_learn(k, metric):
    return KNeighborsClassifier(k, algorithm="brute", **METRICS[metric])


def by_softmax(X, y, Z, h, kernel, metric):
    return special.softmax(EXPONENTS[kernel](cdist(Z, X, **METRICS[metric]), h), axis=1) @ y


@checks_keys()
@pytest.mark.parametrize(
    ("name", "peer", "choices"),
    [
        ("distances", by_whitening, "matrix result"),
        ("knn-classifier", by_scikit_learn, "metric"),
        ("kernel-regression", by_softmax, "kernel metric"),
    ],
)
def test_other_implementations_earn_full_marks(name, peer, choices):
    for seed, each in enumerate(with_every_option(name)):
        options = {choice: each.params[choice] for choice in choices.split()}
        assert mark_code(each, "code", partial(peer, **options), seed).verdict == "correct"
    assert accepts_its_reference(each)


def test_ties_may_be_broken_the_other_way():
    each = with_model("knn-classifier", metric="Euclidean")
    assert mark_code(each, "code", LastWins).verdict == "correct"


def test_the_classifiers_example_has_one_answer_under_every_model():
    ref = reference("knn-classifier")
    ((k, X, y, Z),) = variant("knn-classifier").parts["code"].examples
    for options in METRICS.values():
        for distances in cdist(Z, X, **options):
            assert len(ref.possible_winners(distances, y, k)) == 1


def test_a_class_that_is_made_for_a_model_is_written_out_with_what_it_uses():
    each, scope = with_model("knn-classifier", metric="Chebyshev"), {"np": np}
    exec(each.solution("code"), scope)
    assert mark_code(each, "code", scope["NeighbourVote"]).verdict == "correct"


@pytest.mark.parametrize("name", ["distances", "knn-classifier", "kernel-regression"])
def test_a_usual_bug_costs_most_of_the_marks_and_an_edge_case_a_little(name):
    for mistake, code in variant(name).parts["code"].mistakes.items():
        mark = mark_code(variant(name), "code", code)
        low, high = (0.8, 0.95) if mistake == "underflow" else (0, 0.4)
        assert mark.mistake == mistake and low <= mark.credit <= high


@checks_keys("kernel-regression")
def test_kernel_regression_agrees_with_scikit_learn():
    weights = {
        "inverse": "distance",
        "inverse square": lambda d: d**-2.0,
        "shifted inverse": lambda d: 1 / (1 + d),
    }
    for each in with_every_option("kernel-regression"):
        x, y, query, h, weight, kernel = drawn(each, "x y query h weight kernel")
        model = KNeighborsRegressor(3, weights=weights[weight], algorithm="kd_tree")
        assert key(each, "weighted") == pytest.approx(
            model.fit(x[:, None], y).predict([[query]])[0]
        )
        own, *ends = (
            by_softmax(x[:, None], y, [[query]], width, kernel, "Euclidean")[0]
            for width in (h, 1e-2, 1e9)
        )
        assert key(each, "kernel") == pytest.approx(own)
        assert key(each, "limits") == pytest.approx(ends)


def test_error_curves_agree_with_scikit_learn():
    ref, rng = reference("choosing-k"), np.random.default_rng(0)
    (X, y), (Z, truth) = (ref.simulate(rng, size, 1, 0.2) for size in (301, 100))
    errors = [1 - KNeighborsClassifier(k).fit(X, y).score(Z, truth) for k in ref.KS]
    assert ref.error_curve(X, y, Z, truth) == pytest.approx(100 * np.array(errors))


@checks_keys("choosing-k")
def test_the_choice_of_k_can_be_read_from_the_curves():
    for each in variants("choosing-k", 4):
        curves, counts, other, copies = drawn(each, "curves counts other copies")
        training, validation = sorted(curves.tolist())
        assert training[0] == 0 and key(each, "training") == {"A" if curves[0, 0] == 0 else "B"}
        _, best = min(zip(validation, reference("choosing-k").KS, strict=True))
        assert (key(each, "best"), key(each, "copied")) == (best, copies * best)
        assert key(each, "fault") == {"overfits" if other < best else "underfits"}
        y, truth = (np.repeat([0, 1], row) for row in counts)
        accuracy = DummyClassifier().fit(y, y).score(truth, truth)
        assert key(each, "everyone") == pytest.approx(100 - 100 * accuracy)


@checks_keys("curse-of-dimensionality")
def test_the_curse_agrees_with_simulation():
    rng = np.random.default_rng(0)
    for each in with_every_option("curse-of-dimensionality"):
        n, k, d, t, percent, side, distance = drawn(each, "n k d t percent side distance")
        points = rng.uniform(0, side, size=(20_000, d))
        inside = stats.uniform(0, side).cdf(key(each, "length")) ** d
        assert stats.binom(n, inside).mean() == pytest.approx(k)
        near = ((points < t / 2) | (points > side - t / 2)).any(axis=1)
        assert key(each, "share") == pytest.approx(near.mean(), abs=0.015)
        gap, power = stats.triang(0, scale=side), 1 if distance == "Manhattan" else 2
        ratio = np.sqrt(gap.moment(2 * power) - gap.moment(power) ** 2) / gap.moment(power)
        assert key(each, "alike") == next(m for m in count(1) if ratio / m**0.5 <= percent / 100)
    each = with_model("curse-of-dimensionality", side=3)
    typed = marks(each, edge="exp(log(k 3^d/n)/d)", shell="1 - max(0, 3 - t)^d/3^d")
    assert typed["edge"].verdict == typed["shell"].verdict == "correct"
