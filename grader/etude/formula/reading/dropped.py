"""Remarks that would change the formula before them, and so cannot be left out of it."""

import re
from contextlib import suppress

from ..domains import Scope
from ..errors import Unreadable
from ..evaluating.evaluable import Evaluable, roughly_equal
from ..evaluating.points import moderate_points
from ..tree import REDUCTIONS, TWO, Node, call, free_names, number, walk
from .remarks import CHANGES_VALUE, UNCLEAR_WORDS
from .resolve import Source
from .tokens import tokenize

_BASE_TWO = re.compile(r"(?i)\b(?:bits?|base[ -](?:2|two)|binary log\w*)\b")
_RELATION = r"(?:[<>≤≥≠∈]=?|!=|=|\\(?:[lgn]eq?|in)(?![a-z])|\bin\b)"
_VALUE = r"(?:-?[\d.]+|[A-Za-z](?:_\{?\w\}?)?)(?=\s*(?:[,;.)}$]|$))"


def check_remarks(after: str, tree: Node, scope: Scope, position: int) -> None:
    """`after` is the text that follows the formula."""
    if _BASE_TWO.search(after) and (other := _in_base_two(tree)) != tree:
        with suppress(ValueError):
            if roughly_equal(tree, other, scope):
                return
        raise Unreadable("`log` is the natural logarithm; write log2(...) for bits.", position)
    if re.search(r"\bwhere\b[^=]*$", after) and CHANGES_VALUE.search(after):
        raise Unreadable(UNCLEAR_WORDS, position)
    for series in walk(tree) if re.search(_RELATION, after) else ():
        is_bound = series.op in REDUCTIONS and series.name not in free_names(tree)
        if is_bound and _restricts(after, series, scope):
            index = series.name
            cause = f"put a condition on `{index}` under its sum, as in sum_{{{index}: ...}}."
            raise Unreadable(cause, position)


def _in_base_two(node: Node) -> Node:
    node = node.map(_in_base_two)
    return call("div", node, call("log", TWO)) if node.op == "log" else node


def _restricts(text: str, series: Node, scope: Scope) -> bool:
    """Whether text holds a condition on the index of a sum that not every term meets."""
    index, first = series.name, series.args[1]
    counting = rf"(?<![\w\\]){index}\s*=\s*(\d+)[\d\s,]*(?:\\[lc]?dots|\.\.\.)"
    if start := re.search(counting, text):
        return first.op == "number" and first != number(int(start[1]))
    subject = rf"(?<![\w\\^])(?<!\w\()(?:[A-Za-z]+_\{{?{index}\}}?|{index})"
    for typed in re.findall(rf"{subject}\s*{_RELATION}\s*{_VALUE}", text):
        with suppress(Unreadable):  # It may say anything else about the symbols.
            tokens = tokenize(f"I({typed.replace(' in ', ' ∈ ')})", scope)
            holds = Evaluable(Source(tokens, scope).tree, scope)
            if not all(all(holds.at(point).entries) for point in moderate_points(scope)):
                return True
    return False
