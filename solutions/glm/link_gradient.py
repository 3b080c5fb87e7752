from collections.abc import Callable

import numpy as np
from sympy import atan, exp, expand, factor, log, pi, sqrt

from etude.derive import (
    Expr,
    bernoulli,
    derivative,
    dot,
    exponential,
    gradient,
    log_of,
    poisson,
    real,
    sample,
    value_at,
)
from etude.formula import declare
from etude.problem import Array, Params

from .._symbols import Symbols
from .objectives import Penalty, Reduction, X, w, x

z, r = real("z"), sample("r", "real")
CHANCES = {
    "complementary log-log": 1 - exp(-exp(z)),
    "log-log": exp(-exp(-z)),
    "Cauchy": (1 + 2 * atan(z) / pi) / 2,
}
MEANS = {"softplus": log(1 + exp(z)), "root": sqrt(1 + exp(z)), "hyperbola": z + sqrt(1 + z**2)}


class Response:
    """A distribution of y with the mean mu. No link is its canonical one, which would be easier."""

    def __init__(self, density: Callable[[Expr, Expr], Expr], domain: str, links: Params) -> None:
        self.domain, self.links = domain, links
        self.y = declare("y", domain)
        self.mu = declare("mu", "unit" if domain == "binary" else "positive")
        self.density = density(self.y, self.mu)


def _geometric(y: Expr, mu: Expr) -> Expr:
    return mu**y / (1 + mu) ** (y + 1)


def _inverse_gaussian(y: Expr, mu: Expr) -> Expr:
    return exp(-((y - mu) ** 2) / (2 * mu**2 * y)) / sqrt(2 * pi * y**3)


RESPONSES = {
    "Bernoulli": Response(bernoulli, "binary", CHANCES),
    "Poisson": Response(poisson, "natural", MEANS),
    "geometric": Response(_geometric, "natural", MEANS),
    "exponential": Response(lambda y, mu: exponential(y, 1 / mu), "positive", MEANS),
    "inverse Gaussian": Response(_inverse_gaussian, "positive", MEANS),
}


class Model:
    def __init__(
        self, response: Response, link: Expr, reduction: Reduction, penalty: Penalty
    ) -> None:
        self.response, self.link, self.reduction = response, link, reduction
        self.y, self.mu, self.responses = response.y, response.mu, sample("y", response.domain)
        self.constants = Symbols(w, *penalty.symbols)
        self.symbols = Symbols(w, X, self.responses, *penalty.symbols)

        self.loss = -log_of(response.density)
        self.by_mean = factor(derivative(self.loss, self.mu))
        # The loss is linear in y but for a constant, and y's coefficient is the natural parameter.
        self.canonical = -expand(self.loss).coeff(self.y)
        self.link_slope = factor(derivative(link, z))
        # Near w, the loss of example i changes as r_i times its score does.
        self.fit = gradient(reduction(r * dot(w, x)), w)
        self.gradient = self.fit + gradient(penalty.value, w)

    def by_score(self, by_mean: Expr) -> Expr:
        return by_mean.subs(self.mu, self.link) * self.link_slope

    def written_out(self, by_score: Expr, gradient: Expr) -> Expr:
        """Return the gradient with each r_i replaced by what it stands for."""
        return gradient.xreplace({r: by_score.xreplace({self.y: self.responses, z: dot(w, x)})})

    def slopes(self, by_score: Expr, numbers: Params) -> Array:
        pairs = zip(numbers["y"], numbers["X"] @ numbers["w"], strict=True)
        return np.array([value_at({self.y: y, z: score})(by_score) for y, score in pairs])

    def value(self, numbers: Params, by_score: Expr, gradient: Expr) -> Array:
        given = numbers | {"r": self.slopes(by_score, numbers)}
        return Symbols(X, r, *self.constants.values()).on(given)(gradient)
