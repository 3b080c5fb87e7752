"""The keys of the problems on Gaussian vectors, each checked by an independent method."""

import numpy as np
import pytest
from numpy.linalg import inv
from scipy import optimize, special, stats

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    model_of,
    slope,
    variant,
    verdicts,
    with_every_option,
    with_model,
)
from etude.derive import value_at


def covariance_from(spread, numbers, subscript=""):
    letter = {"covariance": "Sigma", "precision": "Lambda", "factor": "L"}[spread]
    M = numbers[letter + subscript]
    return {"Sigma": M, "Lambda": inv(M), "L": M @ M.T}[letter]


def recorded(each):
    """Return the distribution of x, as a linear map of independent vectors in one long column."""
    numbers, eye = each.params["numbers"], np.eye(2)
    source = numbers["mu"], covariance_from(each.params["spread"], numbers)
    terms = {
        "scale": [(numbers["c"] * eye, source)],
        "blend": [(eye, source), (numbers["c"] * eye, source)],
        "contrast": [(eye, source), (-numbers["c"] * eye, source)],
        "sum": [(eye, source)] * numbers["m"],
        "average": [(eye / numbers["m"], source)] * numbers["m"],
        "noise": [(eye, source), (numbers["sigma"] * eye, (np.zeros(2), eye))],
    }[each.params["operation"]]
    mean = sum(B @ centre for B, (centre, _) in terms)
    return stats.multivariate_normal(mean, sum(B @ C @ B.T for B, (_, C) in terms))


@pytest.mark.slow
@checks_keys("gaussian-log-density")
def test_the_log_density_agrees_with_scipy():
    for each in with_every_option("gaussian-log-density"):
        numbers, symbols, right = each.params["numbers"], model_of(each).symbols, recorded(each)
        at, value = symbols.on(numbers), pytest.approx(right.logpdf(numbers["x"]))
        assert at(key(each, "covariance")) == pytest.approx(right.cov)
        assert at(key(each, "formula")) == value
        assert key(each, "value") == value
        assert key(each, "code")(*symbols.arguments(numbers)) == value
        assert at(key(each, "slope")) == pytest.approx(slope(right.logpdf, numbers["x"]), abs=1e-6)


@pytest.mark.slow
def test_a_log_density_may_be_written_in_the_usual_ways():
    each = with_model("gaussian-log-density", spread="factor", operation="scale")
    for formula in (
        "-d/2 log(2 pi) - d log(c) - log(abs(det(L))) - norm(inv(L)(x - c mu))^2 / (2c^2)",
        r"-\frac12 (\log|2\pi c^2 LL^T| + (x-c\mu)^T (c^2 LL^T)^{-1} (x-c\mu))",
    ):
        assert verdicts(each, covariance="c**2 * L @ L.T", formula=formula) == {"correct"}


@pytest.mark.slow
def test_a_density_that_underflows_costs_a_little():
    def code(x, mu, Lambda, m):
        return np.log(stats.multivariate_normal(mu, inv(Lambda) / m).pdf(x))

    each = with_model("gaussian-log-density", spread="precision", operation="average")
    assert 0.7 < mark_code(each, "code", code).credit < 1


def log_likelihood(each, numbers, mu, matrix):
    X, a, b, w = (numbers[name] for name in "Xabw")
    a, shared = a[:, None], matrix if each.params["spread"] == "covariance" else inv(matrix)
    means = {
        "weakened": a * mu + b,
        "concentrated": mu / a + b,
        "shifted": a * mu + a * b,
        "blended": a * mu + (1 - a) * b,
    }[each.params["signal"]]
    factors = (
        w ** {"weight": -1, "variance": 1, "deviation": 2, "sharpness": -2}[each.params["noise"]]
    )
    readings = zip(X, means, factors, strict=True)
    return sum(stats.multivariate_normal.logpdf(x, mean, c * shared) for x, mean, c in readings)


def check_estimates(each):
    numbers, model = each.params["numbers"], model_of(each)
    one, other = (np.array([0.5, -1]), np.array([[2, 1], [1, 3]])), (np.ones(2), np.eye(2) / 2)

    def at(part, mu, matrix):
        data = {symbol: (numbers | {"mu": mu})[name] for name, symbol in model.symbols.items()}
        return value_at(data | {model.unknown: matrix})(key(each, part))

    gap = log_likelihood(each, numbers, *one) - log_likelihood(each, numbers, *other)
    assert at("objective", *one) - at("objective", *other) == pytest.approx(gap)

    best = optimize.minimize(lambda mu: -log_likelihood(each, numbers, mu, one[1]), [0, 0]).x
    assert at("mean", *one) == pytest.approx(best, abs=1e-3)
    assert key(each, "value") == pytest.approx(best, abs=1e-3)

    matrix = at("matrix", *one)
    root = np.linalg.cholesky(matrix)

    def near(change):
        moved = root @ (np.eye(2) + change.reshape(2, 2))
        return log_likelihood(each, numbers, one[0], moved @ moved.T)

    assert slope(near, np.zeros(4)) == pytest.approx(0, abs=1e-5)
    arguments = model.symbols.arguments(numbers | {"mu": one[0]})
    assert key(each, "code")(*arguments) == pytest.approx(matrix)


@pytest.mark.slow
@checks_keys("gaussian-vector-mle")
def test_the_estimates_maximise_scipys_likelihood():
    for each in with_every_option("gaussian-vector-mle"):
        check_estimates(each)


@pytest.mark.slow
def test_a_log_likelihood_may_leave_out_only_what_holds_no_unknown():
    each = with_model("gaussian-vector-mle", signal="weakened", noise="weight", spread="covariance")
    short = "-n/2 log|Sigma| - 1/2 sum(w_i (x_i - a_i mu - b)^T Sigma^-1 (x_i - a_i mu - b))"
    answers = {
        "objective": f"{short} + d/2 sum(log(w_i)) - n d/2 log(2 pi)",
        "mean": r"\frac{\sum_i w_i a_i (x_i - b)}{\sum_i w_i a_i^2}",
        "matrix": r"\frac1n \sum_i w_i (x_i - a_i\mu - b)(x_i - a_i\mu - b)^T",
    }
    assert verdicts(each, **answers) == verdicts(each, objective=short) == {"correct"}
    assert marks(each, objective=f"{short} - mu^T mu")["objective"].credit == 0


@pytest.mark.slow
@checks_keys("gaussian-conditioning")
def test_conditioning_agrees_with_adding_precisions():
    for each in with_every_option("gaussian-conditioning"):
        numbers, eye = each.params["numbers"], np.eye(2)
        A, c, m, mu, y = (numbers[name] for name in ("A", "c", "m", "mu", "y"))
        prior = covariance_from(each.params["prior"], numbers)
        error = {
            "covariance": numbers["R"],
            "deviation": numbers["sigma"] ** 2 * eye,
            "precision": eye / numbers["beta"],
        }[each.params["error"]]
        gain, mixers = {
            "amplified signal": (c * A, [eye]),
            "amplified noise": (A, [c * eye]),
            "sum": (m * A, [eye] * m),
            "average": (A, [eye / m] * m),
        }[each.params["sensor"]]
        noise = sum(B @ error @ B.T for B in mixers)
        P = inv(prior) + gain.T @ inv(noise) @ gain
        mean = inv(P) @ (inv(prior) @ mu + gain.T @ inv(noise) @ y)

        at = model_of(each).symbols.on(numbers)
        assert at(key(each, "marginal")) == pytest.approx(gain @ prior @ gain.T + noise)
        assert at(key(each, "mean")) == pytest.approx(mean)
        assert at(key(each, "covariance")) == pytest.approx(inv(P))
        assert gain @ at(model_of(each).noiseless) == pytest.approx(y)
        assert key(each, "first") == pytest.approx([mean[0], inv(P)[0, 0]])
        shift = -P[0, 1] / P[0, 0] * (each.params["second"] - mean[1])
        assert key(each, "both") == pytest.approx([mean[0] + shift, 1 / P[0, 0]])


@pytest.mark.slow
def test_a_conditional_may_be_written_with_precisions():
    options = {"prior": "precision", "sensor": "average", "error": "precision"}
    answers = {
        "marginal": "A Lambda^-1 A^T + I/(m beta)",
        "mean": "inv(Lambda + m beta A^T A)(Lambda mu + m beta A^T y)",
        "covariance": r"(\Lambda + m \beta A'A)^{-1}",
    }
    assert verdicts(with_model("gaussian-conditioning", **options), **answers) == {"correct"}


def posterior_log_odds(each, subscripts):
    """Return the log-odds by Bayes' rule, with the matrices that have these subscripts."""
    numbers = each.params["numbers"]
    mu, delta, p = numbers["mu"], numbers["delta"], numbers["p"]
    means = {
        "free": (numbers["mu_0"], numbers["mu_1"]),
        "shifted": (mu, mu + delta),
        "centred": (mu - delta, mu + delta),
    }[each.params["means"]]
    share = numbers["n_1"] / (numbers["n_0"] + numbers["n_1"])
    chance = {"chance": p, "ratio": 1 / (1 + numbers["r"]), "counts": share}[each.params["prior"]]
    zero, one = (
        stats.multivariate_normal(mean, covariance_from(each.params["spread"], numbers, subscript))
        for mean, subscript in zip(means, subscripts, strict=True)
    )
    return lambda x: special.logit(chance) + one.logpdf(x) - zero.logpdf(x)


@pytest.mark.slow
@checks_keys("discriminant-boundaries")
def test_the_boundaries_agree_with_bayes_rule():
    for each in with_every_option("discriminant-boundaries"):
        numbers, model = each.params["numbers"], model_of(each)
        value = pytest.approx(posterior_log_odds(each, ["_0", "_1"])(numbers["x"]))
        assert model.symbols.on(numbers)(key(each, "odds")) == value
        assert key(each, "value") == value

        linear, at = posterior_log_odds(each, ["", ""]), model.linear_symbols.on(numbers)
        line = pytest.approx([*slope(linear, np.zeros(2)), linear(np.zeros(2))], abs=1e-6)
        assert [*at(key(each, "weights")), at(key(each, "offset"))] == line
        assert key(each, "line") == line


@pytest.mark.slow
@checks_keys("discriminant-boundaries")
def test_the_shape_agrees_with_where_the_boundary_crosses_a_large_circle():
    angles = np.linspace(0, 2 * np.pi, 100_000)
    circle, seen = 1e4 * np.column_stack([np.cos(angles), np.sin(angles)]), set()
    for each in (variant("discriminant-boundaries", seed) for seed in range(12)):
        crossings = np.diff(posterior_log_odds(each, ["_0", "_1"])(circle) > 0).sum()
        assert key(each, "shape") == {{0: "ellipse", 2: "parabola", 4: "hyperbola"}[crossings]}
        seen.add(crossings)
    assert len(seen) == 3
