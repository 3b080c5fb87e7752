"""English after a formula, as in `xbar, the sample mean` or `2x (by the chain rule)`.

`remarks` knows a remark by how it is set off. Here it is known by its words, some of which are
no symbols of the question, so that the text could not be read with them.
"""

import re
from difflib import get_close_matches

from ..domains import Scope
from ..errors import Unreadable
from ..vocabulary import FUNCTIONS, GREEK_NAMES
from .cursor import nested_tokens
from .quantities import is_counted
from .remarks import CHANGES_VALUE, layout
from .tokens import Token

_WORD = r"(?<![\w\\])[A-Za-z]{2,}(?![\w(\[{^])"
_STARTS = {"(": r"\(.*\)[\s.]*", "#": "#.*"} | dict.fromkeys(",;⇒", rf"\W+{_WORD}[^=]*")
_SECOND_ANSWER = re.compile(r"\b(?:or|otherwise|else|instead)\b")
_SHORTEST_ALONE = 5  # A shorter word alone may well be a symbol of the student's own.


def without_prose(
    tokens: list[Token], text: str, scope: Scope, is_step: bool = False
) -> list[Token]:
    """The tokens up to where a remark begins. In a derivation, one may name an operation."""
    if not any(token.kind == "unknown" and token.text[2:] for token in tokens):
        return tokens
    outside = [at for at, (_, nesting) in enumerate(nested_tokens(tokens)) if at and not nesting]
    for at in outside:
        before, token, rest = tokens[at - 1], tokens[at], text[tokens[at].position :]
        ends_formula = before.kind not in ("mark", "function") or before.text in ")]}|'!"
        if ends_formula and _is_prose(tokens[at:-1], rest, scope):
            if (_SECOND_ANSWER if is_step or token.text == "#" else CHANGES_VALUE).search(rest):
                cause = "these words may change the value; give the formula alone."
                raise Unreadable(cause, token.position)
            return [*tokens[:at], Token("end", "", token.position, style="remark")]
    return tokens


def _is_prose(tokens: list[Token], text: str, scope: Scope) -> bool:
    if not tokens or not (tokens[0].spaced or tokens[0].text in ",;"):
        return False
    is_unit = len(tokens) == 1 and is_counted(tokens[0].text)
    if not (is_unit or re.fullmatch(_STARTS.get(tokens[0].text, "(?!)"), text, re.DOTALL)):
        return False
    if tokens[0].text == "(" and ("=" in text or not all(layout(text.rstrip(" .\n"))[0][1:-1])):
        return False
    words = [t.text for t in tokens if t.kind == "unknown" and _is_english(t.text, scope)]
    is_alone = len(words) == 1 and text.strip(" #().") == words[0]
    if is_alone:
        return len(words[0]) >= _SHORTEST_ALONE
    return len(words) > 1 or bool(words and re.search(f"{_WORD} {_WORD}", text))


def _is_english(word: str, scope: Scope) -> bool:
    """A word that is close to a name may be that name, misspelt."""
    is_word = re.fullmatch("[A-Za-z][a-z]{2,}", word)
    return bool(is_word) and not get_close_matches(word, [*scope, *FUNCTIONS, *GREEK_NAMES], 1, 0.8)
