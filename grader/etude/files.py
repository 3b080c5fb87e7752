"""Writing a file so that a crash leaves the old one or the new one, never half of either."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def link_whole(source: Path, path: Path) -> bool:
    """Make `path` another name for `source`. Return False if the file system cannot."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.hardlink_to(source)
        draft.replace(path)
    except OSError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True
