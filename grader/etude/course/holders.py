"""Whose variant a submission is marked against.

A variant's holder is a student's id, or `#3` for the third of an assignment's versions.
"""

import re
from collections.abc import Collection, Iterable

from etude.course.assignment import Assignment
from etude.course.policy import Policy

STAMP = re.compile(r"etude-handout:([\w.-]+)/([\w.@+'#/-]+)/(\d+)")


class NoVariant(Exception):
    """It is not known which variant a submission answers."""


def version_holders(count: int) -> list[str]:
    return [f"#{number}" for number in range(1, count + 1)]


def version_of(holder: str) -> int | None:
    return int(holder[1:]) if holder.startswith("#") else None


def stamps_in(texts: Iterable[str]) -> set[tuple[str, str, str]]:
    """Return the assignment, holder and draw that each handout among these texts claims."""
    return {stamp for text in texts for stamp in STAMP.findall(text)}


def holder_for(
    student: str,
    texts: Iterable[str],
    assignment: Assignment,
    holders: Collection[str],
    policy: Policy,
) -> str:
    """Return the holder of the student's variant. Their files can choose only among their own."""
    own = [] if assignment.versions else [id for id in policy.team(student) if id in holders]
    if not own and (ruled := policy.latest("version", policy.team(student))):
        return f"#{ruled.value}"
    allowed = own or [holder for holder in holders if version_of(holder)]
    if not allowed:
        raise NoVariant("No handout was built for this student, so there is no variant to mark.")
    if len(allowed) == 1:
        return allowed[0]
    claimed = {holder for name, holder, _ in stamps_in(texts) if name == assignment.id}
    matching = [holder for holder in allowed if holder in claimed]
    if own or len(matching) == 1:
        return (matching or own)[0]
    raise NoVariant("The file does not say which version it is.")
