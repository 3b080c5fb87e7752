"""Sorting a download by student. Every file is matched to one, or listed as unmatched."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from etude.errors import EtudeError
from etude.lms import filenames
from etude.lms.filenames import INDEXES, FilenameMatch, FilenameParser
from etude.lms.moodle import Participant
from etude.roster import RosterIndex, file_name
from etude.submissions.cells import LONGEST_CODE
from etude.submissions.filenames import unused_name
from etude.submissions.intake import ZIP_FAULTS, FileEntry, is_zip, open_entries

MOST_OUTER_FOLDERS = 8
Parsers = Sequence[FilenameParser]


@dataclass(frozen=True)
class Upload:
    """Files that were handed in together, by one student or by partners."""

    students: tuple[str, ...]
    entries: list[FileEntry]
    submitted_at: str | None = None
    late: bool = False
    serial: int | None = None
    whole_team: bool = False
    adds: bool = False  # to the student's earlier uploads, rather than replacing them


@dataclass(frozen=True)
class Download:
    uploads: list[Upload]  # oldest first
    unmatched: dict[str, str]  # each file's path, with the reason
    # For each upload's file or folder name: whose it may be, or () if there is no doubt.
    doubts: dict[str, tuple[str, ...]]
    advice: dict[str, str]  # by the same names: how staff can settle a doubt


@contextmanager
def open_download(
    path: Path, roster: RosterIndex, worksheet: Mapping[str, Participant] | None = None
) -> Iterator[Download]:
    with open_entries(path) as entries:
        entries = _ids_as_folders(entries, roster)
        metadata = filenames.gradescope_metadata(entries)
        parsers = [
            filenames.by_id(roster),
            filenames.gradescope(roster, metadata),
            filenames.moodle(roster, worksheet or {}, entries),
            filenames.blackboard(roster, entries),
            filenames.brightspace(roster),
            filenames.canvas(roster),
        ]
        parsers = [cache(parser) for parser in parsers]
        # If the path is one student's folder or zip, or a file in that folder, keep its name.
        path = path.resolve()
        name = path.name if path.is_dir() else path.stem if is_zip(path) else path.parent.name
        if _match(FileEntry((name,)), 0, parsers):
            entries = [replace(each, parts=(name, *each.parts)) for each in entries]
        download = _sort(entries, parsers)
        absent = metadata.keys() - {part for entry in entries for part in entry.parts}
        listed = dict.fromkeys(sorted(absent), "Gradescope lists it, but it has no files")
        yield replace(download, unmatched=download.unmatched | listed)


def _ids_as_folders(entries: list[FileEntry], roster: RosterIndex) -> list[FileEntry]:
    """Join the folders of `CS/2021/042/hw.py`, where that is a student's id, into one."""
    lengths = sorted({id.count("/") + 1 for id in roster.students} - {1}, reverse=True)

    def joined(entry: FileEntry) -> FileEntry:
        parts = entry.parts
        for start, length in product(range(min(len(parts), MOST_OUTER_FOLDERS)), lengths):
            id = "/".join(parts[start : start + length])
            if start + length <= len(parts) and roster.find(id, "id"):
                before, after = parts[:start], parts[start + length :]
                return replace(entry, parts=(*before, file_name(id), *after))
            if length == lengths[-1] and roster.find(parts[start], "file", "typed"):
                break  # everything inside a student's folder is theirs
        return entry

    return list(map(joined, entries)) if lengths else entries


def _match(entry: FileEntry, depth: int, parsers: Parsers) -> FilenameMatch | None:
    if len(entry.parts) <= depth:
        return None
    is_file = len(entry.parts) == depth + 1 and bool(entry.read or entry.refusal)
    matches = filter(None, (parser(entry.parts[depth], is_file) for parser in parsers))
    # A student's own name for a file may look like an LMS's. The LMS's part is the first to end.
    return max(matches, key=lambda match: (not match.is_guess, len(match.name)), default=None)


def _outer_folders(entries: Sequence[FileEntry], parsers: Parsers) -> int:
    """Count the levels of folders that contain the whole class, and so name no student."""
    inside = [entry for entry in entries if ".." not in entry.parts and entry.parts[0]]
    for depth in range(MOST_OUTER_FOLDERS):
        deeper = [entry for entry in inside if len(entry.parts) > depth + 1]
        folders = {entry.parts[: depth + 1] for entry in deeper}
        # A folder that an LMS has named is one student's.
        if len(folders) != 1 or _match(deeper[0], depth, parsers[1:]):
            return depth
        if outer := _students_at(inside, depth, parsers):
            if inner := _students_at(deeper, depth + 1, parsers) - outer:
                raise EtudeError(
                    f"Is `{deeper[0].parts[depth]}` the folder of the student `{min(outer)}`, or "
                    f"of the class? It holds a name that fits `{min(inner)}`. Rename one of them."
                )
            return depth
        inside = deeper
    return 0


def _students_at(entries: Sequence[FileEntry], depth: int, parsers: Parsers) -> set[str]:
    matches = filter(None, (_match(entry, depth, parsers) for entry in entries))
    return {id for match in matches for person in match.people for id in person}


def _sort(entries: Sequence[FileEntry], parsers: Parsers) -> Download:
    depth = _outer_folders(entries, parsers)
    by_upload: dict[str, tuple[FilenameMatch, list[FileEntry]]] = {}
    unmatched = {}
    for entry in entries:
        if match := _match(entry, depth, parsers):
            first, own = by_upload.get(match.upload, (match, []))
            own.append(entry)
            serial = max(first.serial or 0, match.serial or 0) or None
            combined = replace(first, late=first.late or match.late, serial=serial)
            by_upload[match.upload] = combined, own
        elif (entry.read or entry.refusal) and "/".join(entry.parts[depth:]) not in INDEXES:
            unmatched[entry.name] = entry.refusal or "its name fits no student and no LMS"

    accounts = defaultdict(set)
    for match, _ in by_upload.values():
        for student in match.people[0] if match.account else ():
            accounts[student].add(match.account)
    uploads, doubts, advice = [], {}, {}
    for match, own in by_upload.values():
        students = tuple(dict.fromkeys(id for person in match.people for id in person))
        # Two people of one name may both seem to be the one who is on the roster.
        doubtful = any(len(person) > 1 for person in match.people) or any(
            len(accounts[id]) > 1 for id in students
        )
        name = own[0].parts[depth].encode(errors="replace").decode()
        doubts[name], advice[name] = students if doubtful else (), match.advice
        if students and not doubtful:
            facts = match.submitted_at, match.late, match.serial, match.whole_team, match.adds
            uploads.append(Upload(students, _renamed(own, depth, parsers), *facts))
            if not all(match.people):
                unmatched[name] = (
                    f"it counts for {', '.join(students)}, but a partner is not on the roster"
                )
            continue
        whose = f"it may belong to {' or '.join(students)}, or a namesake" if students else ""
        why = "; ".join(filter(None, [whose, match.advice])) or "nobody on the roster fits its name"
        unmatched |= {each.name: why for each in own if each.read or each.refusal}
    uploads.sort(key=lambda upload: upload.submitted_at or "")
    return Download(
        list(_with_earlier_files(uploads)), dict(sorted(unmatched.items())), doubts, advice
    )


def _with_earlier_files(uploads: list[Upload]) -> Iterator[Upload]:
    """Where uploads add up, each keeps the earlier files, but for those that it replaces."""
    earlier: dict[tuple[str, ...], list[FileEntry]] = {}
    for upload in uploads:
        if upload.adds:
            names, replaces = {e.name for e in upload.entries}, any(map(_is_work, upload.entries))
            old = (each for each in earlier.get(upload.students, []) if each.name not in names)
            kept = [each for each in old if not (replaces and _is_work(each))]
            upload = replace(upload, entries=[*upload.entries, *kept])
            earlier[upload.students] = upload.entries
        yield upload


def _is_work(entry: FileEntry) -> bool:
    """Say whether a file holds the answers, and so replaces an earlier one under any name."""
    if not entry.name.lower().endswith(".py") or not entry.read or entry.size > LONGEST_CODE:
        return entry.name.lower().endswith((".ipynb", ".zip"))
    with suppress(*ZIP_FAULTS):
        return b"etude-handout:" in entry.read()
    return False


def _renamed(entries: Sequence[FileEntry], depth: int, parsers: Parsers) -> list[FileEntry]:
    """Give files back their own names, so that a helper module can be imported."""
    matches = [(match, each) for each in entries if (match := _match(each, depth, parsers))]
    renamed: dict[str, FileEntry] = {}
    # Oldest first, so that the later of two files of one name gets the higher number.
    for match, entry in sorted(matches, key=lambda pair: pair[0].serial or 0):
        *folders, name = entry.parts[depth + 1 :] or (match.name,)
        path = unused_name("/".join([*folders, name]), renamed)
        renamed[path] = replace(entry, parts=tuple(path.split("/")))
    return list(renamed.values())
