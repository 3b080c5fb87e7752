"""An answer that is a bound, with its name and sign, as in `P <= 2/n` or `at least 173`.

A formula alone does not say which way it bounds. So the sign is taken off only if the question
has given one, and it is the same. Any other bound is sent back.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ..domains import scope_of
from ..errors import MAX_LENGTH, Unreadable
from .labels import is_label
from .remarks import layout, without_remarks
from .tokens import tokenize

_SPELLINGS = {
    "<=": r"<=|[≤⩽]|\\le(?:q|qslant)?(?![a-z])|(?:\bis )?\b(?i:at most|no more than)\b",
    ">=": r">=|[≥⩾]|\\ge(?:q|qslant)?(?![a-z])|(?:\bis )?\b(?i:at least|no (?:less|fewer) than)\b",
    "<": r"<(?![-=])|\\lt(?![a-z])",
    ">": r"(?<![-=])>(?!=)|\\gt(?![a-z])",
}
_SIGN = re.compile("|".join(f"({each})" for each in _SPELLINGS.values()))
_MIRRORED = str.maketrans("<>", "><")


class Bound(NamedTuple):
    name: str  # Of what is bounded. It may be left out.
    sign: str  # With the name on its left.
    formula: str  # With spaces in place of the name and the sign, so that positions are kept.
    position: int


@lru_cache(maxsize=64)  # An answer is read once to be shown, and again to be judged.
def stated_bound(text: str) -> Bound | None:
    """None, unless the text is a name, a sign and a formula, or those in the opposite order."""
    signs = list(_SIGN.finditer(without_remarks(text))) if len(text) <= MAX_LENGTH else []
    depths = layout(text)[0] if signs else []
    signs = [each for each in signs if not depths[each.start()]]
    if not signs or (signs[0][0] == "<" and signs[-1][0] == ">"):  # `<9, 7>` is a list.
        return None
    found = signs[0]
    left, right = text[: found.start()], text[found.end() :]
    sign = list(_SPELLINGS)[(found.lastindex or 1) - 1]
    if right.strip(" $.") == "0":  # This only remarks on the sign of a formula.
        return None
    if is_label(left):
        return Bound(left, sign, right.rjust(len(text)), found.start())
    if right.strip(" $") and is_label(right) and not re.search(r"for|[,∀]", left):
        return Bound(right, sign.translate(_MIRRORED), left, found.start())
    return None


def check_sign(sign: str | None) -> str | None:
    if sign is not None and sign not in _SPELLINGS:
        raise ValueError(f"a bound is one of {', '.join(_SPELLINGS)}, not {sign!r}")
    return sign


def without_bound(text: str, sign: str | None, symbols: Mapping[str, str]) -> str:
    """The formula of a bound that has this sign. Text that states no bound is left as it is."""
    bound = stated_bound(text)
    if bound is None:
        return text
    name, formula = (tokenize(each, scope_of(symbols))[:-1] for each in (bound.name, bound.formula))
    head = name[0] if name else None
    if head and head.kind != "unknown" and bound.sign != sign:
        return text  # It may be a formula with a remark, as in `log x for x > 1`.
    if head and head.kind == "name" and any(token.text == head.text for token in formula):
        return text  # A symbol is no bound on itself.
    if bound.sign != sign:
        advice = "bound alone, without its name and sign" if symbols else "number alone"
        raise Unreadable(f"this is a bound; give the {advice}.", bound.position)
    return bound.formula
