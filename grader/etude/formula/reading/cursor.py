"""A position in a list of tokens, and the errors for an unexpected token."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile

from ..errors import MAX_NESTING, Unreadable
from .tokens import Token

CLOSERS = {"(": ")", "[": "]", "{": "}", "⟦": "⟧", "⟪": "⟫", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩"}
_CLOSING = frozenset(CLOSERS.values())
_AS_TYPED = {"⟦": "|", "⟧": "|", "⟪": "‖", "⟫": "‖"}
_ADVICE = {
    ",": "a list needs brackets, as in [1, 2], and a decimal needs a point, as in 0.5",
    "...": "write a sum or product out with sum(...) or prod(...)",
    "if": "write cases as where(condition, a, b)",
    "∖": "write inv(A) b or solve(A, b)",
    "%": "write a fraction or a decimal",
    r"\choose": "write binomial(n, k)",
    "=": "give one formula",
    "±": "give one formula",
    "⇒": "give the final formula alone",
    "_": "only a sample, vector or matrix takes a subscript that is not part of its name",
}


def nested_tokens(tokens: Iterable[Token]) -> Iterator[tuple[Token, int]]:
    """Each token with the number of brackets around it. A bracket is not inside itself."""
    nesting = 0
    for token in tokens:
        nesting -= token.text in _CLOSING or token.text.startswith(r"\end")
        yield token, nesting
        nesting += token.text in CLOSERS or token.text.startswith(r"\begin")


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = list(tokens)
        self.at = 0
        self._nesting = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.at + steps, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        if token.kind == "end":
            raise self.unexpected()
        self.at += 1
        return token

    def sees(self, *marks: str) -> bool:
        token = self.tokens[self.at]
        return token.text in marks and token.kind == "mark"

    def accept(self, *marks: str) -> Token | None:
        return self.advance() if self.sees(*marks) else None

    def accept_texts(self, *texts: str) -> bool:
        """Move past these tokens if they come next, whatever their kinds."""
        if self.tokens[self.at].text != texts[0]:
            return False
        found = all(self.ahead(step).text == text for step, text in enumerate(texts))
        found = found and self.at + len(texts) < len(self.tokens)  # The end is never passed.
        self.at += len(texts) * found
        return found

    def accept_script(self, mark: str, *texts: str) -> bool:
        """Move past a subscript or superscript that is one of these, with or without braces."""
        return self.sees(mark) and any(
            self.accept_texts(mark, text) or self.accept_texts(mark, "{", text, "}")
            for text in texts
        )

    def contents(self, steps: int = 0) -> list[tuple[Token, int]]:
        """The tokens in the bracket that opens this far ahead, each with its depth in it."""
        inside = islice(nested_tokens(islice(self.tokens, self.at + steps, None)), 1, None)
        return list(takewhile(lambda pair: pair[1] > 0, inside))

    def is_one_group(self, steps: int) -> bool:
        """Whether the bracket that opens this far ahead holds one other bracket and no more."""
        outermost = [token.text for token, nesting in self.contents(steps) if nesting == 1]
        return len(outermost) == 2 and outermost[0] in ("(", "[")

    def skip_group(self) -> list[Token]:
        """Move past a bracket or a single token without reading it."""
        count = len(self.contents()) + 2 if self.sees(*CLOSERS) else 1
        return [self.advance() for _ in range(count)]

    def expect(self, mark: str) -> None:
        if not self.accept(mark):
            raise Unreadable(f"`{mark}` is missing here.", self.token.position)

    def close(self, opener: Token) -> None:
        closer = CLOSERS.get(opener.text, opener.text.replace(r"\begin", r"\end"))
        if self.accept(closer):
            return
        if self.token.kind != "end" and not self.sees(*CLOSERS.values()):
            raise self.unexpected()
        opening, closing = (_AS_TYPED.get(mark, mark) for mark in (opener.text, closer))
        raise Unreadable(f"this `{opening}` is never closed; add `{closing}`.", opener.position)

    def unexpected(self) -> Unreadable:
        token = self.token
        shown = _AS_TYPED.get(token.text, token.text)
        if not shown.isprintable():
            shown = ascii(shown)[1:-1]
        if token.kind == "end":
            cause = "the formula stops short; something must follow here"
        elif token.text in CLOSERS.values():
            cause = f"unexpected `{shown}`; check that the brackets match and that none is empty"
        elif token.text in _ADVICE:
            cause = f"unexpected `{shown}`; {_ADVICE[token.text]}"
        elif token.text[0] == "." and token.kind == "mark":
            cause = f"unexpected `{shown}`; type a formula, not Python code"
        else:
            cause = f"unexpected `{shown}`; check for a missing or doubled operator"
        return Unreadable(cause + ".", token.position)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting += 1
        try:
            if self._nesting > MAX_NESTING:
                cause = f"the formula is nested more than {MAX_NESTING} deep; simplify it."
                raise Unreadable(cause, self.token.position)
            yield
        finally:
            self._nesting -= 1
