"""Parsing integrals and divergences of declared distributions, such as `∫ p(x, z) dz`."""

import re

from ..errors import Unreadable
from ..tree import Node, call, symbol
from . import expectations, probabilities
from .grammar import Grammar
from .tokens import Token

_DIVERGENCES = (("KL",), ("D_KL",), ("D", "_", "{", "KL", "}"), ("D", "_", "KL"))


def integral(parser: Grammar) -> Node | None:
    """The integral or the Kullback-Leibler divergence that comes next, if one does."""
    token = parser.token
    if token.text not in ("int", "KL", "D", "D_KL") or not parser.scope.of_kind("distribution"):
        return None
    if parser.accept("int"):
        return _integral(parser, token)
    if any(parser.accept_texts(*form) for form in _DIVERGENCES):
        return _divergence(parser, token)
    return None


def _integral(parser: Grammar, sign: Token) -> Node:
    limits = _limits(parser)
    inside = range(parser.at + 1, parser.at + len(parser.contents()) + 1)
    is_braced = parser.sees("{") and parser.ahead(len(inside) + 1).text == "}"
    if is_braced and any(_differential(parser, at) for at in inside[-2:]):
        del parser.tokens[inside.stop], parser.tokens[parser.at]  # Braces that are not printed.
    # The first `dz` that no inner integral takes is where the integrand ends.
    inner = 0
    for at in range(parser.at, len(parser.tokens) - 1):
        inner += parser.tokens[at].text == "int"
        if (name := _differential(parser, at)) and (inner := inner - 1) < 0:
            break
    else:
        raise Unreadable("end this integral with its variable, as in dz.", sign.position)
    values = parser.scope[name].entries
    if limits not in ("", f"{values.low:g}{values.high:g}".replace("inf", "infty")):
        raise Unreadable(f"only an integral over all values of `{name}` is read.", sign.position)
    width = 1 + (parser.tokens[at].text == "d")
    parser.tokens[at : at + width] = [Token("mark", "d", parser.tokens[at].position)]
    with parser.nested():
        body = parser.formula()
    parser.expect("d")
    return expectations.integral_over(parser, symbol(name), body, sign.position)


def _limits(parser: Grammar) -> str:
    """Move past them, and return their text. There is none if they only name a space."""
    scripts = [parser.skip_group() for _ in "_^" if parser.accept("_", "^")]
    text = "".join(token.text for script in scripts for token in script if token.text not in "{}+")
    return "" if len(scripts) == 1 and re.fullmatch(r"[A-Za-z_]+|R\^\w", text) else text


def _differential(parser: Grammar, at: int) -> str | None:
    token, after = parser.tokens[at : at + 2]
    name = after.text if token.text == "d" else token.text[1:] * (token.kind == "unknown")
    return name if token.text.startswith("d") and name in parser.scope else None


def _divergence(parser: Grammar, name: Token) -> Node:
    opener = parser.accept("(", "[")
    if opener is None:
        raise parser.unexpected()
    with parser.within(opener):
        first = _law(parser)
        if not (parser.accept("‖", ",") or parser.accept_texts("|", "|")):
            raise parser.unexpected()
        second = _law(parser)
    ratio = call("log", call("div", first, second))
    return expectations.mean_under(parser, first, ratio, name.position)


def _law(parser: Grammar) -> Node:
    """`q(z | x)`, or just `q` if it has one variable."""
    token = parser.advance()
    if parser.scope.kind(token.text) != "distribution":
        raise Unreadable("a divergence needs two of the question's distributions.", token.position)
    variables = parser.scope[token.text].variables
    if parser.sees("(", "_", "^") or variables[1:]:
        return probabilities.probability(parser, token)
    outcome = Node("outcome", (symbol(variables[0]),), variables[0])
    return probabilities.conditional(parser, token, [outcome], [])
