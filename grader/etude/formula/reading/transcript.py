"""How the lines of a derivation were read, with no start to check them against."""

from collections.abc import Mapping, Sequence

from ..domains import scope_of
from ..errors import Unreadable
from ..judging.derivations import MAX_LINES
from .derivation_lines import Statement, read_line
from .plain import plain


def read_lines(
    lines: Sequence[str], symbols: Mapping[str, str], equation: bool
) -> list[tuple[str, str]]:
    """Each statement as plain text and as LaTeX. Raises `Unreadable`, with the line."""
    if len(lines) > MAX_LINES:
        raise Unreadable(f"a derivation has at most {MAX_LINES} lines.")
    scope = scope_of(symbols)
    statements: list[Statement] = []
    for number, text in enumerate(lines, 1):
        try:
            statements += read_line(text, scope, equation, statements[-1] if statements else None)
        except Unreadable as error:
            raise Unreadable(f"Line {number} cannot be read. {error}") from error

    def in_words(statement: Statement) -> str:
        chains = ((plain(side, scope) for side in chain) for chain in statement.alternatives)
        return " or ".join(map(" = ".join, chains))

    return [(in_words(statement), statement.tex) for statement in statements]
