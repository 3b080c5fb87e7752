"""Landlock: the kernel's list of the files that a child may open."""

import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path

from ..wire import Settings
from . import readable
from .libc import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on x86-64 and ARM
_ASK_VERSION = 1
_PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _READ_DIR = 2, 4, 8
_READ = _READ_FILE | _READ_DIR
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_LINK = 1 << 12  # to rename the link to a public file; seccomp denies making one
_MOVE, _TRUNCATE = 1 << 13, 1 << 14
_CHANGE_FILES = _WRITE_FILE | _TRUNCATE | _MAKE_FILE | _MAKE_LINK | _REMOVE_FILE | _MOVE
_CHANGE = _CHANGE_FILES | _MAKE_DIR | _REMOVE_DIR
_FILE_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many; 16 from then on


def offered_version() -> int:
    """Raise OSError where the kernel has no Landlock, or a container hides it."""
    return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


def prepare(settings: Settings, scratch: Path) -> int:
    """Build the rules for all children that will use a scratch folder; return their descriptor."""
    version = offered_version()
    files = (1 << _FILE_RIGHTS_BY_VERSION.get(version, 16)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_sockets = 0b11 if version >= 6 else 0
    handled = struct.pack("=QQQ", files, tcp, signals_and_sockets)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, rights in _rules(settings):
        _allow(ruleset, path, rights)
    _allow(ruleset, scratch, (_READ | _CHANGE) & files)
    return ruleset


def enter(ruleset: int) -> None:
    call("syscall", _RESTRICT_SELF, ruleset, 0)


def _allow(ruleset: int, path: str | Path, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # not on this system; the self-test shows whether it was needed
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
    for path in (*readable.files_and_trees(settings), *readable.shared_libraries()):
        yield path, _READ
    for folder in readable.listed_folders():
        yield folder, _READ_DIR
