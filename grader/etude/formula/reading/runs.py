"""Parsing runs of members, such as `x_{1:t}`, `x_{<t}` and `x_1, ..., x_t`.

A run has any length, so it stands only where a list of any length can: in a probability, in a call
of a function that takes one, and under the sign of a sum over all values of those members.
"""

from collections.abc import Callable

from ..domains import Scope
from ..errors import Unreadable
from ..tree import INFINITY, ONE, Node, call, ends, symbol
from .cursor import CLOSERS
from .dots import DOTS, with_dots_summed
from .endless import MINUS_INFINITY
from .grammar import RELATIONS, Grammar
from .positions import at_index, linear, minus, plus
from .reductions import all_of, fresh_index

_RANGE_MARKS = (":", "..", "...")
_SIDES = ("<", "<=", ">", ">=")
_OMISSIONS = ("-", "¬", "∖")  # As in x_{-i}, for all members but one.
_MOST_INTERLEAVED = 3  # As in s_1, a_1, r_1, ..., s_T, a_T, r_T.


def listed(parser: Grammar, item: Callable[[], list[Node]]) -> list[Node]:
    """Items with commas, `and` or nothing between them, and with a run for each set of dots."""
    items, position = list[Node](), parser.token.position
    while True:
        items += [DOTS] if parser.accept("...") else item()
        is_next = (
            parser.token.kind in ("name", "unknown") or parser.sees("...") or items[-1:] == [DOTS]
        )
        if not (parser.accept(",", "and") or is_next):
            return with_runs(items, parser, position)


def with_runs(items: list[Node], parser: Grammar, position: int) -> list[Node]:
    while DOTS in items:
        at = items.index(DOTS)
        for width in range(1, _MOST_INTERLEAVED + 1):
            if joined := _joined(items[:at], items[at + 1 : at + 1 + width], parser):
                items = joined + items[at + 1 + width :]
                break
        else:
            raise Unreadable("these dots are not clear; write a range, as in x_{1:t}.", position)
    return items


def _joined(before: list[Node], lasts: list[Node], parser: Grammar) -> list[Node] | None:
    """The items before the dots, with a run that ends in each of the `lasts`."""
    names = list(map(_array_of, lasts))
    if not lasts or DOTS in lasts or list(map(_array_of, before[-len(lasts) :])) != names:
        return None
    if lasts[1:] and any(last.op != "outcome" for last in lasts):
        return None  # The order of a function's arguments matters.
    start = len(before)
    while start and _array_of(before[start - 1]) in names:
        start -= 1
    found = before[:start]
    for name, last in zip(names, lasts, strict=True):
        own = [each for each in before[start:] if _array_of(each) == name]
        if not (summed := with_dots_summed(own, last, parser.scope)):
            return None
        found += [*summed[:-1], Node("run", summed[-1].args, summed[-1].name)]
    return found


def _array_of(item: Node) -> str:
    if item.op == "run":
        return ""
    return _array_of(item.args[0]) if item.op == "entry" else item.name


def whole(name: str, scope: Scope) -> Node:
    """The run of all the members of an array."""
    index = fresh_index(symbol(name), scope)
    entry = call("entry", symbol(name), symbol(index))
    return Node("run", (entry, *ends(scope[name].sizes[0])), index)


def sliced(parser: Grammar) -> list[Node] | None:
    """The runs of `x_{1:t}`, `x_{<t}`, `x_1^t`, `x_{-i}` or a whole `x`, if that comes next."""
    token, start = parser.token, parser.at
    if token.kind != "name" or not parser.scope.is_array(token.text):
        return None
    parser.advance()
    spans = _spans(parser, token.text)
    if spans is None:
        parser.at = start
        return None
    index = fresh_index(call("list", *(end for span in spans for end in span)), parser.scope)
    member = call("entry", symbol(token.text), symbol(index))
    return [Node("run", (member, *span), index) for span in spans]


def _spans(parser: Grammar, name: str) -> list[tuple[Node, Node]] | None:
    """The first and last member of each run, for the script that comes next."""
    size, position = parser.scope[name].sizes[0], parser.token.position
    span = all_of(size)
    spans: list[tuple[Node, Node]] | None = None
    script = parser.accept("_", "^")
    if not (script or parser.sees("[")):
        is_whole = parser.scope.kind(name) == "sample" and not parser.sees("=", "==", "(")
        spans = [span] if is_whole else None
    elif _sees_range(parser, can_omit=span[0].op == "number"):
        spans = _range(parser, *span)
    elif script and script.text == "_" and _sees_last(parser):
        first, _ = one_position(parser), parser.advance()
        spans = [(first, one_position(parser))]
    if any(end in (INFINITY, MINUS_INFINITY) for each in spans or () for end in each):
        raise Unreadable(f"`{name}` has no end, so say which members these are.", position)
    return spans


def _sees_range(parser: Grammar, can_omit: bool) -> bool:
    """Whether a script such as `<t`, `{1:t}`, `{(1:t)}` or `{-i}` comes next."""
    if not parser.sees(*CLOSERS):
        return parser.sees(*_SIDES)
    depth = 1 + parser.is_one_group(0)
    marks = [token.text for token, nesting in parser.contents() if nesting == depth]
    if "=" in marks or ("," in marks and "..." not in marks):
        return False
    starts = (*_SIDES, *_OMISSIONS * can_omit)
    return any(mark in _RANGE_MARKS for mark in marks) or any(m in starts for m in marks[:1])


def _range(parser: Grammar, first: Node, last: Node) -> list[tuple[Node, Node]]:
    if opener := parser.accept(*CLOSERS):
        with parser.nested(), parser.within(opener, is_subscript=True):
            return _range(parser, first, last)
    if sign := parser.accept(*_SIDES, *_OMISSIONS):
        place = parser.formula() if parser.in_subscript else one_position(parser)
        below, above = (first, minus(place, ONE)), (plus(place, ONE), last)
        spans = {"<": [below], ">": [above], "<=": [(first, place)], ">=": [(place, last)]}
        return spans.get(sign.text, [below, above])
    places = [first if parser.sees(":") else parser.formula()]
    while parser.accept(",", *_RANGE_MARKS):
        if not parser.sees(",", "..."):
            places.append(last if parser.sees(*CLOSERS.values()) else parser.formula())
    if len(places) < 2 or places[1:-1] not in ([], [plus(places[0], ONE)]):
        raise Unreadable("this range is not clear; write it as in x_{1:t}.", parser.token.position)
    return [(places[0], places[-1])]


def _sees_last(parser: Grammar) -> bool:
    """Whether the scripts of `x_1^t` come next, and not a label or the square of `x_1^2`."""
    caret = len(parser.contents()) + 2 if parser.sees(*CLOSERS) else 1
    raised = parser.ahead(caret + 1 + (parser.ahead(caret + 1).text == "{"))
    is_position = raised.kind in ("name", "unknown") and not parser.scope.is_array(raised.text)
    return parser.ahead(caret).text == "^" and is_position


def one_position(parser: Grammar) -> Node:
    """The letter, number or bracket that a script holds."""
    if parser.sees(*CLOSERS):
        with parser.within(parser.advance(), is_subscript=True):
            return parser.formula()
    token = parser.token
    if token.kind == "unknown" and len(token.text) == 1:
        parser.undeclared.setdefault(token.text, token.position)
    return symbol(parser.advance().text) if token.text.isalpha() else parser.tex_argument(False)


def arguments(parser: Grammar, are_words: bool) -> list[Node]:
    """Those of a function that takes any number. Words may stand side by side, as in a text."""
    one = parser.power if are_words else parser.formula
    return listed(parser, lambda: sliced(parser) or [one()])


def summed_members(parser: Grammar, sign: str) -> list[Node]:
    """The spans of labels under a sign such as `sum_{z_t}` or `sum_{z_1} ... sum_{z_T}`."""

    def member() -> list[Node]:
        if parser.ahead(1).text in ("_", "^", "[") and parser.tokens[parser.at - 1].text != "_":
            return sliced(parser) or [parser.power()]
        name = parser.advance().text
        if not parser.scope.holds_labels(name):
            raise _unclear(position)
        return [whole(name, parser.scope)]

    items, position = list[Node](), parser.token.position
    while _sees_labels(parser):
        parser.advance()
        if opener := parser.accept("{", "("):
            with parser.within(opener):
                items += listed(parser, member)
        else:
            items += member()
        start = parser.at
        dots = [DOTS] if parser.accept("...") else []
        if not (parser.accept_texts(sign) and _sees_labels(parser)):
            parser.at = start
            break
        items += dots
    return [as_span(item, parser, position) for item in with_runs(items, parser, position)]


def _sees_labels(parser: Grammar) -> bool:
    """Whether a subscript comes next that only lists members of arrays of labels."""
    is_braced = parser.ahead(1).text in ("{", "(")
    inside = parser.contents(1) if is_braced else [(parser.ahead(1), 1)]
    if not (parser.sees("_") and inside and parser.scope.holds_labels(inside[0][0].text)):
        return False
    if any(nesting == 1 and token.text in (*RELATIONS, "∈", "∉") for token, nesting in inside):
        return False
    # In `sum_{y_i}`, with a new i, it is the i that runs.
    is_new = len(inside) == 3 and inside[2][0].kind == "unknown"
    return not is_new or inside[2][0].text in parser.indices


def as_span(item: Node, parser: Grammar, position: int) -> Node:
    """The array's name, with the first and last of the members."""
    entry = item.args[0] if item.op == "run" else item
    if (
        entry.op != "entry"
        or len(entry.args) != 2
        or not parser.scope.holds_labels(entry.args[0].name)
    ):
        raise _unclear(position)
    array, place = entry.args
    if item.op != "run":
        return Node("span", (place, place), array.name)
    slope = (linear(place) or {}).get(item.name)
    if slope not in (1, -1):
        raise _unclear(position)
    low, high = (at_index(place, item.name, end) for end in item.args[1:][::slope])
    return Node("span", (low, high), array.name)


def _unclear(position: int) -> Unreadable:
    return Unreadable("these limits are not clear; write them as in sum_{z_{1:T}}.", position)
