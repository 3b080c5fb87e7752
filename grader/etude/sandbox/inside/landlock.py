"""Landlock: the kernel's list of the files that a child may open."""

import os
import stat
import struct
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from ..wire import Settings
from .libc import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on x86-64 and ARM
_ASK_VERSION = 1
_PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _READ_DIR = 2, 4, 8
_READ = _READ_FILE | _READ_DIR
_FILE_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many; 16 from then on
_SYSTEM_FILES = ("/dev/urandom", "/etc/ld.so.cache", "/usr/share/zoneinfo")


def prepare(settings: Settings) -> int:
    """Build the rules once, and return their descriptor."""
    try:
        version = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        sys.exit(f"this kernel does not offer Landlock ({os.strerror(error.errno or 0)})")
    files = (1 << _FILE_RIGHTS_BY_VERSION.get(version, 16)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_sockets = 0b11 if version >= 6 else 0
    handled = struct.pack("=QQQ", files, tcp, signals_and_sockets)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, rights in _rules(settings):
        _allow(ruleset, path, rights)
    return ruleset


def enter(ruleset: int) -> None:
    call("syscall", _RESTRICT_SELF, ruleset, 0)


def _allow(ruleset: int, path: str | Path, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # not on this system; the canary shows whether it was needed
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= ~_READ_DIR
        rule = struct.pack("=Qi", rights, descriptor)
        call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    finally:
        os.close(descriptor)


def _rules(settings: Settings) -> Iterator[tuple[str | Path, int]]:
    yield os.devnull, _READ_FILE | _WRITE_FILE
    packages = (*settings.locations.values(), *settings.metadata.values(), *settings.libraries)
    for path in (".", *_SYSTEM_FILES, *packages, *map(str, _shared_libraries())):
        yield path, _READ
    # The standard library's folder may hold site-packages, so it is opened entry by entry.
    for entry in map(Path, sys.path):
        if entry.is_file():
            yield entry, _READ_FILE
        elif entry.is_dir():
            yield entry, _READ_DIR
            for member in entry.iterdir():
                if member.name not in ("site-packages", "dist-packages"):
                    yield member, _READ


def _shared_libraries() -> Iterator[Path]:
    """What an extension module may link to when a child imports it."""
    mapped = [
        line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()
    ]
    folders = {Path(path).parent for path in mapped if "/libc." in path or "/ld-" in path}
    folders |= {Path(prefix, "lib") for prefix in (sys.base_prefix, "/usr/local")}
    folders |= {Path(path) for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path}
    for folder in sorted(folders):
        if folder.name == sysconfig.get_config_var("MULTIARCH"):
            yield folder
        else:  # such as /usr/lib64, which has Python's packages beneath it
            yield from (path for path in folder.glob("lib*.so*") if path.is_file())
