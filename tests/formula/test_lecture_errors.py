"""Formulas that are misprinted in lecture notes, and worked values from the same courses."""

import pytest

from etude.formula import judge

COUNTS = {
    "x": "sample[n] natural",
    "lambda": "positive",
    "alpha": "greater than 1",
    "beta": "positive",
}
DIRICHLET = {"x": "sample[n] unit", "alpha": "sample[n] positive"}
KERNEL = "lambda^(alpha - 1 + sum(x)) exp(-(beta + n) lambda)"


@pytest.mark.parametrize(
    ("printed", "right", "key", "symbols", "mode"),
    [
        (
            "exp(−|x − μ|/(2b))/(2b)",
            "exp(−|x − μ|/b)/(2b)",
            "exp(-Abs(x - mu)/b)/(2*b)",
            {"x": "real", "mu": "real", "b": "positive"},
            "equal",
        ),
        (
            "∏Γ(αᵢ)/Γ(Σαᵢ) · ∏ xᵢ^(αᵢ−1)",
            "Γ(Σαᵢ)/(∏Γ(αᵢ)) · ∏ xᵢ^(αᵢ−1)",
            "prod(x^(alpha - 1))/(prod(Gamma(alpha))/Gamma(sum(alpha)))",
            DIRICHLET,
            "equal",
        ),
        (
            "−nλ + log λ · Σ(xᵢ − log xᵢ!)",
            "−nλ + log λ · Σxᵢ − Σ log xᵢ!",
            "log(prod(lambda^x exp(-lambda)/x!))",
            COUNTS,
            "up to constant in lambda",
        ),
        (
            f"2 log({KERNEL})",
            f"2 + log({KERNEL})",
            f"log({KERNEL})",
            COUNTS,
            "up to constant in lambda",
        ),
        (
            "min((x−1)², (x+1)²)",
            "max((x−1)², (x+1)²)",
            "(abs(x) + 1)^2",
            {"x": "real"},
            "equal",
        ),
        (
            "where(a₁ > a₂, -1, 1)",
            "where(|a₁|/x > |a₂|/y, -1, 1)",
            "where([a_1, a_2]^T [[-1/x^2, 0], [0, 1/y^2]] [a_1, a_2] < 0, -1, 1)",
            {"a_1": "real", "a_2": "real", "x": "positive", "y": "positive"},
            "equal",
        ),
    ],
    ids=["laplace", "dirichlet", "poisson", "log-posterior", "minimum", "curvature"],
)
def test_the_misprint_is_wrong_and_its_correction_right(printed, right, key, symbols, mode):
    assert judge(printed, key, symbols, mode).verdict == "incorrect"
    assert judge(right, key, symbols, mode).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "key", "symbols", "mode"),
    [
        ("24/25", "[2, 1]^T [[-1/10^2, 0], [0, 1/1^2]] [2, 1]", {}, "equal"),
        ("p^2 (1 - p)/B(3, 2)", "p * p (1 - p)/B(2, 2)", {"p": "unit"}, "proportional in p"),
        ("p = 2/3", "2/p - 1/(1 - p)", {"p": "unit"}, "up to a factor in p"),
        ("p = 0.4", "4/p - 6/(1 - p)", {"p": "unit"}, "up to a factor in p"),
        ("λ = x̄", "sum(x/lambda - 1)", COUNTS, "up to a factor in lambda"),
        (
            KERNEL,
            "prod(lambda^x e^(-lambda)/x!) lambda^(alpha - 1) e^(-beta lambda)",
            COUNTS,
            "proportional in lambda",
        ),
        (
            "λ = (α − 1 + Σxᵢ)/(n + β)",
            "(alpha - 1 + sum(x))/lambda - beta - n",
            COUNTS,
            "up to a factor in lambda",
        ),
    ],
)
def test_worked_values_are_accepted(answer, key, symbols, mode):
    assert judge(answer, key, symbols, mode).verdict == "correct"


def test_a_formula_may_be_quoted_in_markdown():
    assert judge("> y = 2t\n> ", "2t", {"t": "real"}).verdict == "correct"
    assert judge("> 2t", "2t", {"t": "real"}).verdict == "unreadable"


def test_the_reading_shows_the_limits_of_both_of_two_sums():
    message = judge(r"\sum_j \sum_i A_{ij}^2", "norm(A)^2", {"A": "matrix[n,m]"}).message
    assert message.endswith("sum(sum(A[i, j]^2, (i, 1, n)), (j, 1, m))")
