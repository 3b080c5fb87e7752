"""A whole course in one zip, from either kind of database and into either."""

import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from etude.course import schema
from etude.course.folder import Course, require_course
from etude.course.gradebook import in_utc
from etude.course.store import Store
from etude.errors import EtudeError
from etude.practice import schema as practice_schema
from etude.practice.database import MIGRATIONS
from etude.submissions.intake import ZIP_FAULTS

FORMAT = b"etude backup 1"
DATABASE = ".etude/course.db"
_SAVED = ("course.toml", ".gitignore", ".etude/secret")
_FOLDERS = ("assignments", "solutions", "templates")
_TABLES = [
    table
    for metadata in (schema.metadata, practice_schema.metadata)
    for table in metadata.sorted_tables
    if table is not schema.owner
]


def back_up(course: Course, target: Path) -> None:
    """Write the course as it is at one moment. The server may be running."""
    if target.exists():
        raise EtudeError(f"{target} exists already. Give the backup a new name.")
    files = [course.root / name for name in _SAVED]
    files += [path for name in _FOLDERS for path in sorted((course.root / name).glob("**/*"))]
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        snapshot, draft = Path(scratch, "course.db"), Path(scratch, "backup.zip")
        _copy(course.store, Store(snapshot))
        draft.touch(mode=0o600)  # it holds the secret
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.comment = FORMAT
            archive.write(snapshot, DATABASE)
            for path in files:
                if path.is_file() and path.suffix != ".pyc":
                    archive.write(path, path.relative_to(course.root))
        draft.replace(target)


def restore(backup: Path, folder: Path) -> Course:
    """Unpack into a new folder, and into PostgreSQL if the environment names an empty database."""
    if folder.exists() and any(folder.iterdir()):
        raise EtudeError(f"{folder} is not empty. Restore into a new folder.")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "course")
        _unpack(backup, draft)
        store = require_course(draft).store
        if not store.is_file:
            if store.students():
                raise EtudeError(f"{store.name} is not empty. Restore into a new database.")
            _copy(Store(draft / DATABASE), store)
            (draft / DATABASE).unlink()
        draft.replace(folder)
    return require_course(folder)


def _unpack(backup: Path, folder: Path) -> None:
    (folder / ".etude").mkdir(mode=0o700, parents=True)
    try:
        with zipfile.ZipFile(backup) as archive:
            if archive.comment != FORMAT:
                raise EtudeError(f"{backup} is not a backup that this etude can read.")
            archive.extractall(folder)
    except ZIP_FAULTS as error:
        raise EtudeError(f"{backup} cannot be unpacked ({error}). Try another backup.") from error


def _copy(source: Store, target: Store) -> None:
    for store in (source, target):
        store.migrate(MIGRATIONS)
    with source.reading() as old, target.transaction() as new:
        for table in _TABLES:
            for rows in old.execute(table.select().execution_options(yield_per=50)).partitions():
                new.execute(table.insert(), [_in_utc(row._asdict()) for row in rows])
            if not target.is_file and (id := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, id.name)
                new.execute(sa.select(sa.func.setval(sequence, sa.func.max(id))))


def _in_utc(row: dict[str, object]) -> dict[str, object]:
    """SQLite drops a time's zone, and PostgreSQL would read what is left in its own."""
    times = {name: value for name, value in row.items() if isinstance(value, datetime)}
    return row | {name: in_utc(value) for name, value in times.items()}
