"""Densities that are written by name, such as `N(x | mean, variance)` or `Ber(y; p)`."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import islice, takewhile

from ..domains import Scope
from ..errors import Unreadable
from ..tree import ONE, TWO, Node, call, difference
from ..vocabulary import by_spelling
from .choices import Usage
from .cursor import nested_tokens
from .grammar import Grammar
from .tokens import Token


def _times(*factors: Node) -> Node:
    return reduce(lambda a, b: call("mul", a, b), factors)


def _odds(p: Node, successes: Node, failures: Node) -> Node:
    return _times(call("pow", p, successes), call("pow", difference(ONE, p), failures))


def _decay(x: Node) -> Node:
    return call("exp", call("neg", x))


def _gamma(x: Node, shape: Node, rate: Node) -> Node:
    powers = call("pow", rate, shape), call("pow", x, difference(shape, ONE))
    return call("div", _times(*powers, _decay(_times(rate, x))), call("gamma", shape))


# Each takes the value, and then the parameters. The normal density depends on shapes.
_DENSITIES: dict[str, Callable[..., Node]] = {
    "normal": lambda x, mean, variance: call("normal", x, mean, variance),
    "bernoulli": lambda x, p: _odds(p, x, difference(ONE, x)),
    "binomial": lambda k, n, p: _times(call("binomial", n, k), _odds(p, k, difference(n, k))),
    "poisson": lambda k, m: call("div", _times(call("pow", m, k), _decay(m)), call("factorial", k)),
    "beta": lambda x, a, b: call(
        "div", _odds(x, difference(a, ONE), difference(b, ONE)), call("beta", a, b)
    ),
    "gamma": _gamma,
    "exponential": lambda x, rate: _times(rate, _decay(_times(rate, x))),
    "laplace": lambda x, m, b: call(
        "div", _decay(call("div", call("abs", difference(x, m)), b)), _times(TWO, b)
    ),
}
_NAMES = by_spelling(
    {
        "normal": "N Normal Gaussian MVN",
        "bernoulli": "Ber Bern Bernoulli",
        "binomial": "Bin Binom Binomial",
        "poisson": "Po Poi Pois Poisson",
        "beta": "beta",
        "gamma": "gamma Ga Gam",
        "exponential": "exp Expon Exponential",
        "laplace": "Lap Laplace",
    }
)


def _is_density(tokens: Sequence[Token], scope: Scope) -> bool:
    """Whether tokens start with a density's name, and a bracket that holds its value too."""
    name = tokens[0]
    is_declared = name.kind == "name" and name.text not in scope.sizes
    if name.text not in _NAMES or is_declared or tokens[1].text != "(":
        return False
    inside = takewhile(lambda pair: pair[1] > 0, islice(nested_tokens(tokens), 2, None))
    marks = [each.text for each, nesting in inside if nesting == 1]
    separators = marks.count("|") + marks.count(";")
    is_normal = _NAMES[name.text] == "normal" and marks.count(",") == 2
    return separators == 1 or (is_normal and not separators)


def only_named(tokens: Sequence[Token], scope: Scope) -> Unreadable | None:
    """The error for a density or a divergence that is a whole answer. It restates a question."""
    outside = [token.text for token, nesting in nested_tokens(tokens) if nesting == 0]
    if len(outside) == 4 and _is_density(tokens, scope):
        return Unreadable("write this density out.", tokens[0].position)
    if (
        "".join(outside[:-3]) in ("KL", "D_KL", "D_{}")
        and outside[-2] in ")]"
        and scope.of_kind("distribution")
    ):
        return Unreadable("write this divergence out.", tokens[0].position)
    return None


def density(parser: Grammar) -> Node | None:
    """The density that comes next, if one does."""
    token, opener = parser.token, parser.ahead(1)
    if token.text not in _NAMES or not _is_density(parser.tokens[parser.at :], parser.scope):
        return None
    name = _NAMES[token.text]
    parser.at += 2
    with parser.within(opener, bar="|"):
        args = [parser.formula()]
        while parser.accept(*(",",) if args[1:] else ("|", ";", ",")):
            args.append(parser.formula())
    if len(args) != _DENSITIES[name].__code__.co_argcount:
        raise Unreadable("this density has other parameters; write it out.", token.position)
    if name in ("gamma", "exponential") and parser.choices.second(Usage.IMPROPER, "scale"):
        args[-1] = call("div", ONE, args[-1])
    return _DENSITIES[name](*args)
