"""Whose variant a submission is marked against."""

from collections.abc import Collection, Iterable

from etude.assignment.definition import Assignment
from etude.assignment.versions import handout_ids_in, version_of
from etude.scoring.policy import Policy


class NoVariant(Exception):
    """It is not known which variant a submission answers."""


def variant_owner_for(
    student: str,
    texts: Iterable[str],
    assignment: Assignment,
    variant_owners: Collection[str],
    policy: Policy,
) -> str:
    """Return whose variant the student answers. A file can choose only among the team's own."""
    own = [] if assignment.versions else [id for id in policy.team(student) if id in variant_owners]
    if not own and (version := policy.version(student)):
        return f"#{version}"
    allowed = own or list(filter(version_of, variant_owners))
    if not allowed:
        raise NoVariant("No handout was built for this student, so there is no variant to mark.")
    if len(allowed) == 1:
        return allowed[0]
    claimed = {owner for name, owner, _ in handout_ids_in(texts) if name == assignment.id}
    matching = [owner for owner in allowed if owner in claimed]
    if own or len(matching) == 1:
        return (matching or own)[0]
    raise NoVariant("The file does not say which version it is.")
