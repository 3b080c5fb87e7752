"""The keys of the problems on kernels, each checked by an independent method."""

from itertools import count, product

import numpy as np
import pytest
from pytest import approx
from scipy import optimize
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Perceptron, Ridge
from sklearn.metrics import pairwise
from sklearn.svm import SVC

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    variants,
    with_every_option,
    with_model,
)
from etude.derive import value_at
from etude.formula import write


def svm_factors(params):
    """Return the factor of the squared length of w, and that of each point's slack."""
    c = params["constant"]
    penalty, cost = {
        "half and C": (0.5, c),
        "one and C": (1, c),
        "1/(2C)": (0.5 / c, 1),
        "lambda/2": (c / 2, 1),
        "lambda": (c, 1),
    }[params["scaling"]]
    shares = {"sum": np.ones(6), "mean": np.ones(6) / 6, "weighted sum": params["importance"]}
    return penalty, cost * shares[params["slacks"]]


def svm_value(each, part, alpha):
    ref, params = reference("svm-dual"), each.params
    data = {ref.x: params["X"], ref.y: params["y"], ref.s: params["importance"], ref.alpha: alpha}
    return value_at(data | dict.fromkeys([ref.C, ref.lam], params["constant"]))(key(each, part))


@pytest.mark.slow
@checks_keys("svm-dual")
def test_the_multipliers_are_those_of_scikit_learn_and_close_the_duality_gap():
    for each in with_every_option("svm-dual"):
        X, y, alpha = (each.params[name] for name in ("X", "y", "alpha"))
        penalty, costs = svm_factors(each.params)
        fit = SVC(kernel="linear", tol=1e-9).fit(X, y, sample_weight=costs / (2 * penalty))
        w, margins = fit.coef_[0], y * fit.decision_function(X)
        assert key(each, "values") == approx(w, abs=1e-4)
        assert svm_value(each, "weights", alpha) == approx(w, abs=1e-4)
        assert key(each, "intercept") == approx(fit.intercept_[0], abs=1e-4)
        places = np.select([margins < 0.99, margins > 1.01], ["inside", "outside"], "on")
        assert key(each, "places") == [{place} for place in places]
        primal = penalty * w @ w + costs @ np.maximum(0, 1 - margins)
        assert svm_value(each, "dual", alpha) == approx(primal, rel=1e-3)


@pytest.mark.slow
@checks_keys("svm-dual")
def test_the_dual_with_squared_slacks_is_the_minimum_of_the_lagrangian():
    def lagrangian(unknowns, X, y, alpha, penalty, costs):
        w, slacks = unknowns[:2], unknowns[2:]  # b drops out, since the multipliers are feasible
        return penalty * w @ w + costs @ slacks**2 + alpha @ (1 - slacks - y * (X @ w))

    for each in with_every_option("svm-dual"):
        X, y, alpha = (each.params[name] for name in ("X", "y", "alpha"))
        least = optimize.minimize(lagrangian, np.zeros(8), (X, y, alpha, *svm_factors(each.params)))
        assert svm_value(each, "squared", alpha) == approx(least.fun, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "typed",
    [
        r"\sum_i \alpha_i - \frac{1}{2\lambda} \sum_{i,j} \alpha_i \alpha_j y_i y_j x_i^T x_j",
        "sum(alpha) - norm(sum(alpha_i y_i x_i))^2/(2 lam)",
        "sum_i alpha_i - 1/(2*lambda) * sum_i sum_j alpha_i alpha_j y_i y_j <x_i, x_j>",
    ],
)
def test_the_usual_spellings_of_the_dual_are_right(typed):
    assert marks(with_model("svm-dual", scaling="lambda/2"), dual=typed)["dual"].credit == 1


def ridge_by_scikit_learn(params, X, y, Z, lam, c):
    """Return the Gram matrix, the coefficients and the predictions."""
    kernel = {
        "Gaussian": lambda A: pairwise.rbf_kernel(A, X, gamma=0.5 / c**2),
        "exponential": lambda A: np.exp(-cdist(A, X) / c),
        "Cauchy": lambda A: c**2 / (c**2 + cdist(A, X, "sqeuclidean")),
        "quadratic": lambda A: pairwise.polynomial_kernel(A, X, degree=2, gamma=1 / c),
    }[params["kernel"]]
    divisor = {"sum": 1, "half sum": 2, "mean": len(y), "half mean": 2 * len(y)}[params["fit"]]
    strength = lam * divisor / params["divisor"]
    if params["penalty"] == "function":
        alpha = KernelRidge(alpha=strength, kernel="precomputed").fit(kernel(X), y).dual_coef_
    else:
        alpha = Ridge(strength, fit_intercept=False).fit(kernel(X), y).coef_
    return kernel(X), alpha, kernel(Z) @ alpha


@pytest.mark.slow
@checks_keys("kernel-ridge")
def test_kernel_ridge_agrees_with_scikit_learn():
    ref = reference("kernel-ridge")
    for each in with_every_option("kernel-ridge"):
        X, y, new, lam, c = (each.params[name] for name in ("X", "y", "new", "lam", "c"))
        gram, alpha, predicted = ridge_by_scikit_learn(each.params, X, y, [new], lam, c)
        assert value_at({ref.K: gram, ref.y: y, ref.lam: lam})(key(each, "formula")) == approx(
            alpha
        )
        assert key(each, "alpha") == approx(alpha)
        assert key(each, "prediction") == approx(predicted[0])

        def predict(*arguments, params=each.params):
            return ridge_by_scikit_learn(params, *arguments)[2]

        assert mark_code(each, "code", predict).credit == 1


def is_always_a_kernel(function):
    """Try a few pairs of kernels on points that include the origin."""
    points = np.vstack([np.zeros(2), np.random.default_rng(0).normal(size=(7, 2))])
    kernels = [np.dot, lambda x, z: 2 * np.exp(-(x - z) @ (x - z))]
    for k, h in product(kernels, repeat=2):
        gram = np.array([[function(x, z, k, h) for z in points] for x in points])
        if not np.allclose(gram, gram.T) or np.linalg.eigvalsh(gram)[0] < -1e-8:
            return False
    return True


CANDIDATES = {
    "sum": lambda x, z, k, h: 2 * k(x, z) + 3 * h(x, z),
    "product": lambda x, z, k, h: k(x, z) * h(x, z),
    "cube": lambda x, z, k, h: (1 + k(x, z)) ** 3,
    "exp": lambda x, z, k, h: np.exp(k(x, z)),
    "reflected": lambda x, z, k, h: k(-x, -z),
    "rescaled": lambda x, z, k, h: x[0] * z[0] * k(x, z),
    "cosine": lambda x, z, k, h: np.cos(x[0] - z[0]),
    "lengths": lambda x, z, k, h: np.hypot(*x) * np.hypot(*z),
    "anchored": lambda x, z, k, h: k(x, 0 * x) * k(z, 0 * z),
    "difference": lambda x, z, k, h: k(x, z) - h(x, z),
    "shifted": lambda x, z, k, h: k(x, z) - 1,
    "negated-exp": lambda x, z, k, h: np.exp(-k(x, z)),
    "half-reflected": lambda x, z, k, h: k(x, -z),
    "distance": lambda x, z, k, h: (x - z) @ (x - z),
    "growing": lambda x, z, k, h: np.exp((x - z) @ (x - z)),
    "cosine-of-sum": lambda x, z, k, h: np.cos(x[0] + z[0]),
    "added-lengths": lambda x, z, k, h: np.hypot(*x) + np.hypot(*z),
    "asymmetric": lambda x, z, k, h: x[0] * z[1],
}


@checks_keys("valid-kernels")
def test_the_kernels_are_those_whose_gram_matrices_have_no_negative_eigenvalue():
    valid = {name for name, function in CANDIDATES.items() if is_always_a_kernel(function)}
    assert valid == reference("valid-kernels").VALID.keys()
    assert CANDIDATES.keys() == reference("valid-kernels").CANDIDATES.keys()
    for each in variants("valid-kernels", 3):
        assert key(each, "valid") == valid & set(each.params["listed"])


@checks_keys("valid-kernels")
def test_the_induced_kernel_is_the_inner_product_of_the_new_features():
    x, z, u = np.random.default_rng(0).normal(size=(3, 2))
    phi, psi = np.exp, np.cos

    def features(point, first, second):
        one = {
            "pulled": phi(point) - 3 * phi(u),
            "normalised": phi(point) / np.hypot(*phi(point)),
            "centred": phi(point) - phi(u),
            "shifted": phi(point) + phi(u),
        }
        other = {
            "mixed": phi(point),
            "squared": psi(point),
            "with inputs": point,
            "anchored": phi(u),
        }
        return np.r_[one[first], np.kron(other[second], psi(point))]

    names = {"x": x, "z": z, "u": u, "a": 3, "sqrt": np.sqrt}
    names |= {"k": lambda p, q: phi(p) @ phi(q), "h": lambda p, q: psi(p) @ psi(q)}
    for each in with_every_option("valid-kernels"):
        blocks = each.params["first"], each.params["second"]
        source = write(key(each, "induced")).replace("x^T*z", "(x @ z)").replace("^", "**")
        assert eval(source, names) == approx(features(x, *blocks) @ features(z, *blocks))


SHAPES = {
    "box": lambda r: 1.0 * (r <= 1),
    "parabola": lambda r: np.clip(1 - r**2, 0, 1),
    "cubic": lambda r: np.clip(1 - r**3, 0, 1),
    "quartic": lambda r: 1 / (1 + r**4),
    "capped": lambda r: 1 / np.maximum(r, 1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_counterexample_is_right_just_if_its_quadratic_form_is_negative(shape):
    each, rng = with_model("valid-kernels", shape=shape), np.random.default_rng(0)
    low, width, verdicts = each.params["low"], each.params["width"], set()
    for _ in range(12):
        points = low + width * np.cumsum(rng.uniform(0.3, 0.9, 3))
        values, vectors = np.linalg.eigh(SHAPES[shape](abs(points[:, None] - points) / width))
        for value, weights in zip(values[:2], vectors.T, strict=False):
            mark = marks(each, counterexample=[points, weights])["counterexample"]
            assert mark.credit == (value < -1e-12)
            verdicts.add(mark.verdict)
    assert verdicts == {"correct", "incorrect"}


def test_a_counterexample_is_read_exactly_and_must_be_in_range():
    each = with_model("valid-kernels", shape="box")
    low, width = each.params["low"], each.params["width"]

    def verdict(answer):
        return marks(each, counterexample=answer)["counterexample"].verdict

    for start in ("1/3", "0.1", "0.7"):  # each gap is exactly the width
        assert (
            verdict([[f"{low + k * width} + {start}" for k in range(3)], [1, -1, 1]]) == "correct"
        )
    assert verdict([[low - width, low, low + width], [1, -1, 1]]) == "incorrect"
    for unreadable in ([low, low + width], [[low] * 3, [1, np.nan, 1]], "no"):
        assert verdict(unreadable) == "unreadable"


def perceptron_by_loops(params, X, y, updates):
    """Return the rows that cause an update, and the output."""
    V = np.c_[X, np.ones(len(X))] if params["inputs"] == "with ones" else X
    w, rows, visits = np.zeros(V.shape[1]), [], count()
    while len(rows) < updates and min(y * (V @ w)) <= params["threshold"]:
        order = {
            "in turn": (visit % len(y) for visit in visits),
            "first": range(len(y)),
            "worst": np.argsort(y * (V @ w), kind="stable"),
        }[params["order"]]
        rows.append(next(i for i in order if y[i] * (V[i] @ w) <= params["threshold"]))
        w = w + y[rows[-1]] * V[rows[-1]]
    return rows, w


@checks_keys("perceptron")
def test_the_perceptron_agrees_with_plain_loops_and_keeps_its_bound():
    for each in with_every_option("perceptron"):
        X, y, u = (each.params[name] for name in ("X", "y", "separator"))
        rows, output = perceptron_by_loops(each.params, X, y, 4)
        assert list(key(each, "points") - 1) == rows
        assert key(each, "weights") == approx(output)

        V = np.c_[X, np.ones(5)][:, :3]
        radius, distance = np.linalg.norm(V, axis=1).max(), abs(V @ u).min() / np.linalg.norm(u)
        bound = (radius**2 + 2 * each.params["threshold"]) / distance**2
        assert key(each, "bound") == approx(bound)
        assert len(perceptron_by_loops(each.params, X, y, 10_000)[0]) <= bound

        def train(*arguments, params=each.params):
            return perceptron_by_loops(params, *arguments)[1]

        assert mark_code(each, "code", train).credit == 1


@pytest.mark.parametrize("order", ["in turn", "first", "worst"])
def test_a_perceptron_with_another_threshold_loses_marks(order):
    def credit(threshold):
        params = each.params | {"threshold": threshold}
        return mark_code(each, "code", lambda *case: perceptron_by_loops(params, *case)[1]).credit

    each = with_model("perceptron", order=order, threshold=1)
    assert max(credit(0), credit(2)) < 0.65
    assert credit(1 - 1e-9) < credit(1) == 1  # < in the place of <=


def test_the_usual_perceptron_is_that_of_scikit_learn():
    each = with_model("perceptron", order="in turn", inputs="with ones", threshold=0)
    X, y = each.params["X"], each.params["y"]
    fit = Perceptron(shuffle=False, tol=None).fit(X, y)
    assert key(each, "code")(X, y, 1000) == approx([*fit.coef_[0], *fit.intercept_])
