"""Breaking one long Python expression into lines, with a named variable for each step."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

_LONGEST_VALUE = 76  # in characters, on one line of a function
# What a variable is called, by the operator or the function that gives its value.
_VARIABLES = {
    "Sub": "difference",
    "MatMult": "product",
    "np.exp": "exponential",
    "np.log": "logarithm",
    "np.sqrt": "root",
    "np.linalg.solve": "solution",
    "np.linalg.det": "determinant",
    "softmax": "probabilities",
}


def in_steps(result: str, taken: set[str]) -> list[str]:
    """Return the lines of a body, with a variable for what is repeated or makes a line long."""
    # Until the order of the lines is known, a variable is its name and a number, as in root__2.
    values = {"return": ast.parse(result, mode="eval").body}
    while piece := _repeated(list(values.values())) or _from_a_long_line(values):
        text, name = piece
        replace = _Replace(text, f"{name}__{len(values)}")
        values = {each: replace.visit(value) for each, value in values.items()}
        values[replace.name] = ast.parse(text, mode="eval").body

    lines: list[str] = []
    names: dict[str, str] = {}

    def written(variable: str) -> str:
        return re.sub(r"\w+", lambda word: defined(word[0]), ast.unparse(values[variable]))

    def defined(word: str) -> str:
        if word in values and word not in names:
            text, name = written(word), word.partition("__")[0]
            numbered = (f"{name}_{k}" if k > 1 else name for k in count(1))
            names[word] = next(each for each in numbered if each not in {*taken, *names.values()})
            lines.append(f"{names[word]} = {text}")
        return names.get(word, word)

    last = f"return {written('return')}"
    return [*lines, last]


class _Replace(ast.NodeTransformer):
    """Put a variable wherever an expression has this text."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.BinOp | ast.Call):
            if (text := ast.unparse(node)) == self.text:
                return ast.Name(self.name)
            if self.text not in text:
                return node
        return self.generic_visit(node)


def _operations(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the operations and calls, outermost first, but none in a loop: it may use the index."""
    if isinstance(node, ast.BinOp | ast.Call):
        yield node
    if not isinstance(node, ast.GeneratorExp | ast.ListComp):
        for child in ast.iter_child_nodes(node):
            yield from _operations(child)


def _is_work(node: ast.expr) -> bool:
    """Say whether a variable is clearer than the expression, which it is not for `2 * c`."""
    has_several = len(list(islice(_operations(node), 2))) > 1
    return has_several or _name_for(node) in ("difference", "product")


def _name_for(node: ast.expr) -> str:
    kind = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    return _VARIABLES.get(type(node.op).__name__ if isinstance(node, ast.BinOp) else kind, "term")


def _length(node: ast.expr) -> int:
    return _length_of(ast.unparse(node))


def _length_of(text: str) -> int:
    return len(re.sub(r"__\d+", "", text))


def _repeated(values: Sequence[ast.expr]) -> tuple[str, str] | None:
    """Return the text of the longest expression that occurs twice, and a name for it."""
    parts = [part for value in values for part in _operations(value) if _is_work(part)]
    texts = list(map(ast.unparse, parts))
    repeated = [text for text, uses in Counter(texts).items() if uses > 1]
    longest = max(repeated, key=_length_of, default=None)
    return (longest, _name_for(parts[texts.index(longest)])) if longest else None


def _from_a_long_line(values: Mapping[str, ast.expr]) -> tuple[str, str] | None:
    """Return the text of a piece that is best taken out of a long line, and a name for it."""
    for value in values.values():
        if _length(value) > _LONGEST_VALUE:
            # A short piece gains little, and nearly the whole would only move the long line.
            for piece, name in _pieces(value):
                if _is_work(piece) and 20 <= _length(piece) <= _length(value) - 10:
                    return ast.unparse(piece), name
    return None


def _pieces(value: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """Yield pieces with names for them, beginning with those that mean something alone."""
    inner = sorted(_operations(value), key=_length, reverse=True)
    for each in inner:
        match each:
            case ast.Call(ast.Attribute(attr="solve"), [matrix, vector]):
                yield from [(matrix, "matrix"), (vector, "right_side")]
            case ast.BinOp(ast.Attribute(attr="T"), ast.MatMult(), right):
                yield right, "by_row"
    for each in sorted(inner, key=lambda each: not isinstance(each, ast.Call)):
        yield each, _name_for(each)
