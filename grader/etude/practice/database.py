"""Opening the file that holds a student's own history."""

import sqlite3
from contextlib import closing
from pathlib import Path

from etude.errors import EtudeError
from etude.gradebook.database import DatabaseError
from etude.gradebook.store import Store


def open_database(path: Path) -> Store:
    """The file has the same tables as a course's database, and leaves most of them empty."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    try:
        # A home folder may be on a network drive, where WAL mode fails or corrupts the file.
        _leave_wal_mode(path)
        return Store(path, pooled=True, wal=False)
    except (sqlite3.Error, DatabaseError) as error:
        cause = error.cause if isinstance(error, DatabaseError) else error
        advice = (
            "Stop any other `etude practice`. If this folder is full or cannot lock files, set "
            "ETUDE_DATA to another."
            if isinstance(cause, sqlite3.OperationalError)
            else "Restore your practice history from a copy, or move the file away to start afresh."
        )
        raise EtudeError(f"{path}: {cause}. {advice}") from error


def _leave_wal_mode(path: Path) -> None:
    """Convert a history that is in WAL mode, with whatever is still in its `-wal` file."""
    with closing(sqlite3.connect(path)) as db:
        # With an exclusive lock, SQLite reads that file without shared memory.
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA journal_mode = DELETE")
