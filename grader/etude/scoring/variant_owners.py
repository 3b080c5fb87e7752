"""Whose variant a submission is marked against."""

from collections.abc import Collection, Iterable

from etude.assignment.definition import Assignment
from etude.assignment.versions import stamps_in, version_of
from etude.scoring.policy import Policy


class NoVariant(Exception):
    """It is not known which variant a submission answers."""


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
