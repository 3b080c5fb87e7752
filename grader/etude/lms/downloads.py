"""Sorting a download by student. No file is dropped in silence, or given to the wrong one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from etude.course.roster import Directory
from etude.lms import naming
from etude.lms.moodle import Participant
from etude.lms.naming import Claim, Scheme
from etude.submissions.intake import Entry, open_entries

INDEXES = (naming.GRADESCOPE_METADATA, "index.html")
DEEPEST_WRAPPING = 8


@dataclass(frozen=True)
class Upload:
    """Files that were handed in together, by one student or by partners."""

    students: tuple[str, ...]
    entries: list[Entry]
    submitted_at: str | None = None
    late: bool = False


@dataclass(frozen=True)
class Download:
    uploads: list[Upload]  # oldest first
    unmatched: dict[str, str]  # each file's path, with the reason


@contextmanager
def open_download(
    path: Path, directory: Directory, worksheet: Mapping[str, Participant] | None = None
) -> Iterator[Download]:
    with open_entries(path) as entries:
        schemes = [
            naming.by_id(directory),
            naming.gradescope(directory, entries),
            naming.moodle(directory, worksheet or {}),
            naming.blackboard(directory, entries),
            naming.brightspace(directory),
            naming.canvas(directory),
        ]
        download = _sort(entries, schemes)
        if not download.uploads:
            # One student's folder, or one late file in it, is known by the name it stands under.
            path = path.resolve()
            folder = path if path.is_dir() else path.parent
            above = (path.stem, folder.name) if path.suffix.lower() == ".zip" else (folder.name,)
            for name in above:
                under = _sort(
                    [replace(each, parts=(name, *each.parts)) for each in entries], schemes
                )
                download = under if under.uploads and not download.uploads else download
        yield download


def _claim(entry: Entry, depth: int, schemes: Sequence[Scheme]) -> Claim | None:
    if len(entry.parts) <= depth:
        return None
    is_file = len(entry.parts) == depth + 1 and bool(entry.read or entry.refusal)
    return next(filter(None, (scheme(entry.parts[depth], is_file) for scheme in schemes)), None)


def _wrapping(entries: Sequence[Entry], schemes: Sequence[Scheme]) -> int:
    """Count the folders that only wrap the whole class."""
    inside = [entry for entry in entries if ".." not in entry.parts and entry.parts[0]]
    for depth in range(DEEPEST_WRAPPING):
        deeper = [entry for entry in inside if len(entry.parts) > depth + 1]
        folders = {entry.parts[: depth + 1] for entry in deeper}
        if len(folders) != 1 or any(_claim(entry, depth, schemes) for entry in inside):
            return depth
        inside = deeper
    return 0


def _sort(entries: Sequence[Entry], schemes: Sequence[Scheme]) -> Download:
    depth = _wrapping(entries, schemes)
    claimed: dict[str, tuple[Claim, list[Entry]]] = {}
    unmatched = {}
    for entry in entries:
        if claim := _claim(entry, depth, schemes):
            first, own = claimed.get(claim.upload, (claim, []))
            own.append(entry)
            claimed[claim.upload] = replace(first, late=first.late or claim.late), own
        elif (entry.read or entry.refusal) and entry.parts[depth:] not in [
            (each,) for each in INDEXES
        ]:
            unmatched[entry.name] = entry.refusal or "its name fits no student and no LMS"

    accounts = defaultdict(set)
    for claim, _ in claimed.values():
        for student in claim.people[0] if claim.account else ():
            accounts[student].add(claim.account)
    uploads = []
    for claim, own in claimed.values():
        students = tuple(dict.fromkeys(id for person in claim.people for id in person))
        # Two people of one name may both seem to be the one who is on the roster.
        doubtful = any(len(person) > 1 for person in claim.people) or any(
            len(accounts[id]) > 1 for id in students
        )
        if students and not doubtful:
            files = _renamed(own, depth, schemes)
            uploads.append(Upload(students, files, claim.submitted_at, claim.late))
            continue
        whose = f"it may belong to {' or '.join(students)}, or a namesake; " if students else ""
        unmatched |= {each.name: whose + claim.advice for each in own if each.read or each.refusal}
        refusal = Entry(own[0].parts[: depth + 1], refusal="it is not certain whose it is")
        uploads += [Upload((student,), [refusal]) for student in students]
    uploads.sort(key=lambda upload: upload.submitted_at or "")
    return Download(uploads, dict(sorted(unmatched.items())))


def _renamed(entries: Sequence[Entry], depth: int, schemes: Sequence[Scheme]) -> list[Entry]:
    """Give files back their own names, so that a helper module can be imported."""
    renamed: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        claim = _claim(entry, depth, schemes)
        parts = entry.parts[depth + 1 :] or (claim.name if claim else "",)
        while parts in renamed:
            parts = ("again", *parts)
        renamed[parts] = replace(entry, parts=parts)
    return list(renamed.values())
