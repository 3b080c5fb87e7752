"""What kind of file some bytes are. A suffix is only a hint, since students rename files."""

import io
import re
import zipfile
from importlib.util import decode_source
from pathlib import PurePosixPath

CODE_SUFFIXES = (".ipynb", ".py")
HEAD = 200_000  # how many bytes are looked at to tell a file's kind
# Any other file is offered as a download of this type, which no browser runs or displays.
DOWNLOAD = "application/octet-stream"
_SHOWN_SUFFIXES = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
_SHOWN_STARTS = {
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}
_OTHER_ARCHIVE = re.compile(rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|\xfd7zXZ|BZh\d1AY|.{257}ustar", re.S)
# Office, OpenDocument, Pages and PyTorch files are zips that hold one of these.
_PART_OF_A_DOCUMENT = re.compile(r"\[Content_Types]\.xml|mimetype|Index/.*\.iwa|.*/constants\.pkl")
_NOTEBOOK = re.compile(r'\s*\{\s*".*?(?<=")(cell_type|nbformat|worksheets)"\s*:', re.S)
_DOCUMENT = re.compile(r"\s*(<[!?a-zA-Z]|\{\\rtf|%PDF-|\\documentclass)")
_PYTHON = re.compile(r"^(def \w+\(|class \w+|import \w|from \S+ import |\w+ *= *\S)", re.M)


def text_of(content: bytes) -> str | None:
    """Decode as Python would, or else as a Windows editor saves. Return None if it is no text."""
    try:
        text = decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        from charset_normalizer import from_bytes  # slow to import

        match = from_bytes(content, cp_isolation=["utf_16", "cp1252"], threshold=1).best()
        text = re.sub(r"\r\n?", "\n", str(match)) if match else "\0"
    return None if "\0" in text else text


def is_notebook(text: str) -> bool:
    return bool(_NOTEBOOK.match(text, 0, HEAD))


def is_document(text: str) -> bool:
    """Say whether a text is a web page, rich text, PDF or LaTeX, whatever code it quotes."""
    return bool(_DOCUMENT.match(text))


def is_named_as_code(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES)


def may_be_code(name: str, content: bytes) -> bool:
    """Say whether a file is named as a notebook or a script, or reads like one."""
    if is_named_as_code(name):
        return True
    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    head = content[:HEAD].decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    if "\0" in head or is_document(head):
        return False
    return is_notebook(head) or bool(_PYTHON.search(head))


def media_type(name: str, content: bytes) -> str:
    """Return the type of a picture or a PDF that a browser shows, or else `DOWNLOAD`."""
    by_start = (kind for start, kind in _SHOWN_STARTS.items() if content.startswith(start))
    # The suffix comes first, because staff's stored decisions on an answer depend on its type.
    return _SHOWN_SUFFIXES.get(PurePosixPath(name).suffix.lower()) or next(by_start, DOWNLOAD)


def is_other_archive(content: bytes) -> bool:
    """Say whether a file is packed in a way that etude does not unpack, such as RAR or tar."""
    return bool(_OTHER_ARCHIVE.match(content))


def is_zipped_folder(name: str, archive: zipfile.ZipFile) -> bool:
    """Tell a zip of files from a document or a data set that is stored as a zip."""
    members = archive.namelist()
    if any(map(_PART_OF_A_DOCUMENT.fullmatch, members)):
        return False
    return name.lower().endswith(".zip") or any(
        member.lower().endswith((*CODE_SUFFIXES, ".zip")) for member in members
    )


def zipped_folder(name: str, content: bytes) -> zipfile.ZipFile | None:
    """Open a file if it is a zip of files. A damaged one that is named as a zip raises an error."""
    if name.lower().endswith(".zip"):
        if not content.startswith(b"PK") and may_be_code("", content):
            return None
    elif not (content.startswith(b"PK\3\4") and zipfile.is_zipfile(io.BytesIO(content))):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    return archive if is_zipped_folder(name, archive) else None
