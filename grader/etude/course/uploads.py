"""From a download to stored attempts, before any of it is graded."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from msgspec import msgpack

from etude.course.class_state import STORED_AT_ONCE, ClassState
from etude.errors import counted
from etude.gradebook.gradebook import Gradebook, NewAttempt
from etude.lms.downloads import Download, Upload, open_download
from etude.lms.moodle import participants, read_worksheet
from etude.roster import file_name
from etude.scoring.events import Partners, SubmissionTime, Withdrawal
from etude.scoring.policy import Policy, partnership
from etude.scoring.scores import Attempt, eligible_attempts, in_order, submitted
from etude.submissions.intake import LARGEST_SUBMISSION, Submission, load


@dataclass(frozen=True)
class Received:
    students: list[str]
    unmatched: list[str]
    warnings: list[str]


@contextmanager
def open_uploads(
    state: ClassState, path: Path, worksheet: Path | None = None
) -> Iterator[tuple[ClassState, Download, list[Partners]]]:
    """Yield the class with the partners that the LMS names, its uploads, and those new events."""
    listed = participants(read_worksheet(worksheet)) if worksheet else {}
    with open_download(path, state.roster, listed) as download:
        policy, new = state.policy, list[Partners]()
        for upload in download.uploads:
            known = policy.latest(Partners, upload.students[:1])
            # The LMS may also undo a team that it made; one that staff made stays.
            names_team = len(upload.students) > 1 or (
                upload.whole_team and known and known.source == "lms"
            )
            if names_team and set(upload.students) != set(policy.team(upload.students[0])):
                partners = partnership(policy, list(upload.students), "lms")
                policy, new = policy.including(partners), [*new, *partners]
        uploads = _by_team(download.uploads, policy)
        yield replace(state, policy=policy), replace(download, uploads=uploads), new


def _by_team(uploads: list[Upload], policy: Policy) -> list[Upload]:
    """Join what partners handed in where no time tells which came last."""
    joined: dict[tuple[str, str | None], Upload] = {}
    for upload in uploads:
        key = policy.team(upload.students[0])[0], upload.submitted_at
        if first := joined.get(key):
            folder = file_name(upload.students[0])
            more = [replace(each, parts=(folder, *each.parts)) for each in upload.entries]
            if upload.students == first.students and _listing(upload) == _listing(first):
                more = []  # Moodle repeats a group's files for each member
            students = tuple(dict.fromkeys([*first.students, *upload.students]))
            entries, late = [*first.entries, *more], first.late or upload.late
            upload = replace(first, students=students, entries=entries, late=late)
        joined[key] = upload
    return list(joined.values())


def _listing(upload: Upload) -> list[tuple[str, int]]:
    return sorted((entry.name, entry.size) for entry in upload.entries)


def receive(
    state: ClassState,
    path: Path,
    *,
    worksheet: Path | None = None,
    submitted_at: datetime | None = None,
    as_new: bool = False,
) -> tuple[ClassState, Received]:
    """Store each upload under whoever handed it in."""
    digests: dict[str, str] = {}
    timed: dict[str, datetime] = {}
    with open_uploads(state, path, worksheet) as (state, download, partners):
        gradebook, uploads = state.gradebook, download.uploads
        gradebook.append(partners)
        some_late = any(upload.late for upload in uploads)
        batch, stored = list(_doubtful(download)), gradebook.attempts()
        for upload in uploads:
            submission = load(upload.entries)
            own_digest, content = submission.digest, msgpack.encode(submission)
            for student in upload.students:
                as_old = [each for each in stored.get(student, []) if not _is_later(upload, each)]
                older = _complete(gradebook, as_old, submission)
                digests[student] = digest = older or own_digest
                batch.append(
                    NewAttempt(
                        student, digest, content, upload.submitted_at, upload.late, upload.serial
                    )
                )
                if submitted_at and (upload.late or not some_late):  # Canvas knows who was on time
                    timed[student] = submitted_at.astimezone(UTC)
            if (
                len(batch) >= STORED_AT_ONCE
                or sum(len(each.content) for each in batch) > LARGEST_SUBMISSION
            ):
                gradebook.receive(batch)
                batch = []
        gradebook.receive(batch)
    attempts = gradebook.attempts()
    own = {
        id: next(each for each in attempts[id][::-1] if each.digest == digests[id])
        for id in digests
    }
    policy, withdrawals = state.policy, list(_settled(download, attempts))
    if as_new:
        withdrawals += [
            each for id in own for each in _making_latest(own[id], attempts[id], policy)
        ]
    times = [SubmissionTime(id, own[id].id, moment) for id, moment in timed.items()]
    times = [e for e in times if e.at != policy.submission_time(e.student, e.attempt)]
    withdrawals = [e for e in withdrawals if e.undo == policy.is_withdrawn(e.student, e.attempt)]
    gradebook.append([*times, *withdrawals])
    policy = state.course.policy(state.name)
    warnings = [f"Unmatched: {file}: {reason}." for file, reason in download.unmatched.items()]
    warnings += [
        f"{id}: this file is withdrawn, or a later attempt counts. --as-new undoes that."
        for id in own
        if policy.counts == "latest" and own[id] not in eligible_attempts(attempts[id], policy)
    ]
    untimed = sum(not (submitted(each, policy) or each.serial) for each in own.values())
    if untimed and policy.due():
        files = counted(untimed, "file")
        warnings += [f"Counted as on time, for lack of a time: {files}. See --submitted-at."]
    students = [*digests, *(id for ids in download.doubts.values() for id in ids)]
    return replace(state, policy=policy), Received(students, list(download.unmatched), warnings)


def _is_later(upload: Upload, attempt: Attempt) -> bool:
    by_time = attempt.submitted_at and (upload.submitted_at or "") > attempt.submitted_at
    return bool(by_time or (attempt.serial and (upload.serial or 0) > attempt.serial))


def _complete(gradebook: Gradebook, attempts: list[Attempt], submission: Submission) -> str | None:
    """Find this work among the attempts that version 0.1 stored, and return that one's digest.

    Such an attempt has only the names of some files. It gets their bytes, and keeps its digest,
    so that its time and the decisions on it still hold.
    """
    if not attempts or (partial := submission.as_first_stored).files == submission.files:
        return None
    digest = partial.digest
    for id, content in gradebook.contents([a.id for a in attempts if a.digest == digest]).items():
        old = msgpack.decode(content, type=Submission)
        if old.stored_digest:
            if Submission(old.files, old.refused).digest == submission.digest:
                return digest
        elif sorted(old.files.values()) == sorted(partial.files.values()):
            whole = Submission(submission.files, submission.refused, digest)
            gradebook.replace_content(id, msgpack.encode(whole))
            return digest
    return None


def _doubtful(download: Download) -> Iterator[NewAttempt]:
    """Give each possible owner of a file an empty attempt, so that none is taken as missing."""
    for name, students in download.doubts.items():
        advice = f" (for staff: {download.advice[name]})" if download.advice[name] else ""
        empty = msgpack.encode(Submission({}, (f"{name}: it is not certain whose it is{advice}",)))
        yield from (NewAttempt(student, f"doubt {name}", empty) for student in students)


def _settled(download: Download, attempts: Mapping[str, list[Attempt]]) -> Iterator[Withdrawal]:
    """Withdraw those empty attempts once the file's owner is known."""
    known = {f"doubt {name}" for name, students in download.doubts.items() if not students}
    known -= {f"doubt {name}" for path in download.unmatched for name in path.split("/")}
    for attempt in (each for own in attempts.values() for each in own if each.digest in known):
        yield Withdrawal(attempt.student, attempt.id, comment="Its owner is known.", source="etude")


def _making_latest(attempt: Attempt, own: list[Attempt], policy: Policy) -> Iterator[Withdrawal]:
    ordered = in_order(own, policy)
    yield Withdrawal(attempt.student, attempt.id, undo=True)
    for later in ordered[ordered.index(attempt) + 1 :]:
        yield Withdrawal(later.student, later.id, comment="An earlier file counts.")
