"""Keeping results between commands. Each is used again only if all its inputs are the same.

Any cache may be deleted at any time. One that cannot be read or written only costs time.
"""

import hashlib
import os
import pickle
import platform
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import msgpack
from platformdirs import user_cache_path

from etude.files import write_whole

T = TypeVar("T")
CACHE_VARIABLE = "ETUDE_CACHE"
_ENGINE = Path(__file__).resolve().parent
_IMPORTED_AT = time.time_ns()


class Cache(AbstractContextManager["Cache"]):
    """A file of results, of which each name has one. Leaving the `with` block saves them.

    A key is a digest of all that a result depends on, or None if that is not known.
    """

    def __init__(self, path: Path | None = None, most: int = 1000) -> None:
        self._path, self._most, self._has_changed = path, most, False
        self._entries: dict[str, tuple[str, bytes]] = {}
        if path:
            with suppress(OSError, ValueError):
                self._entries = msgpack.decode(path.read_bytes(), type=dict[str, tuple[str, bytes]])

    def has(self, name: str, key: str | None) -> bool:
        known, content = self._entries.get(name, ("", b""))
        return key is not None and known == digest_of(key, content)  # which also shows damage

    def get(
        self,
        name: str,
        key: str | None,
        make: Callable[[], T],
        keep: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """Return the result for this key, or make it, and keep it if `keep` agrees."""
        if (result := self.find(name, key)) is None:
            result = make()
            if self._path and key and keep(result):
                self.put(name, key, result)
        return result

    def find(self, name: str, key: str | None) -> Any:
        """Return the result for this key, or None."""
        # Only etude writes these files, and students' code cannot reach them.
        return pickle.loads(self._entries[name][1]) if self.has(name, key) else None

    def put(self, name: str, key: str | None, result: object) -> None:
        content, self._has_changed = pickle.dumps(result), True
        self._entries.pop(name, None)  # so that the oldest come first
        self._entries[name] = digest_of(key, content) or "", content

    def __exit__(self, *_: object) -> None:
        if self._path and self._has_changed:
            newest = dict([*self._entries.items()][-self._most :])
            with suppress(OSError):
                write_whole(self._path, msgpack.encode(newest))


def user_cache(name: str, most: int = 1000) -> Cache:
    """Open a cache that all of a user's courses share."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("etude"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds keys
    except OSError:
        return Cache()
    return Cache(folder / name, most)


def digest_of(*inputs: object) -> str | None:
    """Return a digest of plain data and records. If one input is not known, neither is this."""
    if any(each is None for each in inputs):
        return None
    return hashlib.sha256(msgpack.encode(inputs)).hexdigest()


def digest_of_files(paths: Iterable[Path], loaded_at: int, hashed: int = 100_000) -> str | None:
    """Return None if any changed after `loaded_at`, since what is in memory may then be older.

    A file of more than `hashed` bytes is known by its size and times alone.
    """
    states = []
    try:
        for path in sorted(paths, key=str):
            stat = path.stat()
            if max(stat.st_mtime_ns, stat.st_ctime_ns) > loaded_at:
                return None
            content = path.read_bytes() if stat.st_size <= hashed else b""
            states.append((bytes(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, content))
    except OSError:
        return None
    return digest_of(states)


def digest_of_software() -> str | None:
    """Return a digest of Python, of etude's own code, and of every installed package's version.

    It is None once any has changed under a running process.
    """
    packages = (
        file
        for folder in sys.path
        for info in Path(folder).glob("*.*-info")
        for file in (info, info / "METADATA", info / "PKG-INFO")
    )
    files = [*_ENGINE.glob("**/*.py"), *(each for each in packages if each.is_file())]
    return digest_of(sys.version, platform.machine(), digest_of_files(files, _IMPORTED_AT, 0))


# For what is worked out by code that is already in memory, which no later change can reach.
digest_of_loaded_software = cache(digest_of_software)
