"""Reading a folder or zip of handed-in files, within limits. Nothing is unpacked to disk."""

import hashlib
import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from msgspec import Struct, msgpack

from etude.errors import EtudeError

LARGEST_SUBMISSION = 50_000_000
MOST_FILES = 500
DEEPEST_ZIP = 3
KEPT = (".ipynb", ".py", ".pdf", ".png", ".jpg", ".jpeg", ".zip")
# What systems and editors add. Any other name that starts with a dot may be a student's.
CLUTTER = re.compile(
    r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|site-packages|\._.*"
    r"|\.(DS_Store|git\w*|ipynb_checkpoints|virtual_documents|venv|vscode|idea|\w+_cache)"
)
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)


class Submission(Struct, frozen=True):
    """One student's files. Those that grading cannot use are kept by name alone."""

    files: dict[str, bytes]
    refused: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        # An LMS may rename a file, and only the name of a helper module matters.
        code = [PurePosixPath(name).name for name in self.files if name.endswith((".ipynb", ".py"))]
        modules = sorted(name for name in code if name.endswith(".py") and len(code) > 1)
        contents = sorted(filter(None, self.files.values()))
        return hashlib.sha256(msgpack.encode([contents, modules, self.refused])).hexdigest()

    @property
    def texts(self) -> Iterator[str]:
        code = (
            data for name, data in self.files.items() if name.lower().endswith((".ipynb", ".py"))
        )
        return (data.decode(errors="replace") for data in code)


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


@contextmanager
def open_entries(path: Path) -> Iterator[list[Entry]]:
    """List what a folder or a zip holds, or a single file."""
    if not path.exists():
        raise EtudeError(f"{path} does not exist. Give the folder or zip of the submissions.")
    if path.is_dir():
        yield list(_folder_entries(path))
    elif path.suffix.lower() != ".zip":
        yield [Entry((path.name,), path.stat().st_size, path.read_bytes)]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except ZIP_FAULTS as error:
            raise EtudeError(f"{path} is a damaged zip ({error}). Download it again.") from error
        with archive:
            yield list(_zip_entries(archive))


def _is_clutter(parts: Iterable[str]) -> bool:
    return any(map(CLUTTER.fullmatch, parts))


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
        own = [part for part in re.split(r"[/\\]", _name(info).rstrip("/")) if part != "."]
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


def _name(info: zipfile.ZipInfo) -> str:
    # Many zippers write UTF-8 without the flag that says so.
    flagged = info.flag_bits & 0x800
    return info.filename if flagged else info.filename.encode("cp437").decode(errors="replace")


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
