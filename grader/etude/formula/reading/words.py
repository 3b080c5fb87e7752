"""English words that stand for signs, as in `the bias is ...` or `sum over i of ...`."""

import re
from collections.abc import Callable

from .remarks import CHANGES_VALUE

_PROSE = r"(?!(?:for|if|sum|prod|min|max)\b)[A-Za-z][A-Za-z\x1f' -]{0,60}?"
_LIMIT = r"[\w+-]{1,12}"


def _named(match: re.Match[str]) -> str:
    """Words before a colon or `is` name the answer, unless they say that it is something else."""
    is_changed = CHANGES_VALUE.search(match[1]) or re.search(
        r"(?i)\b(?:twice|half|not)\b", match[1]
    )
    return match[0] if is_changed else f"{match[1]}="


def _limits(match: re.Match[str]) -> str:
    sign, index, first, last = match.groups()
    return f"{sign}_{{{index}={first}}}^{{{last}}} " if first else f"{sign}_{{{index}}} "


# These see text in which LaTeX's commands have been reduced.
REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(?:is )?(?i:proportional to|propto)\b", "∝"),
    (r"(?:^|(?<=[=:])|\bis)\s*\b(?i:about|approx(?:imately)?\.?|roughly)(?=\s)", "≈"),
    (
        rf"(?:^|(?<=,))(\s*{_PROSE})(?: (?:is|are|equals)(?=\s):?|(?<=[A-Za-z]{{2}})\x1f?:(?!=))(?![^=]*=\s*0\s*$)",
        _named,
    ),
    (r"^\s*(?i:set|solve)\s+(?!\()", ""),
    (
        rf"\b(sum|prod) (?:over|from|for) ([a-z])(?: ?(?:=|from) ?({_LIMIT}) ?(?:to|\.\.\.?) ?({_LIMIT}))?(?: of)? ",
        _limits,
    ),
    (r"(?<==)( ?\d) to (?=\w)", lambda match: f"{match[1]}.."),
    (
        r"\b(mean|sum|log|exp|trace|det) of ([A-Za-z]\w*)\s*$",
        lambda match: f"{match[1]}({match[2]})",
    ),
]
