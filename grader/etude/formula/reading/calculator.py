"""Signs that people make do with on a keyboard, such as `w.x`, `5C2` and `3 x 4`.

Each is written out only where the question's symbols leave it nothing else to be.
"""

import re

from ..domains import Scope
from ..vocabulary import CONSTANTS, FUNCTIONS
from .normalise import NAME_BREAK, Rewritten

_SIGN = r"(?:\\?sum|\\?prod|Sigma)"
_CHOSEN = r"(\d+|[a-z]|\([^()]{1,30}\))"


def with_calculator_signs(source: Rewritten, scope: Scope) -> Rewritten:
    if "." in source.text:
        source = _with_points(source, scope)
    if "C" in source.text and "C" not in scope:
        choose = rf"(?<![\w.^)]){_CHOSEN}C{_CHOSEN}(?![\w.(])"
        source = source.rewrite(choose, lambda match: f"binomial({match[1]}, {match[2]})")
    for letter, sign in (("x", "*"), ("o", "⊙")):
        is_index = re.search(rf"[_,(\[{{]\s*{letter}\s*[^\w\s]|_{letter}", source.text)
        if f" {letter} " in source.text and not (
            is_index or {letter, letter.upper()} & scope.keys()
        ):
            source = source.rewrite(rf"(?<=[\w)\]\x1f]) {letter} (?=[\w.(\[\x1f])", sign)
    if "I" in source.text and "I" not in scope:
        sized = r"I([a-z])(?![A-Za-z_(])"
        source = source.rewrite(
            sized, lambda m: f"I_{m[1]}" if m[1] in scope.sizes and m[1] != "d" else m[0]
        )
    return _with_two_indices(source, scope) if re.search(_SIGN, source.text) else source


def _with_points(source: Rewritten, scope: Scope) -> Rewritten:
    def is_vector(name: str) -> bool:
        return scope.is_array(name) and name not in ("T", *FUNCTIONS, *CONSTANTS)

    def last_member(match: re.Match[str]) -> str:
        is_last = scope.is_array(match[1]) and scope[match[1]].sizes == (match[2],)
        return (
            f"{match[1]}_{match[2]}{NAME_BREAK}" if is_last and match[0] not in scope else match[0]
        )

    if "..." in source.text:  # As in x1 + ... + xn.
        source = source.rewrite(r"([A-Za-z]+)([A-Za-z])(?![\w])", last_member)
    source = source.rewrite(r"(?<=[)\]])\.I(?!\w)", "^{-1}")
    dot = r"(?<=[A-Za-z)\x1f]) ?\. ?(?=([A-Za-z]+|\())"
    return source.rewrite(dot, lambda m: "·" if m[1] == "(" or is_vector(m[1]) else m[0])


def _with_two_indices(source: Rewritten, scope: Scope) -> Rewritten:
    """`sum_ij`, `sum_i,j` and `sum sum` as sums over both i and j."""
    source = source.rewrite(rf"({_SIGN})\s*_i,?j(?!\w)", lambda match: f"{match[1]}_{{i,j}}")
    if (
        "j" in scope
        or scope.kind("Sigma")
        or not re.search(r"[_\[a-z\x1f]\{?i?,?j(?![a-h])", source.text)
    ):
        return source
    return source.rewrite(
        rf"{_SIGN}\s*\(?\s*{_SIGN}(?![a-z]|\s*[_^]|.*, *\(?j *[,)=])",
        lambda match: f"{match[0]}_j ",
    )
