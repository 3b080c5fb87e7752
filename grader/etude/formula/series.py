"""Sum and product signs: their limits, and how far they reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import atoms
from .errors import Unevaluated, Unreadable
from .reductions import own_index, reduction, subscripts
from .tokens import Token
from .tree import Node, call, free_names

if TYPE_CHECKING:
    from .parser import Parser

SIGNS = {r"\sum": "sum", "Sigma": "sum", r"\prod": "prod", "Pi": "prod"}


def series(parser: Parser, op: str, sign: Token) -> Node:
    if pair := _index_pair(parser):
        parser.indices += pair
        body = parser.term()
        del parser.indices[-2:]
        for name in pair:
            body = reduction(op, body, parser.scope, sign.position, name)
        return body
    index, first, last = _limits(parser)
    parser.indices.append(index or "")
    body = parser.term()
    index = index or own_index(body, parser.scope, parser.indices, sign.position)
    terms = [body]
    while op == "sum" and index and parser.sees("+", "-"):
        start = parser.at
        term = parser.next_term()
        if index not in free_names(term):
            parser.at = start
            break
        terms.append(term)
    parser.indices.pop()

    def over(body: Node) -> Node:
        # In `∏ a_i / ∏ b_i` the second product stands beside the first, not inside it.
        if op == "prod" and body.op in ("mul", "div", "dot"):
            left, right = body.args
            if right.op == "prod" and index not in free_names(right):
                return body.with_args(over(left), right)
        return reduction(op, body, parser.scope, sign.position, index, first, last)

    return over(body if len(terms) == 1 else call("add", *terms))


def in_exponent(parser: Parser) -> Node:
    """In `λ^Σxᵢ e^(-nλ)` the sum sign covers only the data that follow it."""
    sign = parser.advance()
    index, first, last = _limits(parser)
    body = parser.power()
    while parser.token.kind == "name" and parser.ahead(1).text == "_":
        body = call("mul", body, parser.power())
        parser.check_depth(body)
    index = index or own_index(body, parser.scope, parser.indices, sign.position)
    return reduction(SIGNS[sign.text], body, parser.scope, sign.position, index, first, last)


def _index_pair(parser: Parser) -> list[str]:
    for one, other in ("ij", "jk", "ik"):
        if parser.accept_texts("_", "{", one, ",", other, "}"):
            return [other, one]
    return []


def _limits(parser: Parser) -> tuple[str | None, Node | None, Node | None]:
    index = first = last = None
    if parser.accept("^"):
        last = atoms.tex_argument(parser, one_digit=False)
    if parser.accept("_"):
        opener = parser.accept("{", "(")
        if parser.token.kind == "number":
            first = atoms.atom(parser)
        else:
            index = _index(parser)
            if parser.accept("="):
                first = parser.formula() if opener else atoms.atom(parser)
            if opener and parser.accept("..", "...", ":", "⇒"):
                last = parser.formula()
        if opener:
            parser.close(opener)
    if last is None and parser.accept("^"):
        last = atoms.tex_argument(parser, one_digit=False)
    return index, first, last


def _index(parser: Parser) -> str:
    token = parser.advance()
    if not token.text.isalpha() or parser.scope.kind(token.text) not in (None, "scalar"):
        raise Unreadable("an index is needed here, as in sum_{i=1}^n.", token.position)
    return token.text


def extreme(parser: Parser, function: Token) -> Node:
    """`\\max_i x_i`, the largest of the data. Over anything else it restates a question."""
    index = parser.ahead(2 if parser.ahead(1).text == "{" else 1).text
    if index in parser.scope:
        raise Unevaluated("this restates the question; work it out.", function.position)
    return series(parser, "largest" if function.text == "max" else "smallest", function)


def refuse_unclear_power(parser: Parser, args: list[Node], total: Node) -> None:
    """`sum(x_i - mu)^2` is a squared sum to a programmer and a sum of squares on a blackboard."""
    if len(args) == 1 and args[0].op == "add" and total.name in subscripts(args[0], parser.scope):
        token = parser.advance()
        exponent = parser.signed(exponent=True)
        inside = total.with_args(call("pow", total.args[0], exponent), *total.args[1:])
        raise parser.ambiguous(call("pow", total, exponent), inside, token)
