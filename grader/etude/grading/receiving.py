"""From a download to stored attempts, before any of it is graded."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from msgspec import msgpack

from etude.course.gradebook import Arrival
from etude.course.policy import Policy, Ruling
from etude.course.standings import in_order
from etude.grading.classes import STORED_AT_ONCE, Class
from etude.lms.downloads import Download, Upload, open_download
from etude.lms.moodle import participants, read_worksheet
from etude.submissions.intake import LARGEST_SUBMISSION, load


@dataclass(frozen=True)
class Received:
    students: list[str]
    unmatched: Mapping[str, str]
    # Students whose file is one that a later attempt has already replaced.
    superseded: list[str]


@contextmanager
def open_uploads(
    group: Class, path: Path, worksheet: Path | None = None
) -> Iterator[tuple[Class, Download, list[Ruling]]]:
    """Yield the class with the partners that the LMS names, its uploads, and those new rulings."""
    listed = participants(read_worksheet(worksheet)) if worksheet else {}
    with open_download(path, group.directory, listed) as download:
        policy, new = group.policy, list[Ruling]()
        for upload in download.uploads:
            if len(upload.students) > 1 and set(upload.students) != set(
                policy.team(upload.students[0])
            ):
                rulings = partnership(policy, list(upload.students), f"From {path.name}.")
                policy, new = policy.including(rulings), [*new, *rulings]
        uploads = _by_team(download.uploads, policy)
        yield replace(group, policy=policy), replace(download, uploads=uploads), new


def partnership(policy: Policy, team: list[str], comment: str = "") -> list[Ruling]:
    """Return the rulings that make a team, and take its members out of their former ones."""
    left = {id for member in team for id in policy.team(member)} - set(team)
    teams = {id: [each for each in policy.team(id) if each not in team] for id in sorted(left)}
    teams |= dict.fromkeys(team, team)
    return [
        Ruling(
            "partners",
            members if len(members) > 1 else None,
            id,
            comment=comment,
            made_at=datetime.now(UTC),
        )
        for id, members in teams.items()
    ]


def _by_team(uploads: list[Upload], policy: Policy) -> list[Upload]:
    """Join what partners handed in where no time tells which came last."""
    joined: dict[tuple[str, str | None], Upload] = {}
    for upload in uploads:
        key = policy.team(upload.students[0])[0], upload.submitted_at
        if first := joined.get(key):
            more = [
                replace(each, parts=(upload.students[0], *each.parts)) for each in upload.entries
            ]
            upload = replace(
                first, entries=[*first.entries, *more], late=first.late and upload.late
            )
        joined[key] = replace(upload, students=key[:1])
    return list(joined.values())


def receive(
    group: Class,
    path: Path,
    *,
    worksheet: Path | None = None,
    submitted_at: datetime | None = None,
    as_new: bool = False,
) -> tuple[Class, Received]:
    digests: dict[str, str] = {}
    given = submitted_at.astimezone(UTC).isoformat() if submitted_at else None
    with open_uploads(group, path, worksheet) as (group, download, rulings):
        group.gradebook.rule(rulings)
        batch: list[Arrival] = []
        for upload in download.uploads:
            (student,), submission = upload.students, load(upload.entries)
            digests[student] = submission.digest
            content, moment = msgpack.encode(submission), given or upload.submitted_at
            batch.append(Arrival(student, digests[student], content, moment, upload.late))
            large = sum(len(each.content) for each in batch) > LARGEST_SUBMISSION
            if large or len(batch) == STORED_AT_ONCE or upload is download.uploads[-1]:
                group.gradebook.receive(batch, as_new)
                batch = []
    attempts = group.gradebook.attempts()
    latest = {id: in_order(attempts[id], group.policy)[-1].digest for id in digests}
    superseded = [
        id for id in digests if latest[id] != digests[id] and group.policy.counts == "latest"
    ]
    return group, Received(list(digests), download.unmatched, superseded)
