"""Who owns a variant, and how a handout says so.

A variant's owner is a student's id, or `#3` for the third of an assignment's versions.
"""

import re
from collections.abc import Iterable

HANDOUT_ID = re.compile(r"etude-handout:([\w.-]+)/([\w.@+'#/-]+)/(\d+)")


def version_owners(count: int) -> list[str]:
    return [f"#{number}" for number in range(1, count + 1)]


def version_of(variant_owner: str) -> int | None:
    return int(variant_owner[1:]) if variant_owner.startswith("#") else None


def handout_ids_in(texts: Iterable[str]) -> set[tuple[str, str, str]]:
    """Return the assignment, variant owner and draw of each handout id in these texts."""
    return {handout_id for text in texts for handout_id in HANDOUT_ID.findall(text)}
