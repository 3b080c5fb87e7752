"""The keys of the classification problems, each checked by an independent method."""

from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from bank_support import (
    checks_keys,
    covering_variants,
    key,
    mark_code,
    marks,
    reference,
    variant,
    with_every_option,
    with_model,
)
from etude.derive import value_at


def drawn(name, names, count=6):
    """Yield some variants, with every option among them, each followed by the named params."""
    for each in covering_variants(name, count):
        yield each, *(each.params[param] for param in names.split())


@checks_keys("bayes-optimal")
def test_the_bayes_rule_is_the_best_of_all_rules():
    for each, table, prior, alarm, miss in drawn(
        "bayes-optimal", "conditionals prior false_alarm miss"
    ):
        errors = {
            rule: (1 - prior) * table[0] @ rule + prior * (1 - table[1] @ rule)
            for rule in product((0, 1), repeat=4)
        }
        assert tuple(key(each, "rule")) == min(errors, key=errors.get)
        assert key(each, "error") == approx(min(errors.values()))
        log_odds = special.logit(prior) + np.log(table[1] / table[0])
        assert key(each, "posterior") == approx(special.expit(log_odds))
        t = key(each, "threshold")
        assert (1 - t) * alarm == approx(t * miss)


@checks_keys("naive-bayes-smoothing")
def test_smoothing_agrees_with_scikit_learn():
    seen = set()
    for each, X, y, query, alpha in drawn("naive-bayes-smoothing", "X y query alpha", 16):
        model = CategoricalNB(alpha=alpha, min_categories=[3, 2, 2]).fit(X, y)
        logs = [table[:, v] for table, v in zip(model.feature_log_prob_, query, strict=True)]
        assert key(each, "estimates") == approx(np.exp(logs).T)
        assert key(each, "posterior") == approx(model.predict_proba([query])[0, 1])
        with np.errstate(all="ignore"):
            plain = model.set_params(alpha=0).fit(X, y).predict_proba([query])[0, 1]
        name = "undefined" if np.isnan(plain) else {0: "zero", 1: "one"}.get(plain, "between")
        assert key(each, "plain") == {name}
        seen.add(name)
    assert len(seen) == 4


class LibraryWords(MultinomialNB):
    def __init__(self, params, strength):
        self.params, self.strength = params, strength
        super().__init__()

    def fit(self, X, y):
        self.alpha = {
            "alpha": self.strength,
            "over V": self.strength / X.shape[1],
            "over K": self.strength / len(set(y)),
            "tenth": 0.1 * self.strength,
            "triple": 3 * self.strength,
            "one more": 1 + self.strength,
        }[self.params["smoothing"]]
        return super().fit(X, y)

    def log_joint(self, X):
        return self.predict_joint_log_proba(X)


@checks_keys("bag-of-words")
def test_bag_of_words_agrees_with_scikit_learn():
    alphas = {"alpha": 1, "over V": 8, "over K": 6, "tenth": 20, "triple": 1, "one more": 1}
    for each, totals, emails, message in drawn("bag-of-words", "totals emails message"):
        y, model = (
            np.repeat([0, 1], emails),
            LibraryWords(each.params, alphas[each.params["smoothing"]]),
        )
        model.fit((totals / emails[:, None])[y], y)
        assert key(each, "chances") == approx(np.exp(model.feature_log_prob_))
        assert key(each, "odds") == approx(np.diff(model.log_joint([message])).item())


@checks_keys("duplicated-features")
def test_duplicated_features_agree_with_a_fit_on_copied_columns():
    m, rows = reference("duplicated-features").m, np.array(list(product((0, 1), repeat=3)))
    for each, prior, chances, seen, copies in drawn(
        "duplicated-features", "prior chances seen copies", 3
    ):
        y, X = rows[:, 0], rows[:, 1:]
        mass = stats.bernoulli.pmf(y, prior) * stats.bernoulli.pmf(X, chances.T[y]).prod(axis=1)
        believed = {}
        for k in range(1, 8):
            model = BernoulliNB(alpha=1e-12).fit(X.repeat([k, 1], axis=1), y, sample_weight=mass)
            believed[k] = p = model.predict_proba([seen.repeat([k, 1])])[0, 1]
            assert value_at({m: k})(key(each, "odds")) == approx(p / (1 - p))
        same = (seen == X).all(axis=1)
        truth = np.average(y[same], weights=mass[same])
        assert (key(each, "believed"), key(each, "truth")) == approx((believed[copies], truth))
        assert key(each, "flip") == min(k for k, p in believed.items() if round(p) != round(truth))


def gaussian_log_odds(x, means, deviations, prior):
    zero, one = stats.norm.logpdf(x, means, deviations).sum(axis=1)
    return one - zero + special.logit(prior)


@checks_keys("gaussian-naive-bayes")
def test_the_gaussian_line_agrees_with_the_densities():
    ref = reference("gaussian-naive-bayes")
    # Every way to write the means -0.7 and 2.1, the deviation 1.3 and the prior 0.3.
    fixed = {ref.mu_0: -0.7, ref.mu_1: 2.1, ref.sigma: 1.3, ref.v: 1.69, ref.tau: 1 / 1.69}
    fixed |= {ref.p: 0.3, ref.q: 0.7, ref.r: 3 / 7}
    for each, means, deviations, prior, others in drawn(
        "gaussian-naive-bayes", "means deviations prior others"
    ):
        mu, delta = (-0.7, 2.8) if each.params["centres"] == "shifted" else (0.7, 1.4)
        at = value_at(fixed | {ref.mu: mu, ref.delta: delta})
        for x in np.array([[0, 0], [1.5, -2], [-1, 0.3]]):
            line = at(key(each, "slope")) * x[0] + at(key(each, "intercept"))
            assert line == approx(gaussian_log_odds(x[0], [[-0.7], [2.1]], 1.3, 0.3))
            odds = gaussian_log_odds(x, means, deviations, prior)
            assert key(each, "weights") @ [*x, 1] == approx(odds)
        for k, variances in enumerate(others):
            along = np.outer([-1, 0, 1], [1, np.pi])
            odds = [gaussian_log_odds(x, means, np.sqrt(variances), prior) for x in along]
            assert (f"model-{k}" in key(each, "linear")) == (abs(np.diff(odds, 2)[0]) < 1e-9)


def test_a_gaussian_intercept_may_be_built_on_a_wrong_slope():
    marked = marks(
        with_model("gaussian-naive-bayes", centres="own", spread="deviation", odds="class-1"),
        slope="(mu_1 - mu_0) / (2 sigma^2)",
        intercept="log(p / (1 - p)) - (mu_1^2 - mu_0^2) / (4 sigma^2)",
    )
    assert (marked["slope"].mistake, marked["intercept"].credit) == ("cross-term-halved", 1)
    for each in with_every_option("gaussian-naive-bayes"):
        model = each.problem.models.model(each.params)
        assert (model.intercept_from_slope(model.slope) - model.intercept).expand() == 0


@checks_keys("logistic-boundary")
def test_the_logistic_boundary_fits_its_plot():
    for each, ends, known, asked, log_odds, threshold, changes in drawn(
        "logistic-boundary", "ends known asked log_odds threshold changes"
    ):
        model, weights = LogisticRegression(), key(each, "weights")
        model.coef_, model.intercept_, model.classes_ = weights[None, :2], weights[2:], np.arange(2)
        points = [*ends, known, asked, [0, key(each, "crossing")]]
        assert model.predict_proba(np.array(points))[:, 1] == approx(
            [0.5, 0.5, special.expit(log_odds), float(key(each, "chance")), threshold]
        )
        for factors, effect in zip(changes, key(each, "change"), strict=True):
            first, second, off = np.c_[[*ends, known], np.ones(3)] @ (weights * factors)
            kept = "same" if off * log_odds > 0 else "swaps"
            assert effect == {"turns" if first != second else "shifts" if first else kept}


def penalised(params, w, X, y, lam):
    signs = 2 * y - 1 if params["coding"] == "zero-one" else y
    margins, size = signs * (X @ w), len(y) if params["fit"] == "mean" else 1
    strength, away = lam / params["divisor"], w - params["centre"]
    value = special.log_expit(margins).sum() / size - strength * away @ away
    return value, (signs * special.expit(-margins)) @ X / size - 2 * strength * away


@pytest.mark.slow
@checks_keys("logistic-likelihood")
def test_the_logistic_likelihood_agrees_with_finite_differences_and_a_grid():
    ref, grid, kinds = reference("logistic-likelihood"), np.linspace(-20, 20, 801), set()
    for each, xs, ys, lam, at in drawn("logistic-likelihood", "xs ys lam at", 8):

        def objective(points, params=each.params, X=xs[:, None], ys=ys, lam=lam):
            return np.array([penalised(params, np.array([w]), X, ys, lam)[0] for w in points])

        J = objective(at + np.array([-1e-4, 0, 1e-4]))
        label = ref.bit if each.params["coding"] == "zero-one" else ref.sign
        on_data = value_at({ref.x: xs, label: ys, ref.lam: lam, ref.w: at})
        assert on_data(key(each, "gradient")) == approx((J[2] - J[0]) / 2e-4, abs=1e-5)
        assert key(each, "value") == approx((J[2] - J[0]) / 2e-4, abs=1e-5)
        assert on_data(key(each, "curvature")) == approx(np.diff(J, 2)[0] / 1e-8, abs=1e-4)

        logs = special.log_expit(np.outer(grid, np.where(ys == 1, xs, -xs))).sum(axis=1)
        assert np.diff(logs, 2).max() < 1e-9
        truths = {
            "slide": np.diff(np.exp(logs), 2).max() < 1e-9,
            "finite": 0 < logs.argmax() < len(grid) - 1,
            "certain": logs.max() > -1e-6,
            "positive": np.diff(objective([-1e-6, 1e-6]))[0] > 0,
        }
        assert key(each, "claims") == {name for name, holds in truths.items() if holds}
        kinds.add(truths["finite"])
    assert len(kinds) == 2


def test_a_concave_likelihood_is_marked_wrong():
    each = variant("logistic-likelihood")
    claims, proof = [*key(each, "claims"), "slide"], ["product", *key(each, "proof")]
    marked = marks(each, claims=claims, proof=proof)
    for part in ("claims", "proof"):
        assert marked[part].credit < 1 and marked[part].mistake == "likelihood-concave"


@pytest.mark.parametrize(
    ("options", "gradient", "curvature"),
    [
        (
            {"coding": "zero-one", "fit": "sum", "divisor": 2, "centre": 0},
            "sum((y_i - sigmoid(w x_i)) x_i) - lambda w",
            "-sum(sigmoid(w x_i) (1 - sigmoid(w x_i)) x_i^2) - lambda",
        ),
        (
            {"coding": "plus-minus", "fit": "mean", "divisor": 1, "centre": 1},
            "1/n sum(y_i x_i / (1 + e^(y_i w x_i))) - 2 lambda (w - 1)",
            "-sum(sigmoid(w x_i) (1 - sigmoid(w x_i)) x_i^2)/n - 2 lambda",
        ),
    ],
)
def test_the_usual_forms_of_the_logistic_derivatives_are_accepted(options, gradient, curvature):
    answers = {"gradient": gradient, "curvature": curvature}
    marked = marks(with_model("logistic-likelihood", **options), **answers)
    assert [marked[name].verdict for name in answers] == ["correct"] * 2


def targets_of(params, y):
    return y if params["modelled"] else 1 - y


@checks_keys("logistic-fit")
def test_the_limit_and_the_strength_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    for each, size, positives, lam in drawn("logistic-fit", "size positives lam", 3):
        y = (np.arange(size) < positives).astype(int)
        X = rng.normal(y[:, None], size=(size, 2))
        both = X, targets_of(each.params, y)
        crushed = LogisticRegression(C=1e-9, solver="newton-cholesky", tol=1e-10).fit(*both)
        assert key(each, "limit") == approx(crushed.intercept_[0], abs=1e-4)
        theirs = LogisticRegression(C=float(key(each, "strength")), tol=1e-10).fit(*both)
        ours = key(each, "code")(lam)
        ours.fit(X, y)
        assert ours.coef_ == approx(theirs.coef_[0], abs=1e-5)


@checks_keys("generative-discriminative")
def test_generative_and_discriminative_keys():
    ref = reference("generative-discriminative")
    for each, methods, d, v, examples, before, after, floors, bayes in drawn(
        "generative-discriminative", "methods features values examples before after floors bayes"
    ):
        assert key(each, "kinds") == {"bayes", "lda", "mixture", "words"} & set(methods)
        X = np.tile(np.arange(v)[:, None], d)
        tables = CategoricalNB().fit(X, np.arange(v) % 2).feature_log_prob_
        design = np.c_[np.ones(v), np.hstack([np.eye(v)[column, 1:] for column in X.T])]
        cells = np.empty((2, *[v] * d)).size
        counts = [cells - 1, 1 + sum(table[:, 1:].size for table in tables), design.shape[1]]
        assert list(key(each, "counts")) == counts
        slow, fast = key(each, "needs") / examples
        assert (before**slow, before * fast) == approx((after, after))
        errors = np.array(ref.curves(ref.SIZES, floors, bayes))
        finding = "hold" if np.ptp(errors[:, -1]) < 0.005 else "fail"
        assert key(each, "reading") == {f"{'AB'[errors[:, 0].argmin()]}-{finding}"}


def counted_cost(task, model, n=10**6, d=10**4, s=10**3, T=100):
    terms = {"bayes": 4 * d + 1, "logistic": d + 1, "quadratic": 1 + 2 * d + d * (d - 1) / 2}
    kept = (terms | {"neighbour": n * (d + 1), "svm": s * (d + 1) + 1})[model]
    return kept * n * (1 if model == "bayes" else T) if task == "train" else kept


@checks_keys("classifier-costs")
def test_costs_agree_with_counts():
    sizes = {"n": 10**6, "d": 10**4, "s": 10**3, "T": 100}
    for each, matched, scaled, n, d, more in drawn(
        "classifier-costs", "matched scaled rows columns more"
    ):
        for task, (order,) in zip(matched, key(each, "orders"), strict=True):
            factors = order.replace("d**2", "d*d").split("*")
            for name, size in sizes.items():
                ratio = counted_cost(*task, **{name: 2 * size}) / counted_cost(*task)
                assert ratio == approx(2 ** factors.count(name), rel=0.01)
        larger = {"n": more[0] * sizes["n"], "d": more[1] * sizes["d"]}
        ratios = [counted_cost(*task, **larger) / counted_cost(*task) for task in scaled]
        assert key(each, "growth") == approx(ratios, rel=0.01)
        X, y = np.random.default_rng(0).normal(size=(n, d)), np.arange(n) % 2
        bayes, terms = GaussianNB().fit(X, y), PolynomialFeatures().fit(X).n_output_features_
        kept = [X.size + y.size, bayes.theta_.size + bayes.var_.size + 1, terms]
        assert list(key(each, "memory")) == kept


@checks_keys("svm-margin")
def test_the_margin_agrees_with_scikit_learn():
    for each, X, y, new, sign in drawn("svm-margin", "X y new sign", 12):
        model = SVC(kernel="linear", C=1e6, tol=1e-9).fit(X, y)
        assert key(each, "support") == {f"point-{k + 1}" for k in model.support_}
        assert key(each, "weights") == approx([*model.coef_[0], *model.intercept_], abs=1e-3)
        sides = 2 if each.params["measure"] == "edge-to-edge" else 1
        nearest = abs(model.decision_function(X)).min() / np.linalg.norm(model.coef_)
        assert key(each, "margin") == approx(sides * nearest, abs=1e-3)
        scores = [model.decision_function([new])[0], -sign]
        loss, power = 2 * hinge_loss([sign, -sign], scores), 1 + (each.params["slack"] == "squared")
        assert key(each, "hinge") == approx(loss**power, abs=5e-3)


@checks_keys("kernel-features")
def test_the_feature_map_gives_the_kernel():
    for each, gain, offset, u, v, features, degree in drawn(
        "kernel-features", "gain offset u v features degree"
    ):
        X = np.vstack([u, v, np.random.default_rng(0).normal(size=(6, 2))])
        phi = PolynomialFeatures().fit_transform(X)[:, [3, 4, 5, 1, 2, 0]] * key(each, "scales")
        assert phi @ phi.T == approx(polynomial_kernel(X, degree=2, gamma=gain, coef0=offset))
        assert key(each, "distance") == approx(np.sum((phi[0] - phi[1]) ** 2))
        terms = combinations_with_replacement(range(features + 1), degree)
        assert key(each, "size") == sum(1 for _ in terms)


class PooledBayes:
    def __init__(self, params):
        self.params = params

    def fit(self, X, y):
        self.model = model = GaussianNB(var_smoothing=0).fit(X, y)
        sizes = model.class_count_
        shares = {
            "mean-square": sizes / len(y),
            "unbiased": sizes / (len(y) - 2),
            "mean-of-classes": np.full(2, 0.5),
            "mean-of-unbiased": sizes / (sizes - 1) / 2,
        }
        model.var_[:] = shares[self.params["pooling"]] @ model.var_
        extra = self.params["prior_count"]
        model.class_prior_ = (sizes + extra) / (len(y) + 2 * extra)
        probes = np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])])
        odds = np.diff(model.predict_joint_log_proba(probes)).ravel()
        self.intercept_, self.coef_ = odds[0], odds[1:] - odds[0]

    def predict(self, X):
        return self.model.predict(X)


class ScoreAsProbability(PooledBayes):
    def predict(self, X):
        return X @ self.coef_ + self.intercept_ > 0.5


def test_comparing_the_log_odds_with_a_half_earns_nothing():
    for seed in range(4):
        each = variant("gaussian-naive-bayes", seed)
        mark = mark_code(each, "code", partial(ScoreAsProbability, each.params), seed)
        assert mark.credit == 0


class Descent:
    """The recipe that the statement promises is enough."""

    def __init__(self, params, lam):
        factor = {"half": 0.5, "one": 1, "two": 2, "four": 4}[params["factor"]]
        self.params, self.strength = params, lam * factor

    def fit(self, X, y):
        self.coef_, self.intercept_ = np.zeros(X.shape[1]), 0.0
        t = targets_of(self.params, y)
        for _ in range(1000):
            errors = (special.expit(X @ self.coef_ + self.intercept_) - t) / len(y)
            self.coef_ -= 0.5 * (errors @ X + 2 * self.strength * self.coef_)
            self.intercept_ -= 0.5 * errors.sum()

    def predict(self, X):
        return targets_of(self.params, (X @ self.coef_ > -self.intercept_).astype(int))


class QuasiNewton(Descent):
    def fit(self, X, y):
        t = targets_of(self.params, y)

        def loss(v):
            z = X @ v[1:] + v[0]
            logs = t * special.log_expit(z) + (1 - t) * special.log_expit(-z)
            return -np.mean(logs) + self.strength * v[1:] @ v[1:]

        best = optimize.minimize(loss, np.zeros(X.shape[1] + 1)).x
        self.intercept_, self.coef_ = best[0], best[1:]


def compact_map(params, X, c):
    a, b, (rows, columns) = params["inner"], params["outer"], np.triu_indices(X.shape[1], 1)
    pairs = np.sqrt(2) * a * X[:, rows] * X[:, columns]
    return b**0.5 * np.c_[np.full(len(X), c), np.sqrt(2 * a * c) * X, a * X**2, pairs]


@pytest.mark.slow
@checks_keys()
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("bag-of-words", LibraryWords),
        ("gaussian-naive-bayes", PooledBayes),
        ("logistic-likelihood", penalised),
        ("logistic-fit", Descent),
        ("logistic-fit", QuasiNewton),
        ("kernel-features", compact_map),
    ],
)
def test_other_implementations_earn_full_marks(name, peer):
    for seed, each in enumerate(with_every_option(name)):
        assert mark_code(each, "code", partial(peer, each.params), seed).verdict == "correct"


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "bag-of-words",
        "gaussian-naive-bayes",
        "logistic-likelihood",
        "logistic-fit",
        "kernel-features",
    ],
)
def test_the_usual_bugs_fail_at_least_half_of_the_inputs(name):
    for each in with_every_option(name):
        for mistake, code in each.parts["code"].mistakes.items():
            mark = mark_code(each, "code", code)
            assert mark.credit <= 0.5 and mark.mistake == mistake
