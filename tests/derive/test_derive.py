"""The helpers that derive keys. They also run on wrong formulas, where there may be no answer."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Product, Rational, Sum, exp, log, sqrt

from etude import derive
from etude.derive import (
    NoAnswer,
    argmax,
    derivative,
    exact,
    in_domain,
    likelihood,
    log_of,
    match_kernel,
    maximiser,
    root,
    split_sums,
    substitute,
    total,
    value_at,
)
from etude.derive.values import typical_data
from etude.formula import INDEX, declare, symbols_of

rate, a, b = derive.positive("lambda a b")
mu, p = derive.real("mu"), derive.unit("p")
x = derive.sample("x", "positive")
n = x.base.shape[0]
j = sympy.Symbol("j", integer=True, positive=True)
xj = x.base[j]
DATA = np.array([1, 2, 4, 9])
at = value_at({x: DATA, rate: 1.5, mu: 0.5, a: 3, b: 2, p: 0.25})


@pytest.mark.parametrize(
    ("density", "peer"),
    [
        (derive.bernoulli(0, p), stats.bernoulli.pmf(0, 0.25)),
        (derive.poisson(a, rate), stats.poisson.pmf(3, 1.5)),
        (derive.exponential(a, rate), stats.expon.pdf(3, scale=1 / 1.5)),
        (derive.gaussian(a, mu, b), stats.norm.pdf(3, 0.5, 2**0.5)),
        (derive.laplace(-a, mu, b), stats.laplace.pdf(-3, 0.5, 2)),
        (derive.gamma_density(rate, a, b), stats.gamma.pdf(1.5, 3, scale=1 / 2)),
        (derive.beta_density(p, a, b), stats.beta.pdf(0.25, 3, 2)),
    ],
)
def test_densities_are_scipy_s(density, peer):
    assert at(density) == pytest.approx(peer)


def test_symbols_carry_their_domains():
    made = derive.count("k"), derive.greater_than(1, "c"), derive.matrix("X", "n", 2), p, x
    assert symbols_of(*made) == {
        "X": "matrix[n,2]",
        "c": "greater than 1",
        "k": "count",
        "n": "count",
        "p": "unit",
        "x": "sample[n] positive",
    }


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        ("real", -2, sympy.I),
        ("real", 0, sympy.zoo),
        ("positive", 0.1, 0),
        ("natural", 0, -1),
        ("negative", -1, 0),
        ("nonpositive", 0, 1),
        ("unit", 0.5, 1),
        ("binary", 1, -1),
        ("greater than 1", 1.5, 1),
    ],
)
def test_domains(domain, inside, outside):
    symbol = declare("s", domain)
    assert in_domain(inside, symbol) and not in_domain(outside, symbol)
    assert all(in_domain(point[symbol], symbol) for point in typical_data(symbol))


def test_numbers_go_in_exactly():
    assert exact(0.1) == Rational(1, 10)
    assert substitute(total(x) / n, {x: [0.1, 0.2]}) == Rational(3, 20)
    assert list(at(sympy.ImmutableMatrix([n, total(x)]))) == [4, 16]


@pytest.mark.parametrize(
    "formula", [1 / (n - 4), sqrt(-a), log(mu - 1), x.base[5], derive.real("unknown")]
)
def test_a_formula_without_a_real_value_has_no_answer(formula):
    with pytest.raises(NoAnswer):
        at(formula)


def test_a_sum_needs_a_sample():
    with pytest.raises(ValueError, match="one sample size"):
        total(rate)


@pytest.mark.parametrize(
    "density",
    [
        likelihood(derive.exponential(x, rate)),
        likelihood(derive.gaussian(x, mu, b)) * derive.gamma_density(b, a, rate),
        Product(rate ** (x * xj), (j, 1, n), (INDEX, 1, n)),
        Product(x * rate, (INDEX, 2, n - 1)) ** 2,
        total(derive.exponential(x, rate)),
        (mu - a) ** 2,
    ],
)
def test_the_logarithm_keeps_its_value(density):
    assert at(log_of(density)) == pytest.approx(np.log(at(density)))


@pytest.mark.parametrize(
    "nested",
    [
        total((x - total(x) / n) ** 2),
        total(Sum((x - xj - mu) ** 2, (j, 1, n))),
        total(1 + Sum(abs(x - xj), (j, 1, n))),
        total(mu + Sum(xj, (j, 1, INDEX))),
        total(log(Sum(exp(x * xj / 9), (j, 1, n)))),
        Sum(j * xj + mu, (j, 2, n)),
    ],
)
def test_splitting_keeps_the_value_of_nested_sums(nested):
    assert at(split_sums(nested)) == pytest.approx(at(nested))


def test_equal_sums_cancel_whatever_their_index():
    assert split_sums(Sum(2 * xj + mu, (j, 1, n)) - 2 * total(x)) == n * mu


@pytest.mark.parametrize(
    ("condition", "unknown", "value"),
    [
        (n / rate - total(x), rate, 4 / 16),
        (total(x - mu), mu, 4),
        (total(Sum(x * xj - mu, (j, 1, n))), mu, 16),
        (rate**2 - total(x), rate, 4),
        (rate**3 - 2 * n, rate, 2),
        (exp(mu) - n, mu, np.log(4)),
        ((2 * p - 1) * (p - 3), p, 0.5),
        (likelihood(derive.exponential(x, rate)) * (n / rate - total(x)), rate, 4 / 16),
    ],
)
def test_the_one_root_in_the_domain(condition, unknown, value):
    assert at(root(condition, unknown)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("condition", "unknown"),
    [
        pytest.param(n / rate, rate, id="no root"),
        pytest.param(mu**2 + 1, mu, id="complex roots"),
        pytest.param(total(x), rate, id="no unknown"),
        pytest.param(sympy.S.Zero, rate, id="every value"),
        pytest.param((rate - 1) / (rate**2 - 1), rate, id="a hole"),
        pytest.param(mu**2 - total(x), mu, id="two roots"),
        pytest.param((rate - 1) * (rate - 2), rate, id="two positive roots"),
        pytest.param(n / rate + total(x), rate, id="negative"),
        pytest.param(p - 1 - total(x), p, id="above one"),
        pytest.param(a * (1 - p), p, id="on the boundary"),
    ],
)
def test_no_single_root(condition, unknown):
    with pytest.raises(NoAnswer):
        root(condition, unknown)


@pytest.mark.parametrize("condition", [total(1 / (x + rate)) - 1, likelihood(x + rate) - 2])
def test_an_unknown_that_stays_in_a_sum_is_left_to_a_person(condition):
    with pytest.raises(NotImplementedError):
        root(condition, rate)


@pytest.mark.parametrize(
    ("objective", "unknown", "value"),
    [
        (-total((x - mu) ** 2), mu, 4),
        (-(mu**2), mu, 0),
        (-((mu - a) ** 4), mu, 3),
        (a * log(p) + b * log(1 - p), p, 0.6),
        (log(likelihood(derive.exponential(x, rate))), rate, 4 / 16),
        (likelihood(derive.exponential(x, rate)), rate, 4 / 16),
        (rate**a * likelihood(exp(-rate * x)), rate, 3 / 16),
    ],
)
def test_a_maximum(objective, unknown, value):
    assert at(maximiser(objective, unknown)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("objective", "unknown"),
    [
        pytest.param(total((x - mu) ** 2), mu, id="a minimum"),
        pytest.param((mu - a) ** 4, mu, id="a flat minimum"),
        pytest.param(-((mu - a) ** 3), mu, id="an inflection"),
        pytest.param(n * log(rate) + rate * total(x), rate, id="always rising"),
        pytest.param(mu**2 - mu**4, mu, id="two peaks"),
        pytest.param(-likelihood(derive.exponential(x, rate)), rate, id="a negated product"),
    ],
)
def test_no_single_maximum(objective, unknown):
    with pytest.raises(NoAnswer):
        maximiser(objective, unknown)


def test_a_mode_needs_a_positive_density():
    assert at(argmax(derive.gamma_density(rate, a, b), rate)) == 1
    with pytest.raises(NoAnswer, match="positive"):
        argmax(-derive.gamma_density(rate, a, b), rate)


def test_the_slope_of_a_logged_product():
    slope = derivative(log(likelihood(derive.exponential(x, rate))), rate)
    assert slope == n / rate - total(x)


GAMMA = rate ** (a - 1) * exp(-b * rate)


def test_a_kernel_is_matched_whatever_its_constant():
    posterior = 7 * likelihood(derive.exponential(x, rate))
    assert match_kernel(posterior, GAMMA, rate, (a, b)) == (n + 1, total(x))


@pytest.mark.parametrize(
    "density", [rate * exp(-(rate**2)), rate * exp(rate), exp(-rate) / rate**2, 1 + rate]
)
def test_a_kernel_of_another_family_is_not_matched(density):
    with pytest.raises(NoAnswer):
        match_kernel(density, GAMMA, rate, (a, b))
