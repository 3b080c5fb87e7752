"""What counts as the same answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..domains import Scope
from ..evaluating.arithmetic import Real

EQUAL, CONSTANT, PROPORTIONAL, FACTOR = "equal", "up to constant", "proportional", "up to a factor"


@dataclass(frozen=True)
class Mode:
    kind: str = EQUAL
    variables: tuple[str, ...] = ()

    def gaps(self, answer: Sequence[Real], key: Sequence[Real]) -> list[tuple[Real, Real]]:
        """Quantities that are zero if the answer is right, each with a size to judge it by.

        The arguments hold the entries at one point, and then, unless the mode is "equal", the
        entries at a second point that differs from it only in the mode's variables.
        """
        pairs = list(zip(answer, key, strict=True))
        if self.kind == CONSTANT:
            half = len(pairs) // 2
            return [
                ((a - k) - (b - m), max(abs(a), abs(k), abs(b), abs(m)))
                for (a, k), (b, m) in zip(pairs[:half], pairs[half:], strict=True)
            ]
        if self.kind == PROPORTIONAL:
            a, k = max(pairs, key=lambda pair: abs(pair[1]))
            if k and a / k <= 0:
                return [(k, abs(k))] * len(pairs)
            pairs = [(b, m * (a / k)) for b, m in pairs] if k else pairs
        return [(a - k, max(abs(a), abs(k))) for a, k in pairs]


def parse_mode(text: str, scope: Scope) -> Mode:
    if text == EQUAL:
        return Mode()
    match = re.fullmatch(rf"({CONSTANT}|{PROPORTIONAL}|{FACTOR}) in (.+)", text)
    if match is None:
        raise ValueError(f"unknown mode {text!r}")
    variables = tuple(name.strip() for name in match[2].split(","))
    for name in variables:
        if name not in scope:
            raise ValueError(f"the mode {text!r} names {name}, which is not among the symbols")
    if match[1] == FACTOR and any(scope[name].entries.whole for name in variables):
        raise ValueError(f"the mode {text!r} needs a variable that is continuous")
    return Mode(match[1], variables)
