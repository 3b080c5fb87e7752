"""The operators of the grammar, from the loosest to the tightest.

    condition := formula (comparison formula)? (("and" | "or") condition)?
    formula   := term (("+" | "-") term)*
    term      := signed (("*" | "/" | "@" | nothing) signed)*
    signed    := ("+" | "-")* power
    power     := atom ("^" signed | "!" | transpose | subscript | method)*

The atoms are in `atoms`, `brackets` and `series`.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ..domains import Scope
from ..errors import MAX_DEPTH, Unreadable
from ..tree import COMPARISONS, MINUS_ONE, Node, call, depth, free_names, number, size_node
from ..vocabulary import RAISED_DOT
from . import atoms, brackets, series
from .calls import apply
from .grammar import SERIES_SIGNS, SERIES_WORDS, Grammar
from .reductions import bare_arrays, subscripts
from .tokens import Token, unknown_name

_PRODUCTS = {"*": "mul", "/": "div", "@": "dot", "·": "dot", "⊙": "hadamard"}
_METHODS = {
    ".sum",
    ".mean",
    ".prod",
    ".max",
    ".min",
    ".var",
    ".std",
    ".dot",
    ".transpose",
    ".inv",
    ".det",
    ".trace",
}
_TRANSPOSES = [(r"\top",), ("'",), ("{", r"\top", "}"), ("{", "'", "}")]
_LETTER_TRANSPOSES = [("T",), ("{", "T", "}"), ("(", "T", ")")]


def parse(tokens: Sequence[Token], scope: Scope, estimates: bool = False) -> Node:
    """The tree of one formula. With `estimates`, `lambda_hat` and the like stand for `lambda`."""
    parser = Parser(tokens, scope, estimates)
    tree = parser.formula()
    if parser.token.kind != "end":
        raise parser.unexpected()
    parser.check_depth(tree)
    if parser.undeclared:
        loose = free_names(tree) - (subscripts(tree, scope).keys() & set("ijk"))
        for name, position in parser.undeclared.items():
            if name in loose:
                raise Unreadable(unknown_name(name, scope), position)
    return tree


class Parser(Grammar):
    def condition(self) -> Node:
        node = self.formula()
        if comparison := self.accept(*COMPARISONS):
            middle = self.formula()
            node = call(comparison.text, node, middle)
            if depth(middle) <= 3 and (second := self.accept(*COMPARISONS)):
                node = call("and", node, call(second.text, middle, self.formula()))
        if joint := self.accept("and", "or"):
            with self.nested():
                rest = self.condition()
            if joint.text == "and" and rest.op == "or" and self.tokens[self.at - 1].text != ")":
                return call("or", call("and", node, rest.args[0]), rest.args[1])
            return call(joint.text, node, rest)
        return node

    def formula(self) -> Node:
        terms = [self.term()]
        while self.sees("+", "-"):
            terms.append(self.next_term())
        return terms[0] if len(terms) == 1 else call("add", *terms)

    def next_term(self) -> Node:
        """A plus or minus sign and the term after it."""
        start = self.at
        if start not in self._terms:
            sign, term = self.advance(), self.term()
            self._terms[start] = call("neg", term) if sign.text == "-" else term, self.at
        node, self.at = self._terms[start]
        return node

    def term(self) -> Node:
        node = self.signed()
        for _ in range(MAX_DEPTH):
            if operator := self.accept(*_PRODUCTS):
                mark = RAISED_DOT if operator.text == RAISED_DOT else ""
                node = Node(_PRODUCTS[operator.text], (node, self.signed()), mark)
                if operator.text == "/":
                    self._refuse_unclear_denominator(node)
            elif self.accept("//"):
                node = call("floor", call("div", node, self.signed()))
            elif self.starts_factor():
                node = call("mul", node, self.adjacent())
            else:
                break
        self.check_depth(node)
        if self.sees(*_PRODUCTS) or self.starts_factor():
            raise Unreadable("this term has too many factors; simplify it.", self.token.position)
        return node

    def adjacent(self) -> Node:
        """A factor that follows another with no operator between them."""
        token, before = self.token, self.tokens[self.at - 1]
        if token.kind == "number":
            after_exponent = self.at > 1 and self.tokens[self.at - 2].text in ("^", "_")
            if before.kind == "number" and not (after_exponent and token.spaced):
                raise Unreadable("two numbers stand side by side; add `*` or `,`.", token.position)
            if len(before.text) == 1 and before.text.isalpha() and not token.spaced:
                both = f"`{before.text}^{token.text}` or `{before.text}*{token.text}`"
                cause = f"unknown symbol `{before.text}{token.text}`; did you mean {both}?"
                raise Unreadable(cause, before.position)
        return self.power()

    def _refuse_unclear_denominator(self, quotient: Node) -> None:
        token = self.token
        if token.spaced or not self.starts_factor() or token.text in SERIES_WORDS:
            return
        if self.tokens[self.at - 1].text == ")" and not self.sees("("):
            return
        top, bottom = quotient.args
        factor = self.power()
        inside = call("div", top, call("mul", bottom, factor))
        raise self.ambiguous(call("mul", quotient, factor), inside, token)

    def signed(self, exponent: bool = False) -> Node:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign.text == "-"
        node = self.power(exponent)
        return call("neg", node) if negative else node

    def power(self, exponent: bool = False) -> Node:
        with self.nested():
            node = self.atom()
            for _ in range(MAX_DEPTH):
                # In `A^-1^T` the transpose belongs to the matrix, not to its exponent.
                if not exponent and self._accept_transpose(node):
                    node = call("transpose", node)
                elif suffixed := self._suffixed(node, exponent):
                    node = suffixed
                else:
                    break
                self.check_depth(node)
            return node

    def atom(self) -> Node:
        return atoms.atom(self)

    def _accept_transpose(self, node: Node) -> bool:
        if self.accept("'", ".T", r"\top"):
            if not self.has_arrays(node):
                cause = "only a vector or matrix has a transpose; work out any derivative."
                raise Unreadable(cause, self.tokens[self.at - 1].position)
            return True
        if not self.sees("^"):
            return False
        letter = "T" not in self.scope or self.has_arrays(node)
        forms = _TRANSPOSES + _LETTER_TRANSPOSES * letter
        if any(self.accept_texts("^", *form) for form in forms):
            return True
        return self._t_is_transpose and self.has_arrays(node) and self.accept_script("^", "t")

    @cached_property
    def _t_is_transpose(self) -> bool:
        """Whether a small `t` can mean nothing else, being neither declared nor an index."""
        texts = [token.text for token in self.tokens if token.text != "{"]
        return "t" not in self.scope and all(a == "^" for a, b in pairwise(texts) if b == "t")

    def _suffixed(self, node: Node, exponent: bool) -> Node | None:
        token = self.token
        if token.kind != "mark":
            return None
        if token.text == "^":
            if exponent and self.ahead(1).text in ("T", r"\top") and self.ahead(1).kind != "name":
                return None
            return self._raised(node)
        if self.accept("°"):
            return call("mul", node, call("div", Node("pi"), number(180)))
        if self.accept("!"):
            if self.sees("!"):
                raise Unreadable("`!!` is not known; write (n!)! or a product.", token.position)
            return call("factorial", node)
        if self._takes_subscript(node):
            positions = brackets.subscript(self)
            if len(positions) == 1 and self.scope.kind(node.name) == "matrix":
                cause = f"an entry of a matrix needs two subscripts, as in {node.name}[i, j]."
                raise Unreadable(cause, token.position)
            return call("entry", node, *positions)
        if self.accept(*_METHODS):
            args = [] if self.accept_texts("(", ")") else brackets.arguments(self)
            return apply(token.text[1:], [node, *args], self.scope, self.indices, token.position)
        if node.op == "symbol" and self.scope.kind(node.name) not in (None, "scalar"):
            sizes = self.scope[node.name].sizes
            if len(sizes) == 1 and self.accept(".size"):
                return size_node(sizes[0])
            for axis, size in enumerate(sizes):
                if self.accept_texts(".shape", "[", str(axis), "]"):
                    return size_node(size)
        return None

    def _takes_subscript(self, node: Node) -> bool:
        if self.sees("_"):
            return self.has_arrays(node)
        if not self.sees("[") or self.token.spaced:
            return False
        # `x[i]` is an entry, but `X[y - Xw]` is a product.
        inside = self.ahead(1)
        is_position = inside.kind == "number" or self.scope.kind(inside.text) in (None, "scalar")
        short = "]" in (self.ahead(2).text, self.ahead(4).text) or self.ahead(2).text == ","
        is_sample = node.op == "symbol" and self.scope.kind(node.name) == "sample"
        return is_sample or (is_position and short and bool(bare_arrays(node, self.scope)))

    def _raised(self, base: Node) -> Node:
        self.advance()
        for mark in {"T", r"\top"} - set(self.scope):
            forms = ("-", mark), ("{", "-", mark, "}"), ("(", "-", mark, ")")
            if any(self.accept_texts(*form) for form in forms):
                return call("transpose", call("pow", base, MINUS_ONE))
        if self.sees(*SERIES_SIGNS):
            return call("pow", base, series.in_exponent(self))
        if base.op == "symbol" and self.scope.kind(base.name) == "sample":
            for index in "ij":
                if self.accept_texts("{", "(", index, ")", "}"):
                    return call("entry", base, Node("symbol", name=index))
        # A braced exponent is complete: in `e^{x}!` the factorial is of the power.
        if self.sees("{"):
            return call("pow", base, self.atom())
        exponent = self.signed(exponent=True)
        token, before = self.token, self.tokens[self.at - 1]
        if base.op == "e" and token.kind == "name" and not token.spaced and before.text != ")":
            factor = self.power()
            inside = call("pow", base, call("mul", exponent, factor))
            raise self.ambiguous(call("mul", call("pow", base, exponent), factor), inside, token)
        return call("pow", base, exponent)
