"""Who owns a variant, and how a handout says so.

A variant's holder is a student's id, or `#3` for the third of an assignment's versions.
"""

import re
from collections.abc import Iterable

STAMP = re.compile(r"etude-handout:([\w.-]+)/([\w.@+'#/-]+)/(\d+)")


def version_holders(count: int) -> list[str]:
    return [f"#{number}" for number in range(1, count + 1)]


def version_of(holder: str) -> int | None:
    return int(holder[1:]) if holder.startswith("#") else None


def stamps_in(texts: Iterable[str]) -> set[tuple[str, str, str]]:
    """Return the assignment, holder and draw that each handout among these texts claims."""
    return {stamp for text in texts for stamp in STAMP.findall(text)}
