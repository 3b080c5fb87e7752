"""The keys of the problems on neighbours, each checked by an independent method."""

from collections import Counter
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


def mahalanobis_by_whitening(X, query, cov):
    return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(cov), (X - query).T), axis=0)


def smooth_by_softmax(X, y, Z, h):
    return special.softmax(-((cdist(Z, X) / h) ** 2) / 2, axis=1) @ y


@checks_keys()
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("distances", mahalanobis_by_whitening),
        ("knn-classifier", KNeighborsClassifier),
        ("knn-classifier", LastWins),
        ("kernel-regression", smooth_by_softmax),
    ],
)
def test_other_implementations_earn_full_marks(name, peer):
    assert accepts_its_reference(variant(name))
    for seed in range(3):
        assert mark_code(variant(name), "code", peer, seed).verdict == "correct"


@pytest.mark.parametrize("name", ["distances", "knn-classifier", "kernel-regression"])
def test_each_usual_bug_fails_many_inputs(name):
    for mistake, code in variant(name).parts["code"].mistakes.items():
        mark = mark_code(variant(name), "code", code)
        assert (mark.mistake, mark.credit < 0.5) == (mistake, True)


@checks_keys("kernel-regression")
def test_kernel_regression_agrees_with_scikit_learn():
    for each in variants("kernel-regression"):
        x, y, query, h = drawn(each, "x y query h")

        def predict(k, weights, x=x, y=y, query=query):
            model = KNeighborsRegressor(k, weights=weights, algorithm="kd_tree")
            return model.fit(x[:, None], y).predict([[query]])[0]

        assert key(each, "weighted") == pytest.approx(predict(3, "distance"))
        assert key(each, "kernel") == pytest.approx(predict(5, stats.norm(0, h).pdf))
        ends = [smooth_by_softmax(x[:, None], y, [[query]], width)[0] for width in (1e-2, 1e6)]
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
    for each in variants("curse-of-dimensionality", 4):
        n, k, d, t, percent = drawn(each, "n k d t percent")
        points = rng.uniform(size=(20_000, d))
        inside = stats.uniform.cdf(key(each, "length")) ** d
        assert stats.binom(n, inside).mean() == pytest.approx(k)
        near = ((points < t / 2) | (points > 1 - t / 2)).any(axis=1)
        assert key(each, "share") == pytest.approx(near.mean(), abs=0.015)
        gap = stats.triang(0)
        ratio = np.sqrt(gap.moment(4) - gap.moment(2) ** 2) / gap.moment(2)
        assert key(each, "alike") == next(m for m in count(1) if ratio / m**0.5 <= percent / 100)
    typed = marks(each, edge="exp(log(k/n)/d)", shell="1 - max(0, 1 - t)^d")
    assert typed["edge"].verdict == typed["shell"].verdict == "correct"
