"""Declared names of several parts, typed with other marks between them than underscores.

`Delta_w_t` may be `Δw_t`, `false_positives` may be `# False Positives`, and `E_g2_tm1` may be
`E[g^2]_{t-1}`. This holds only where the name's start means nothing by itself.
"""

import re
from functools import lru_cache, partial

from ..domains import Scope
from ..vocabulary import ACCENTS, CONSTANTS, FUNCTIONS, GREEK_NAMES, STEP
from .normalise import NAME_BREAK, Rewritten

_BETWEEN = r"(?:[\s_^{}()\[\],]|(?<=\w)-(?=\w))*"
_NUMBER_SIGN = r"\\?#\s*(?:of )?"
_SIGNS = {"star": r"\*", "prime": "'", "parallel": "‖", "perp": "bot", "bot": "perp"}
_SIGNS |= dict.fromkeys(("grad", "nabla"), r"\\nabla")
_SIGNS |= dict.fromkeys(("n", "N", "num", "count"), _NUMBER_SIGN)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def with_spelt_names(source: Rewritten, scope: Scope) -> Rewritten:
    for name, pattern in _patterns(scope):
        source = source.rewrite(pattern, partial(_named, name))
    return source


@lru_cache(maxsize=512)
def _patterns(scope: Scope) -> list[tuple[str, str]]:
    found = []
    for name in sorted(scope, key=len, reverse=True):
        if scope[name].structure == "counts":
            found.append((name, r"(?:\\?#|(?<![A-Za-z_])[Cc]ount)(?=\s*\()()"))
        if _is_long(name, scope):
            parts = _BETWEEN.join(map(_part, name.split("_")))
            found.append(
                (name, rf"(?:{_NUMBER_SIGN})?(?<![A-Za-z_]){parts}(?![A-Za-z0-9])([\s)\]}}]*)")
            )
    return found


def _is_long(name: str, scope: Scope) -> bool:
    """Whether it is more than a letter with one label, and no shorter name could be meant."""
    stem, *labels = parts = name.split("_")
    # Beside `body`, the `mass` of `body mass` can only go on with the name, if it is no symbol.
    cuts = (
        at
        for at in range(1, len(parts))
        if len(parts[at]) < 4 or parts[at] in (*scope, *GREEK_NAMES, *FUNCTIONS)
    )
    starts = ("_".join(parts[:at]) for at in cuts)
    is_known = stem in (*FUNCTIONS, *CONSTANTS) and stem not in ("delta", "E")
    has_twin = sum(each.lower() == name.lower() for each in scope) > 1
    is_product = len(stem) > 1 and set(stem) <= scope.keys()
    if (
        is_known
        or has_twin
        or is_product
        or any(s in scope for s in starts)
        or {*labels} & {*ACCENTS}
    ):
        return False
    is_word = len(stem) > 2 and (stem not in GREEK_NAMES or (stem.lower() == "delta" and labels))
    is_counted = stem in _SIGNS and any(len(label) > 2 for label in labels)
    return bool(is_word or is_counted or labels[1:] or {"parallel", "perp", "bot"} & {*labels})


def _part(part: str) -> str:
    if step := re.fullmatch(STEP, part):
        return rf"(?:{part}|{step[1]}\s*{'-' if step[2] == 'm' else '[+]'}\s*{step[3]})"
    if part in _SIGNS:
        return f"(?:{part}|{_SIGNS[part]})"
    if len(part) > 3 and part.isalpha() and part not in GREEK_NAMES:
        return f"(?i:{part})"
    return re.sub(r"(?<=[A-Za-z])(?=\d)", lambda _: r"[\^{]*", part)


def _named(name: str, match: re.Match[str]) -> str:
    """The name, and then the closing brackets that are not its own."""
    typed, after = match[0].removesuffix(match[1]), match[1]
    waiting: list[str] = []
    for character in typed:
        if character in _CLOSERS:
            waiting.append(_CLOSERS[character])
        elif character in _CLOSERS.values() and (not waiting or waiting.pop() != character):
            return match[0]
    for closer in reversed(waiting):
        if not after.lstrip().startswith(closer):
            return match[0]
        after = after.lstrip()[1:]
    return match[0] if typed == name else NAME_BREAK + name + NAME_BREAK + after
