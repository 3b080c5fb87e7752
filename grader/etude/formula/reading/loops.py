"""A sum as Python writes it: `sum(x[i] for i in range(n))`.

Python counts from 0 and etude from 1. That makes no difference if the index only picks entries.
"""

from ..errors import Unreadable
from ..tree import ONE, Node, call, difference, symbol, walk
from .grammar import Grammar


def without_list_brackets(parser: Grammar) -> None:
    """Take the square brackets out of `sum([... for ...])`, if they come next."""
    inside = parser.contents() if parser.sees("[") else []
    is_closed = parser.ahead(len(inside) + 1).text == "]"
    if is_closed and any((token.text, depth) == ("for", 1) for token, depth in inside):
        parser.tokens[parser.at : parser.at + len(inside) + 2] = [token for token, _ in inside]


def loop_limits(parser: Grammar, body: Node) -> Node:
    """The index and the limits that `for i in range(n)` gives to the body before it."""
    refusal = Unreadable("type a formula such as sum(x_i), not a loop.", parser.advance().position)
    index = symbol(parser.token.text)
    parser.advance()
    words = [parser.advance().text for _ in range(2)] if parser.ahead(2).text == "(" else []
    if words != ["in", "range"]:
        raise refusal
    with parser.within(parser.advance()):
        limits = [parser.formula()]
        if parser.accept(","):
            limits.append(parser.formula())
    if len(limits) == 1 and _only_picks(body, index):
        return call("list", index, ONE, *limits)
    if len(limits) == 2 and all(node.op != "entry" for node in walk(body)):
        return call("list", index, limits[0], difference(limits[1], ONE))
    raise refusal


def _only_picks(body: Node, index: Node) -> bool:
    """Whether the index stands only as a subscript, and no subscript is a number or a formula."""
    subscripts = [each for node in walk(body) if node.op == "entry" for each in node.args[1:]]
    uses = sum(node == index for node in walk(body))
    return subscripts.count(index) == uses and all(each.op == "symbol" for each in subscripts)
