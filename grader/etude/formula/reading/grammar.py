"""What `atoms`, `brackets` and `series` need of the parser, which in turn calls them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from ..domains import Scope
from ..errors import MAX_DEPTH, Unreadable
from ..tree import Node, depth, number, walk
from ..vocabulary import UNEVALUATED
from .cursor import CLOSERS, Cursor
from .plain import plain
from .reductions import bare_arrays
from .tokens import Token

OPENERS = {*CLOSERS, "|", "‖"}
COMMANDS = {r"\frac", r"\binom", r"\sqrt", r"\surd", r"\bar", r"\hat", r"\nabla", r"\partial"}
SERIES_SIGNS = {r"\sum": "sum", "Sigma": "sum", r"\prod": "prod", "Pi": "prod"}
SERIES_WORDS = {*SERIES_SIGNS, "sum", "prod"}
_ATOM_STARTS = {*OPENERS, *COMMANDS, *SERIES_SIGNS, *UNEVALUATED}


def starts_atom(mark: str) -> bool:
    return mark in _ATOM_STARTS or mark.startswith(r"\begin")


class Grammar(Cursor, ABC):
    """The state of a parse. Each abstract method reads one rule of the grammar in `parser`."""

    def __init__(self, tokens: Sequence[Token], scope: Scope, estimates: bool) -> None:
        super().__init__(tokens)
        self.scope = scope
        self.estimates = estimates
        self.indices: list[str] = []  # Of the sums that are open.
        self.bar = ""  # The kind of bar that would close the innermost bracket.
        self.undeclared: dict[str, int] = {}  # Letters that a sum may yet bind, and where.
        # A sum sign looks at the next term and may give it back, so each is parsed only once.
        self._terms: dict[int, tuple[Node, int]] = {}

    @abstractmethod
    def condition(self) -> Node: ...
    @abstractmethod
    def formula(self) -> Node: ...
    @abstractmethod
    def next_term(self) -> Node: ...
    @abstractmethod
    def term(self) -> Node: ...
    @abstractmethod
    def signed(self, exponent: bool = False) -> Node: ...
    @abstractmethod
    def power(self, exponent: bool = False) -> Node: ...
    @abstractmethod
    def atom(self) -> Node: ...

    def tex_argument(self, one_digit: bool = True) -> Node:
        """A braced group or a single token, so that `\\frac12` is a half."""
        token = self.token
        if one_digit and token.kind == "number" and len(token.text) > 1 and token.text.isdigit():
            self.tokens[self.at] = replace(token, text=token.text[1:], position=token.position + 1)
            return number(int(token.text[0]))
        with self.nested():
            return self.atom()

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind != "mark":
            return token.kind != "end"
        if token.text in ("|", "‖"):
            return token.text != self.bar
        return starts_atom(token.text)

    def has_arrays(self, node: Node) -> bool:
        written = any(each.op in ("list", "table", "eye") for each in walk(node))
        return written or bool(bare_arrays(node, self.scope))

    def check_depth(self, node: Node) -> None:
        if depth(node) > MAX_DEPTH:
            raise Unreadable(f"the formula is more than {MAX_DEPTH} operations deep; simplify it.")

    def ambiguous(self, one: Node, other: Node, token: Token) -> Unreadable:
        both = f"`{plain(one, self.scope)}` or `{plain(other, self.scope)}`"
        return Unreadable(f"this could mean {both}; type the one that you mean.", token.position)
