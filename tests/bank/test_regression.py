"""The keys of the problems on regression, each checked by an independent method."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

from bank.laplace_spreads import LAPLACE_SPREADS
from bank_support import (
    BANK,
    accepts_its_reference,
    checks_keys,
    covering_variants,
    key,
    mark_code,
    marks,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
)
from etude.derive import positive, value_at
from etude.sandbox import pack


def drawn(each, names):
    return (each.params[name] for name in names.split())


def lowest(loss, low=-100, high=100):
    return optimize.minimize_scalar(loss, bounds=(low, high), options={"xatol": 1e-9})


@checks_keys("best-predictor")
def test_the_best_predictor_agrees_with_an_optimiser():
    for each in variants("best-predictor"):
        joint, values = drawn(each, "joint values")
        assert joint.sum() == pytest.approx(1)
        rows = [*joint, joint.sum(axis=0)]
        *given, blind = (lowest(lambda c, p=p, y=values: p @ (y - c) ** 2) for p in rows)
        assert key(each, "best") == pytest.approx([row.x for row in given], abs=1e-5)
        assert key(each, "risk") == pytest.approx(sum(row.fun for row in given))
        assert key(each, "blind") == pytest.approx(blind.fun)


@checks_keys("table-features")
def test_table_features_agree_with_pandas():
    for each in variants("table-features", 3):
        record, baseline, vehicle, ids = drawn(each, "record baseline vehicle ids")
        known, new = (
            pd.read_csv(each.files[name], index_col="id")
            for name in ("deliveries.csv", "new_deliveries.csv")
        )
        both = pd.concat([known, new]).fillna({"weight_kg": known.weight_kg.mean()})
        rush = both.departure.between("07:00", "09:59") | both.departure.between("16:00", "18:59")
        flags = pd.get_dummies(both.vehicle).drop(columns=baseline)
        X = pd.concat([both.distance_km, both.weight_kg, flags, rush], axis=1).astype(float)
        assert key(each, "row") == pytest.approx([1, *X.loc[int(record["id"])]])

        model = LinearRegression().fit(X.loc[known.index], known.minutes)
        assert key(each, "effect") == pytest.approx(model.coef_[X.columns.get_loc(vehicle)])
        assert marks(each, minutes=model.predict(X.loc[ids]))["minutes"].verdict == "correct"
        for unused in (["departure"], list(flags)):
            fewer = X.drop(columns=unused)
            model = LinearRegression().fit(fewer.loc[known.index], known.minutes)
            assert marks(each, minutes=model.predict(fewer.loc[ids]))["minutes"].credit == 0


@checks_keys("normal-equations")
def test_the_normal_equations_agree_with_scikit_learn():
    columns = reference("normal-equations").COLUMNS
    for each in with_every_option("normal-equations"):
        x, y, factor = drawn(each, "x y factor")
        order = 1 if each.params["ones"] == "first" else -1
        assert key(each, "gram")[::order, ::order].tolist() == [[4, sum(x)], [sum(x), sum(x * x)]]
        assert key(each, "moments")[::order].tolist() == [sum(y), sum(x * y)]
        model = LinearRegression().fit(x[:, None], y)
        assert key(each, "line") == pytest.approx([model.intercept_, *model.coef_])
        twice = LinearRegression().fit(np.outer(x, [1, factor]), y)
        assert key(each, "shared") == pytest.approx(twice.coef_)
        for name in each.params["columns"]:
            slopes = np.diff(columns[name][1](x)) / np.diff(x)
            assert (name in key(each, "singular")) == (np.ptp(slopes) < 1e-9)


def loss_divisor(params, n):
    return {"sum": 1, "half-sum": 2, "mean": n, "half-mean": 2 * n}[params["loss"]]


@checks_keys("normal-equations", "ridge-as-map")
def test_matrix_formulas_agree_with_finite_differences_and_scikit_learn():
    rng = np.random.default_rng(0)
    X, y, w = (rng.normal(size=shape).round(1) for shape in ((5, 2), 5, 2))

    def at(formula):
        data = {"X": X, "y": y, "w": w, "n": 5, "sigma": 3, "v": 9, "beta": 1 / 9}
        data |= {"tau": 2, "u": 4, "alpha": 1 / 4}
        used = [each for each in formula.free_symbols if each.name in data]
        return value_at({each: data[each.name] for each in used})(formula)

    slopes = optimize.approx_fprime(w, lambda w: np.sum((y - X @ w) ** 2))
    for each in with_every_option("normal-equations"):
        assert at(key(each, "gradient")) == pytest.approx(
            slopes / loss_divisor(each.params, 5), abs=1e-4
        )
    ridge = Ridge(9 / 4, fit_intercept=False).fit(X, y)
    for each in with_every_option("ridge-as-map"):
        assert at(key(each, "strength")) * loss_divisor(each.params, 5) == pytest.approx(9 / 4)
        assert at(key(each, "weights")) == pytest.approx(ridge.coef_)


@pytest.mark.slow
@checks_keys("gaussian-least-squares")
def test_gaussian_keys_agree_with_scipy():
    ref = reference("gaussian-least-squares")
    for each in with_every_option("gaussian-least-squares"):
        x, y, power, feature, offset = drawn(each, "x y power feature offset")
        column = x ** {"linear": 1, "square": 2, "root": 0.5}[feature]

        def cost(w, v, column=column, y=y, offset=offset):
            return -stats.norm.logpdf(y, w * column + offset, np.sqrt(v)).sum()

        at = value_at({ref.x: x, ref.y: y, ref.w: 1.5, ref.v: 3})
        assert at(key(each, "log_likelihood")) == pytest.approx(-cost(1.5, 3))
        slope = lowest(lambda w: cost(w, 1)).x
        assert key(each, "slope") == pytest.approx(slope)
        assert at(key(each, "solve")[-1].rhs) == pytest.approx(slope)
        assert key(each, "noise") == pytest.approx(lowest(lambda v, w=slope: cost(w, v), 1e-3).x)
        assert at(key(each, "uneven")) == pytest.approx(lowest(lambda w, v=x**power: cost(w, v)).x)


@checks_keys("ridge-as-map")
def test_ridge_is_the_peak_of_the_posterior():
    for each in with_every_option("ridge-as-map"):
        x, y, sigma, tau = drawn(each, "x y sigma tau")

        def cost(line, x=x, y=y, sigma=sigma, tau=tau):
            b, w = line
            return -stats.norm.logpdf(y, b + w * x, sigma).sum() - stats.norm.logpdf(w, 0, tau)

        assert key(each, "line") == pytest.approx(optimize.minimize(cost, [10, 0]).x, abs=1e-3)


def plain(name):
    """Return a variant with the first option of every choice."""
    return with_model(name, **BANK.problem(name).models.names({}))


def test_a_wrong_penalty_is_followed_through():
    typed = {"strength": "tau^2/sigma^2", "weights": "inv(X^T X + tau^2/sigma^2 I) X^T y"}
    found = marks(plain("ridge-as-map"), **typed)
    assert (found["strength"].mistake, found["weights"].credit) == ("ratio-inverted", 1)


def test_a_wrong_likelihood_is_followed_into_the_spread():
    each, typed = plain("gaussian-least-squares"), "-n/2 log(2 pi v^2) - sum((y - w x)^2)/(2v^2)"
    found = marks(
        each, log_likelihood=typed, slope=key(each, "slope"), noise=key(each, "noise") ** 0.5
    )
    assert found["noise"].credit == 1

    each, typed = plain("robust-regression"), "-n log(2b) - sum(|y - w x|)/(2b)"
    found = marks(
        each, log_likelihood=typed, slope=key(each, "slope"), scale=key(each, "scale") / 2
    )
    assert found["scale"].credit == 1


def least_absolute_slope(x, y):
    """Solve the linear programme in w and the positive and negative parts of the errors."""
    eye, bounds = np.eye(len(x)), [(None, None)] + [(0, None)] * 2 * len(x)
    costs = np.append(0, np.ones(2 * len(x)))
    return optimize.linprog(costs, A_eq=np.column_stack([x, eye, -eye]), b_eq=y, bounds=bounds).x[0]


@checks_keys("robust-regression")
def test_robust_keys_agree_with_scipy():
    ref = reference("robust-regression")
    for each in with_every_option("robust-regression"):
        x, y, odd, reading = drawn(each, "x y odd reading")
        symbol, stated = LAPLACE_SPREADS[each.params["spread"]]
        at = value_at({ref.x: x, ref.y: y, ref.w: 1.5, positive(symbol): stated(3)})
        expected = stats.laplace.logpdf(y, 1.5 * x, 3).sum()
        assert at(key(each, "log_likelihood")) == pytest.approx(expected)
        slope = least_absolute_slope(x, y)
        assert key(each, "slope") == pytest.approx(slope)
        scale = stats.laplace.fit(y - slope * x, floc=0)[1]
        assert key(each, "scale") == pytest.approx(stated(scale))
        moved = [*y[:odd], reading, *y[odd + 1 :]]
        squares = LinearRegression(fit_intercept=False).fit(x[:, None], moved).coef_[0]
        assert key(each, "outlier") == pytest.approx([least_absolute_slope(x, moved), squares])


def test_the_laplace_density_of_some_lecture_notes_is_marked_wrong():
    assert 2 * integrate.quad(lambda e: np.exp(-e / 6) / 6, 0, np.inf)[0] == pytest.approx(2)
    typed = "-n log(2b) - sum(abs(y_i - w x_i))/(2b)"
    mark = marks(plain("robust-regression"), log_likelihood=typed)["log_likelihood"]
    assert (mark.credit, mark.mistake) == (0, "two-in-exponent")


@checks_keys("polynomial-features")
def test_polynomial_models_agree_with_fitting_them():
    ref, points = reference("polynomial-features"), np.random.default_rng(0).normal(size=(60, 2))
    for each in variants("polynomial-features"):
        d, p, a, b, chosen = drawn(each, "d p a b chosen")
        powers = PolynomialFeatures(p).fit(np.ones((1, d))).powers_
        assert key(each, "full") == len(powers)
        assert key(each, "additive") == np.sum(np.count_nonzero(powers, axis=1) <= 1)
        designs = {
            "linear": PolynomialFeatures(1).fit_transform(points),
            "additive": np.c_[np.ones(60), *(points**k for k in range(1, p + 1))],
            "full": PolynomialFeatures(p).fit_transform(points),
        }
        for name, smallest in zip(chosen, key(each, "models"), strict=True):
            y = sympy.lambdify([ref.u, ref.v], ref.targets(a, b, p)[name])(*points.T)
            exact = (model for model, X in designs.items() if np.linalg.lstsq(X, y)[1] < 1e-9)
            assert smallest == {next(exact, "none")}


def stump(params, X, y):
    criterion = f"{params['loss']}_error"
    return DecisionTreeRegressor(criterion=criterion, max_depth=1, random_state=0).fit(X, y).tree_


@checks_keys("tree-split")
def test_the_split_agrees_with_scikit_learn():
    for each in covering_variants("tree-split", 8):
        x, y = drawn(each, "x y")
        tree = stump(each.params, x[:, None], y)
        assert key(each, "threshold") == tree.threshold[0]
        assert key(each, "means") == pytest.approx(tree.value.ravel()[1:])
        assert key(each, "gain") == pytest.approx(tree.impurity * tree.n_node_samples @ [1, -1, -1])


def test_every_best_split_is_right_and_no_other():
    code = variant("tree-split").parts["code"]
    X, y = np.array([[1.0], [2.0], [3.0]]), np.array([0.0, 5.0, 0.0])
    case, expected = pack((X, y)), code.use(code.key, X, y)
    for threshold in (0.5, 1, 1.9, 2, 2.5, 3):
        fault = code.fault(X[:, 0] <= threshold, case, expected)
        assert (fault is None) == (1 <= threshold < 3)


def additive_by_loops(params, X, degree):
    def column(j, k):
        x = X[:, j]
        base = {"centred": x - np.mean(x), "scaled": x / max(abs(x))}.get(params["basis"], x)
        return base**k / (special.factorial(k) if params["basis"] == "over-factorial" else 1)

    pairs = [(j, k) for j in range(X.shape[1]) for k in range(1, degree + 1)]
    if params["grouping"] == "by-power":
        pairs.sort(key=lambda pair: pair[1])
    return in_order(params, np.ones(len(X)), [column(*pair) for pair in pairs]).T


def in_order(params, constant, others):
    return np.array([constant, *others] if params["ones"] == "first" else [*others, constant])


def signed(params, intercept):
    return intercept if params["intercept"] == "added" else -intercept


def fit_by_scikit_learn(params, X, y):
    model = LinearRegression().fit(X, y)
    return in_order(params, signed(params, model.intercept_), model.coef_)


def fit_by_pseudoinverse(params, X, y):
    design = np.insert(X, 0, 1, axis=1)
    intercept, *slopes = np.linalg.pinv(design.T @ design) @ design.T @ y
    return in_order(params, signed(params, intercept), slopes)


class LibraryRidge:
    def __init__(self, params, lam, **options):
        self.params, self.lam, self.options = params, lam, options

    def fit(self, X, y):
        alpha = self.lam * loss_divisor(self.params, len(y))
        self.predict = Ridge(alpha, **self.options).fit(X, y).predict


def split_by_scikit_learn(params, X, y):
    tree = stump(params, X, y)
    return tree.feature[0], tree.threshold[0]


def split_at_a_value(params, X, y):
    def error(leaf):
        if params["loss"] == "squared":
            return leaf @ leaf - leaf.sum() ** 2 / len(leaf)
        return min(abs(leaf - each).sum() for each in leaf)

    def cost(split):
        left = X[:, split[0]] <= split[1]
        return error(y[left]) + error(y[~left])

    return min(((j, t) for j, x in enumerate(X.T) for t in x if t < x.max()), key=cost)


@checks_keys()
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("normal-equations", fit_by_scikit_learn),
        ("normal-equations", fit_by_pseudoinverse),
        ("ridge-as-map", LibraryRidge),
        ("ridge-as-map", partial(LibraryRidge, solver="lsqr", tol=1e-9)),
        ("polynomial-features", additive_by_loops),
        ("tree-split", split_by_scikit_learn),
        ("tree-split", split_at_a_value),
    ],
)
def test_other_implementations_earn_full_marks(name, peer):
    for seed, each in enumerate(covering_variants(name, 2)):
        assert accepts_its_reference(each)
        assert mark_code(each, "code", partial(peer, each.params), seed).verdict == "correct"


@pytest.mark.parametrize(
    "name", ["normal-equations", "ridge-as-map", "polynomial-features", "tree-split"]
)
def test_each_usual_bug_fails_many_inputs(name):
    for each in covering_variants(name, 1):
        for mistake, code in each.parts["code"].mistakes.items():
            mark = mark_code(each, "code", code)
            assert (mark.mistake, mark.credit < 0.4) == (mistake, True)


@checks_keys()
@pytest.mark.parametrize(
    ("name", "part", "typed"),
    [
        ("normal-equations", "gradient", "-2 X^T (y - X w)"),
        ("ridge-as-map", "strength", "lambda = (sigma/tau)^2"),
        ("ridge-as-map", "weights", "w = inv(X^T X + sigma^2/tau^2 I) X^T y"),
        ("ridge-as-map", "weights", "tau^2 X^T inv(tau^2 X X^T + sigma^2 I) y"),
        ("gaussian-least-squares", "log_likelihood", "-n/2 log(2 pi v) - sum((y - w x)^2)/(2v)"),
        ("gaussian-least-squares", "solve", ["sum(x y) = w sum(x^2)", "w = sum(x y)/sum(x^2)"]),
        ("robust-regression", "log_likelihood", "-n log(2b) - sum(|y_i - w x_i|)/b"),
    ],
)
def test_answers_typed_by_hand_are_right(name, part, typed):
    assert marks(plain(name), **{part: typed})[part].verdict == "correct"


@pytest.mark.parametrize(
    ("name", "options", "answers"),
    [
        ("normal-equations", {"loss": "half-mean"}, {"gradient": "1/n X^T(Xw - y)"}),
        (
            "ridge-as-map",
            {"noise": "precision", "prior": "variance", "loss": "mean"},
            {"strength": "1/(n beta u)", "weights": "inv(beta X^T X + I/u) beta X^T y"},
        ),
        (
            "gaussian-least-squares",
            {"feature": "root", "offset": 2},
            {"solve": ["sum(sqrt(x) (y - 2)) = w sum(x)", "w = sum(sqrt(x) (y - 2))/sum(x)"]},
        ),
        (
            "robust-regression",
            {"spread": "3 times rate"},
            {"log_likelihood": "n ln(1.5 lambda) - 3 lambda sum(|y - w x|)"},
        ),
    ],
)
def test_answers_typed_for_other_models_are_right(name, options, answers):
    found = marks(with_model(name, **options), **answers)
    assert {found[part].verdict for part in answers} == {"correct"}
