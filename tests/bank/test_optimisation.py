"""The keys of the optimisation problems, each checked by an independent method."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats
from sklearn.linear_model import SGDRegressor
from sklearn.utils import gen_batches

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
    with_params,
)
from etude.derive import value_at


def differences(f, at, h=1e-5):
    return np.array([(f(at + step) - f(at - step)) / (2 * h) for step in h * np.eye(len(at))])


@checks_keys("matrix-gradients")
@checks_keys("matrix-gradients")
def test_shapes_agree_with_numpy():
    ref, size = reference("matrix-gradients"), {5: "n", 3: "d", 1: "1"}
    shapes = {"X": (5, 3), "A": (3, 3), "w": (3, 1), "b": (3, 1), "y": (5, 1)}
    arrays = {name: np.ones(shape) for name, shape in shapes.items()}
    arrays |= {f"{name}'": array.T for name, array in arrays.items()}
    for each in ref.PRODUCTS:
        try:
            found = np.linalg.multi_dot([arrays[name] for name in each.split()]).shape
        except ValueError:
            assert ref.shape(each) == "undefined"
        else:
            assert ref.shape(each) == size[found[0]] + size[found[1]]
    for each in variants("matrix-gradients", 2):
        assert key(each, "shapes") == [{ref.shape(product)} for product in each.params["products"]]


def objective(penalty, weight, form, X, y, A, b):
    def f(w):
        other = {"anchor": w - b, "target": A @ w - b, "fixed": A @ w - w}[penalty]
        return np.sum((X @ w - y) ** 2) + weight * np.sum(other**2) + form * w @ A @ w

    return f


@checks_keys("matrix-gradients")
def test_matrix_gradients_agree_with_finite_differences():
    ref = reference("matrix-gradients")
    for each in variants("matrix-gradients", 5):
        _, penalty, weight, form, data = each.params.values()
        *fixed, w = data.values()
        f = objective(penalty, weight, form, *fixed)
        assert key(each, "value") == pytest.approx(differences(f, w), abs=1e-5)
        on_data = value_at({getattr(ref, name): value for name, value in data.items()})
        squares = objective(penalty, weight, 0, *fixed)(w)
        assert on_data(key(each, "expand")[-1]) == pytest.approx(squares)


@checks_keys("matrix-gradients")
def test_matrix_algebra_may_be_typed_in_other_forms():
    data = {"X": [[1, 2], [1, -1], [2, 1]], "y": [1, 2, 1], "A": [[1, 2], [-1, 1]]}
    data = {name: np.array(value) for name, value in (data | {"b": [1, 2], "w": [2, 1]}).items()}
    own = {"penalty": "anchor", "weight": 3, "form": 2, "data": data}
    each = with_params("matrix-gradients", **variant("matrix-gradients").params | own)
    lines = [
        "norm(X w - y)^2 + 3 norm(w - b)^2",
        "(X w)^T (X w - y) - y^T (X w - y) + 3 w^T (w - b) - 3 b^T (w - b)",
        "(X w)^T (X w) - 2 y^T X w + y^T y + 3 w^T w - 6 dot(b, w) + 3 b^T b",
    ]
    right = marks(each, expand=lines, gradient="2 X^T (X w - y) + 6 (w - b) + 2 (A + A^T) w")
    assert right["expand"].verdict == right["gradient"].verdict == "correct"
    assert marks(each, expand=lines[:1])["expand"].credit == 0
    slip = marks(each, gradient="2 X^T (X w - y) + 6 (w - b) + 4 A w", value=[42, 12])
    assert (slip["gradient"].mistake, slip["value"].credit) == ("assumed-symmetric", 1)


def test_the_chord_gap_is_right_in_any_factored_form():
    for each in variants("convexity-proof", 4):
        a, b = each.params["coefficients"]
        q, last = np.polynomial.Polynomial([0, b, a]), key(each, "gap")[-1]
        found = sympy.lambdify(sorted(last.free_symbols, key=str), last)(0.3, 2, -5)
        assert found == pytest.approx(0.3 * q(2) + 0.7 * q(-5) - q(0.3 * 2 - 0.7 * 5))
        lines = [f"{a} t (1 - t) (x^2 - 2 x y + y^2)", f"{a} (y - x)^2 (1 - t) t"]
        assert marks(each, gap=lines)["gap"].verdict == "correct"


@pytest.mark.parametrize(
    ("name", "orders"),
    [("sum", 2), ("maximum", 6), ("affine", 1), ("increasing", 3), ("sublevel", 2)],
)
def test_every_valid_order_of_a_proof_is_accepted_and_no_other(name, orders):
    each = with_params("convexity-proof", claim=name, weights=[2, 3], coefficients=(2, 3))
    proof = each.parts["proof"]
    credits = [
        proof.compare(proof.written(order), proof.key).credit for order in permutations(proof.key)
    ]
    assert credits.count(1) == orders
    for false in proof.mistakes:
        mark = marks(each, proof=[proof.key[0], false, *proof.key[1:]])["proof"]
        assert mark.credit < 1 and mark.mistake == false


def random_convex(rng):
    slopes, offsets = rng.normal(size=(2, 3, 1))
    return lambda x: special.logsumexp(slopes * x + offsets, axis=0) - 2


def is_convex(values):
    return np.diff(values, 2).min() > -1e-11 * abs(values).max()


def test_convexity_rules_agree_with_second_differences():
    ref, rng = reference("convexity-rules"), np.random.default_rng(0)
    grid = np.linspace(-3, 3, 601)
    for name, operation in ref.OPERATIONS.items():
        for a, b in permutations(range(2, 8), 2):
            refuting = [
                pair
                for pair, (_, f, g) in ref.PAIRS.items()
                if not is_convex(operation.combine(a, b, f, g, grid))
            ]
            assert bool(refuting) == bool(operation.fallacy)
            assert ref.reasons(name, a, b) == (refuting or operation.rules.split())
        pairs = [(random_convex(rng), random_convex(rng)) for _ in range(25)]
        safe = all(is_convex(operation.combine(2, 3, *pair, grid)) for pair in pairs)
        assert safe == (not operation.fallacy), name


@checks_keys("convexity-rules")
def test_the_minimum_of_convex_functions_need_not_be_convex():
    names = ["min", "max", "square", "sum", "floor"]
    each = with_params("convexity-rules", names=names, a=2, b=3, subject=("min", -1, 1))
    for first, last in (("lines", "max"), ("mixed", "outer")):
        assert marks(each, claims=[first, "max", "parabolas", "sum", last])["claims"].credit == 1
    mark = marks(each, claims=["max", "max", "parabolas", "sum", "max"])["claims"]
    assert mark.credit < 1 and mark.mistake == "min-as-max"
    for right in ([-1, 1, 0.5], [0.5, -1, "1/3"]):
        assert marks(each, chord=right)["chord"].verdict == "correct"
    for wrong in ([1, 3, 0.5], [-1, 1, 1], [-1, 1, 2], [0.1, 0.1, 0.3], [-9, 9, 0.5]):
        assert marks(each, chord=wrong)["chord"].verdict == "incorrect"
    assert marks(each, chord=[1, 2])["chord"].verdict == "unreadable"


def size_factor(params, t):
    """Return the factor of the step size at step t."""
    sizes = {
        "constant": 1,
        "harmonic": 1 / t,
        "geometric": 0.8**t / 0.8,
        "slow harmonic": 1 / (1 + (t - 1) / 4),
        "fast geometric": 0.6**t / 0.6,
        "linear": max(1, 11 - t) / 10,
    }
    return sizes[params["schedule"]]


@checks_keys("gradient-descent")
def test_gradient_descent_agrees_with_finite_differences():
    ref = reference("gradient-descent")
    for each in with_every_option("gradient-descent"):
        (a, b, c, d), point, rate, (heads, tails), guess, *_ = each.params.values()
        form = np.array([[a, b], [0, c]])
        at_start = value_at({ref.u: point[0], ref.v: point[1]})(key(each, "gradient"))
        assert at_start == pytest.approx((form + form.T) @ point + [d, 0])
        for t, part in enumerate(("first", "second"), 1):
            slope = differences(lambda w, Q=form, d=d: w @ Q @ w + d * w[0], point)
            point = point - size_factor(each.params, t) * rate * slope
            assert key(each, part) == pytest.approx(point, abs=1e-7)
        down, up = stats.binom.logpmf(heads, heads + tails, [guess - 1e-6, guess + 1e-6])
        assert key(each, "ascent") == pytest.approx(guess + 0.01 * (up - down) / 2e-6)


@checks_keys("gradient-descent")
def test_a_descent_that_works_in_place_earns_full_marks():
    def in_place(params, gradient, start, rate, steps, ascend):
        for t in range(1, steps + 1):
            start += size_factor(params, t) * (rate if ascend else -rate) * gradient(start)
        return list(start)

    for each in with_every_option("gradient-descent"):
        assert mark_code(each, "code", partial(in_place, each.params)).verdict == "correct"


def descend(slope, w, rate, steps):
    path = [w]
    for _ in range(steps):
        path.append(path[-1] - rate * slope(path[-1]))
    return np.array(path)


@checks_keys("step-size")
def test_step_size_limits_are_where_descent_begins_to_diverge():
    ref = reference("step-size")
    for each in variants("step-size"):
        a, best, start, rates, runs, (square, mixed) = each.params.values()
        f = np.polynomial.Polynomial([0, -2 * a * best, a])
        assert optimize.minimize_scalar(f).x == pytest.approx(best)
        for run, (name,) in zip(runs, key(each, "plots"), strict=True):
            path = descend(f.deriv(), start, rates[int(name)], 6)
            assert ref.iterates(a, best, start, rates[run]) == pytest.approx(path, abs=1e-8)
            factor = key(each, "factor").subs(ref.eta, rates[run])
            assert float(factor) == pytest.approx((path[1] - best) / (start - best), abs=1e-9)

        def valley(w, square=square, mixed=mixed):
            return 2 * square * w + mixed * w[::-1]

        for share in (0.99, 1.01):
            line = descend(f.deriv(), start, share * key(each, "limit"), 400)[-1] - best
            plane = descend(valley, np.array([1, 0.0]), share * key(each, "plane"), 400)[-1]
            assert (abs(line) < 0.1) == (abs(plane).max() < 0.1) == (share < 1)


def mean_loss(params, X, y, w):
    return params["factor"] / 2 * np.mean((X @ w - y) ** 2)


@checks_keys("stochastic-gradient")
def test_stochastic_gradient_agrees_with_scikit_learn():
    for each in with_every_option("stochastic-gradient"):
        X, y, start, rate, picks, (n, size, epochs), factor = each.params.values()
        plain = {
            "alpha": 0,
            "fit_intercept": False,
            "learning_rate": "constant",
            "tol": None,
        }
        for count, part in enumerate(("first", "second"), 1):
            model = SGDRegressor(eta0=rate * factor, max_iter=1, shuffle=False, **plain)
            model.fit(X[picks[:count]], y[picks[:count]], coef_init=start.astype(float))
            assert key(each, part) == pytest.approx(model.coef_)
        full = differences(partial(mean_loss, each.params, X, y), start)
        assert key(each, "expected") == pytest.approx(full, abs=1e-7)
        assert key(each, "updates") == epochs * len(list(gen_batches(n, size)))


@checks_keys("stochastic-gradient")
def test_mini_batches_by_finite_differences_earn_full_marks():
    def peer(params, X, y, start, rate, size, orders):
        for order in orders:
            for batch in gen_batches(len(y), size):
                rows = order[batch]
                slope = differences(partial(mean_loss, params, X[rows], y[rows]), start, 1)
                start = start - rate * slope
        return start

    for seed, each in enumerate(with_every_option("stochastic-gradient")):
        assert mark_code(each, "code", partial(peer, each.params), seed).verdict == "correct"


def test_a_wrong_kind_of_step_costs_only_once():
    own = {"coefficients": [3, -2, 3, 1], "start": np.array([-1, -1]), "rate": 0.1}
    each = with_params("gradient-descent", tosses=[8, 4], guess=0.6, **own)
    for first, second, credit in [
        ([-1.3, -1.4], [-1.7, -1.98], 1),  # uphill twice
        ([-0.7, -0.54], [-0.488, -0.3136], 1),  # one variable at a time, twice
        ([-0.7, -0.6], [-0.9, -0.82], 0),  # uphill only the second time
    ]:
        found = marks(each, gradient="[6u - 2v + 1, 6v - 2u]", first=first, second=second)
        assert found["second"].credit == credit


@pytest.mark.parametrize("scale", [-1, 2])
def test_a_wrongly_scaled_gradient_costs_only_once(scale):
    each = with_model("stochastic-gradient", factor=1)
    X, y, start, rate, (i, j), *_ = each.params.values()
    first = start - scale * rate * (X[i] @ start - y[i]) * X[i]
    later = {
        "second": first - scale * rate * (X[j] @ first - y[j]) * X[j],
        "expected": scale * key(each, "expected"),
    }
    for given, credit in ((first, 1), (key(each, "first"), 0)):
        found = marks(each, first=given, **later)
        assert found["second"].credit == found["expected"].credit == credit
