"""Generated NumPy functions, against SymPy's exact values of the same formulas."""

import numpy as np
import pytest
import sympy
from sympy import Eq, Max, det, exp, log, sqrt, trace

from etude import derive as d
from etude.derive import numpy_function, value_at
from etude.problem import code_text

X, y, w = d.matrix("X", "n", "d"), d.vector("y", "n"), d.vector("w", "d")
B, Y = d.matrix("B", "d", "K"), d.matrix("Y", "n", "K", "one-hot")
Sigma = d.matrix("Sigma", "d", "d", "positive-definite")
lam, a, k = d.positive("lambda"), d.real("a"), d.index("k", "K")
row, t, c = d.rows("x", X), d.sample("t", "positive"), d.sample("c", "natural")
label, mu = d.sample("z", "index[K]"), d.sample("mu", "vector[d]", "K")
n, j = X.shape[0], d.index("j", "d")
DATA = {
    X: np.array([[1, 0.5], [-1, 2], [0.3, -0.7], [2, 1]]),
    y: np.array([1, 0, 2, 1]),
    w: np.array([0.4, -0.3]),
    B: np.array([[1, -1, 0.5], [0.2, 0, 1]]),
    Y: np.eye(3)[[0, 2, 1, 2]],
    Sigma: np.array([[2, 0.5], [0.5, 1]]),
    lam: 3,
    a: -0.6,
    k: 2,
    t: np.array([1, 2, 5, 3]),
    c: np.array([0, 3, 1, 4]),
    label: np.array([1, 3, 2, 2]),
    mu: np.array([[0, 1], [1, 1.5], [-1, 0]]),
}
ridge = d.norm(X * w - y) ** 2 + lam * d.norm(w) ** 2
logistic = d.total(log(1 + exp(-t * d.dot(w, row))))
cross_entropy = -d.dot(Y, d.entrywise(log, d.softmax(X * B)))
mean = d.total(t) / n
FORMULAS = {
    "scalars": lambda: -(a**2) / (2 * lam) + sqrt(lam) ** -3 + sympy.pi * sympy.Abs(a) / lam**2,
    "whole powers": lambda: d.total(t**-2 + t ** (-c) + 2 ** (-c) + lam**-c),
    "a sum within a sum": lambda: d.total((t - mean) ** 2) / (n - 1),
    "a product": lambda: d.likelihood(d.poisson(c, lam * t)),
    "special functions": lambda: d.total(sympy.binomial(c + 2, c) * sympy.gamma(t / 2)),
    "a ridge loss": lambda: ridge,
    "its gradient": lambda: d.gradient(ridge, w),
    "its minimiser": lambda: d.minimiser(ridge, w),
    "a sum over rows": lambda: d.gradient(logistic, w),
    "outer products": lambda: d.hessian(logistic, w),
    "softmax": lambda: (cross_entropy, d.gradient(cross_entropy, B)),
    "each entry": lambda: d.hessian(d.total(d.entrywise(lambda z: log(1 + exp(z)), X * w)), w),
    "a named function": lambda: d.function("s", "sigmoid")(X * w) - y / 2,
    "a density": lambda: (
        d.multivariate_gaussian(w, X.T * y, Sigma) + log(det(Sigma)) / trace(Sigma)
    ),
    "kinks": lambda: d.gradient(d.total(Max(0, 1 - t * d.dot(w, row))), w),
    "cases": lambda: d.total(sympy.Piecewise((t, (t > 1) & (t < 4)), (-1, Eq(t, 1)), (a, True))),
    "a class's mean": lambda: d.total(d.indicator(label, k) * row) / d.total(d.indicator(label, k)),
    "a label as a position": lambda: d.total(d.norm(row - mu.base[label]) ** 2),
    "an index as a value": lambda: d.total(k * d.entry(B, 1, k), k),
    "explicit matrices": lambda: (
        sympy.ImmutableMatrix([[a, 1], [0, lam]]),
        d.gradient(a * lam, [a, lam]),
    ),
    "roots": lambda: d.gaussian(a, 1, lam) + d.gaussian(a, 0, 1 / lam) + sqrt(3 * lam) / sqrt(n),
    "lengths": lambda: d.total(d.norm(row - w) + d.dot(row, Sigma, row)) / d.norm(w),
    "entries": lambda: d.total(sympy.tanh(d.entry(w, j) - d.entry(Sigma * w, j)), j),
    "a plain sum of rows": lambda: d.total(Sigma * row - t * w + w / lam),
    "weighted residuals": lambda: d.total((row - t * w) * (row - t * w).T / (c + 1)),
    "a softmax of each row": lambda: d.total(t * (d.softmax(B.T * row) - d.rows("y", Y)) * row.T),
    "some of the rows": lambda: sympy.Sum(t**2, (t.indices[0], 1, n - 1)),
    "a Newton step": lambda: w - d.hessian(logistic, w).I * d.gradient(logistic, w),
    "SymPy's own products": lambda: X * w * w.T * Sigma.I * w - 2 * y,
    "constant arrays": lambda: d.diag(w) + d.identity("d") - d.ones("d") * d.ones("d").T,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_function_and_its_source_give_the_value_of_the_formula(name):
    formula = FORMULAS[name]()
    function, copy = numpy_function("f", formula, list(DATA)), {"np": np}
    exec(code_text.standalone(function), copy)
    formulas = formula if isinstance(formula, tuple) else (formula,)
    for code in (function, copy["f"]):
        results = code(*DATA.values()) if isinstance(formula, tuple) else (code(*DATA.values()),)
        for got, each in zip(results, formulas, strict=True):
            wanted = value_at(DATA)(each)
            assert np.shape(got) == np.shape(wanted)
            assert got == pytest.approx(wanted, rel=1e-10)


def test_the_stub_gives_the_shapes_and_the_source_reads_well():
    function = numpy_function("fit", d.minimiser(ridge, w), [X, y, lam], "Return the weights.")
    assert code_text.stub(function) == (
        "def fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:\n"
        '    """Return the weights.\n\n    Shapes: X (n, d), y (n,), the result (d,).\n    """\n'
        "    raise NotImplementedError"
    )
    assert "return np.linalg.solve(X.T @ X + lam * np.eye(d), X.T @ y)" in function.generated_source


def body_of(formula, *arguments):
    lines = numpy_function("f", formula, arguments).generated_source.split('"""')[-1].splitlines()
    return [line.strip() for line in lines if line.startswith("    ")]


@pytest.mark.parametrize(
    ("formula", "body"),
    [
        (lam - a, ["return lam - a"]),
        (-(lam - a) / (lam + 1), ["return (a - lam) / (lam + 1)"]),
        (d.gaussian(a, 0, lam), ["return np.exp(-a ** 2 / (2 * lam)) / np.sqrt(2 * np.pi * lam)"]),
        (d.norm(w), ["return np.linalg.norm(w)"]),
        (d.total(d.dot(w, row) * t * row), ["return X.T @ (t * (X @ w))"]),
        (d.total(t * row * row.T), ["return X.T @ (t[:, None] * X)"]),
        (
            d.total(exp(d.dot(w, row)) / (t + exp(d.dot(w, row)))),
            ["exponential = np.exp(X @ w)", "return np.sum(exponential / (t + exponential))"],
        ),
    ],
)
def test_the_body_is_written_as_a_person_would(formula, body):
    assert body_of(formula, X, w, t, a, lam) == body


def test_a_long_formula_takes_several_short_lines_and_no_loop():
    body = body_of(FORMULAS["a Newton step"](), X, w, t)
    assert max(map(len, body)) < 92 and not any(" for " in line for line in body)


def test_a_variable_does_not_hide_an_argument():
    function = numpy_function("f", (a - lam) * exp(a - lam) + lam, {"a": a, "difference": lam})
    assert function(3, 1) == pytest.approx(2 * np.exp(2) + 1)


def test_a_function_is_generated_once():
    assert numpy_function("f", mean, {"times": t}) is numpy_function("f", mean, {"times": t})


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "words"),
    [
        (ridge, [X, y, w], LookupError, "needs `lambda`"),
        (ridge, [X, lam, w], LookupError, "needs `y`"),
        (d.function("g")(a), [a], NotImplementedError, "by hand"),
        (a, {"class": a}, ValueError, "cannot be a name"),
    ],
)
def test_what_cannot_be_written_is_refused(formula, arguments, error, words):
    with pytest.raises(error, match=words):
        numpy_function("f", formula, arguments)


def test_a_matrix_of_exponentials_is_inverted_in_floats():
    A, v = d.matrix("A", "d", "d"), d.vector("v", "d")
    numbers = np.array([[0.1237, -1.4109, 0.2], [0.7331, 0.9003, -0.3], [0.1, 0.5077, 1.9]])
    value = value_at({A: numbers, v: [1, 2, 3]})(sympy.Inverse(d.entrywise(exp, A)) * v)
    assert value == pytest.approx(np.linalg.solve(np.exp(numbers), [1, 2, 3]))


@pytest.mark.parametrize(("rows", "columns"), [(3, 1), (1, 2), (1, 1), (3, 2)])
def test_data_may_have_one_row_or_one_column(rows, columns):
    X, q, y = d.matrix("X", "n", "d"), d.vector("q", "d"), d.vector("y", "n")
    x, rng = d.rows("x", X), np.random.default_rng(0)
    A, b, c = (rng.integers(1, 9, shape) for shape in ((rows, columns), columns, rows))
    at = value_at({X: A, q: b, y: c})
    assert at(d.total(d.norm(x - q) ** 2)) == pytest.approx(((A - b) ** 2).sum())
    assert at(X * q - y).tolist() == (A @ b - c).tolist()
    assert at(X.T * (X * q - y) + 2 * q).tolist() == (A.T @ (A @ b - c) + 2 * b).tolist()
    ridge = np.linalg.solve(A.T @ A + np.eye(columns), A.T @ c)
    for square in X.T * X, d.total(x * x.T):
        assert at(d.dot(q, (square + d.identity("d")).I * X.T * y)) == pytest.approx(b @ ridge)
