"""Sorting a folder or zip of handed-in files by student. Nothing is unpacked to disk."""

import hashlib
import io
import os
import re
import stat
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from msgspec import Struct, msgpack

from etude.errors import EtudeError

LARGEST_SUBMISSION = 50_000_000
MOST_FILES = 500
DEEPEST_ZIP = 3
KEPT = (".ipynb", ".py", ".pdf", ".png", ".jpg", ".jpeg", ".zip")
CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages")
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)


class Submission(Struct, frozen=True):
    """One student's files. Those that grading cannot use are kept by name alone."""

    files: dict[str, bytes]
    refused: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        # Without the names, since an LMS renames the same file on each download.
        contents = sorted(filter(None, self.files.values()))
        return hashlib.sha256(msgpack.encode([contents, self.refused])).hexdigest()


@dataclass(frozen=True)
class Entry:
    """A file that has not been read yet; a folder if `read` is None."""

    parts: tuple[str, ...]
    size: int = 0
    read: Callable[[], bytes] | None = None
    refusal: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.parts).encode(errors="replace").decode()


@dataclass(frozen=True)
class Intake:
    by_student: dict[str, list[Entry]]
    unmatched: list[str]


@contextmanager
def open_intake(path: Path, students: Iterable[str]) -> Iterator[Intake]:
    """Match each `<student id>/...` or `<student id>.<suffix>` to the roster."""
    ids = {student.casefold(): student for student in students}
    if not path.exists():
        raise EtudeError(f"{path} does not exist. Give the folder or zip of the submissions.")
    with ExitStack() as stack:
        if path.is_dir():
            entries = list(_folder_entries(path))
        elif path.suffix.lower() == ".zip":
            try:
                entries = list(_zip_entries(stack.enter_context(zipfile.ZipFile(path))))
            except ZIP_FAULTS as error:
                raise EtudeError(
                    f"{path} is a damaged zip ({error}). Download it again."
                ) from error
        else:
            entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
        intake = _sort(entries, ids)
        # One late file, or one student's folder, is known by the name that it stands under.
        path = path.resolve()
        owner = ids.get(path.stem.casefold()) or ids.get(path.name.casefold())
        if not owner and path.is_file():
            owner = ids.get(path.parent.name.casefold())
        yield Intake({owner: entries}, []) if owner and len(intake.by_student) < 2 else intake


def _sort(entries: Sequence[Entry], ids: dict[str, str]) -> Intake:
    def owner(entry: Entry, depth: int) -> str | None:
        top = entry.parts[depth].casefold()
        is_file = entry.read and len(entry.parts) == depth + 1
        return ids.get(PurePosixPath(top).stem if is_file else top)

    depth = 0  # step into folders that only wrap the class
    safe = [entry for entry in entries if ".." not in entry.parts and entry.parts[0]]
    while len({entry.parts[depth] for entry in safe}) == 1 and not owner(safe[-1], depth):
        safe = [entry for entry in safe if len(entry.parts) > depth + 1]
        depth += bool(safe)
    by_student, unmatched = defaultdict(list), []
    for entry in entries:
        if len(entry.parts) > depth and (student := owner(entry, depth)):
            by_student[student].append(
                replace(entry, parts=entry.parts[depth + 1 :] or entry.parts[-1:])
            )
        elif entry.read or entry.refusal:
            unmatched.append(entry.name)
    return Intake(dict(by_student), sorted(unmatched))


def _is_clutter(parts: Iterable[str]) -> bool:
    return any(part in CLUTTER or (part.startswith(".") and part != "..") for part in parts)


def _folder_entries(folder: Path, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    for item in sorted(os.scandir(folder), key=lambda item: item.name):
        parts = (*above, item.name)
        if _is_clutter([item.name]):
            continue
        if item.is_dir(follow_symlinks=False):
            yield Entry(parts)
            yield from _folder_entries(Path(item), parts)
        elif item.is_file(follow_symlinks=False):
            yield Entry(parts, item.stat().st_size, Path(item).read_bytes)
        else:
            yield Entry(parts, refusal="it is a link or a special file")


def _zip_entries(archive: zipfile.ZipFile, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    for info in archive.infolist():
        own = [part for part in re.split(r"[/\\]", info.filename.rstrip("/")) if part != "."]
        parts = (*above, *own)
        if not own or _is_clutter(own):
            continue
        if ".." in own or not own[0]:
            yield Entry(parts, refusal="its path leads out of the zip")
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield Entry(parts, refusal="it is a link")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods with no bound on memory.
            yield Entry(parts, refusal="it is packed by an unusual method")
        else:
            read = None if info.is_dir() else partial(_unzip, archive, info)
            yield Entry(parts, info.file_size, read)


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size + 1)  # bounded, whatever the entry really holds


def load(entries: Iterable[Entry]) -> Submission:
    """Read one student's files, and those in their zips, within the limits."""
    files: dict[str, bytes] = {}
    refused: list[str] = []
    room = LARGEST_SUBMISSION
    waiting = [(entry, 0) for entry in entries]
    for entry, depth in waiting:  # grows as zips are opened
        name, refusal = entry.name, entry.refusal
        if len(files) + len(refused) >= MOST_FILES or len(waiting) > 20 * MOST_FILES:
            refused.append(f"{name} and what follows: there are over {MOST_FILES} files")
            break
        if entry.read is None:
            pass
        elif not name.lower().endswith(KEPT):
            files[name] = b""
        elif entry.size > room:
            refusal = f"it takes the submission past {LARGEST_SUBMISSION // 10**6} MB"
        elif depth == DEEPEST_ZIP and name.lower().endswith(".zip"):
            refusal = f"it lies more than {DEEPEST_ZIP} zips deep"
        else:
            room -= entry.size
            try:
                content = entry.read()
                if name.lower().endswith(".zip"):
                    inner = _zip_entries(zipfile.ZipFile(io.BytesIO(content)), entry.parts)
                    waiting += [(each, depth + 1) for each in inner]
                else:
                    files[name] = content
            except ZIP_FAULTS as error:
                refusal = f"it cannot be read ({error})"
        if refusal:
            refused.append(f"{name}: {refusal}")
    return Submission(files, tuple(refused))
