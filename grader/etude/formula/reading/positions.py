"""Arithmetic on subscripts such as `t - k + 1`, which are whole multiples of names added up."""

from collections import Counter

from ..domains import Scope
from ..tree import ZERO, Node, call, number, symbol

Linear = dict[str, int]  # The multiple of each name. That of "" is the constant.


def linear(node: Node) -> Linear | None:
    """None if the formula is not of that form."""
    if node.op == "symbol":
        return {node.name: 1}
    if node.op == "number":
        return {"": int(node.value)} if node.value.denominator == 1 else None
    if node.op not in ("add", "neg"):
        return None
    total: Counter[str] = Counter()
    for part in map(linear, node.args):
        if part is None:
            return None
        (total.subtract if node.op == "neg" else total.update)(part)
    return {name: times for name, times in total.items() if times}


def tidied(node: Node) -> Node:
    """`t + 1 - 1` as `t`. Any other kind of formula is left as it is."""
    form = linear(node)
    if form is None or any(abs(times) > 1 for name, times in form.items() if name):
        return node
    terms = []
    for name, times in sorted(form.items(), key=lambda term: (term[1] < 0, not term[0])):
        term = symbol(name) if name else number(abs(times))
        terms.append(term if times >= 0 else call("neg", term))
    return call("add", *terms) if terms[1:] else next(iter(terms), ZERO)


def plus(*terms: Node) -> Node:
    return tidied(call("add", *terms))


def minus(left: Node, right: Node) -> Node:
    return plus(left, call("neg", right))


def solved(position: Node, name: str, value: Node) -> Node | None:
    """What a name must be for a position to have a value, if it moves that one place at a time."""
    slope = (linear(position) or {}).get(name)
    if slope not in (1, -1):
        return None
    gap = minus(value, position)
    return plus(symbol(name), gap) if slope == 1 else minus(symbol(name), gap)


def comes_before(one: Node, other: Node, scope: Scope) -> bool:
    """Whether a position is the lower, if sizes are large and other names are larger than 1."""
    gap = linear(minus(other, one)) or {}
    sizes = sum(times for name, times in gap.items() if name in scope.sizes)
    return (sizes, sum(times for name, times in gap.items() if name), gap.get("", 0)) > (0, 0, 0)


def at_index(node: Node, index: str, value: Node) -> Node:
    """A formula with a value in the place of an index."""
    if node == symbol(index):
        return value
    return tidied(node.map(lambda arg: at_index(arg, index, value)))
