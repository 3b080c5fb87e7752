"""Opening the file that holds the history, and bringing it up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from etude.errors import EtudeError
from etude.practice.schema import VERSION_TABLE

# Covers the tables and the records that are packed into them.
REVISION = "0001"


def open_database(path: Path) -> sa.Engine:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, connect_args={"timeout": 30})
    sa.event.listen(engine, "connect", _prepare)
    # Take the write lock at once: two requests then queue instead of deadlocking.
    sa.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    try:
        with engine.begin() as db:
            _migrate(db, path)
    except DBAPIError as error:
        raise EtudeError(
            f"{path}: {error.orig}. Restore your practice history from a copy, or move the file "
            "away to start afresh."
        ) from error
    return engine


def _migrate(db: sa.Connection, path: Path) -> None:
    version = sa.table(VERSION_TABLE, sa.column("version_num"))
    if sa.inspect(db).has_table(VERSION_TABLE) and db.scalar(version.select()) == REVISION:
        return
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": db})
    settings.set_main_option("script_location", "etude.practice:migrations")
    try:
        command.upgrade(settings, "head")
    except util.CommandError as error:
        raise EtudeError(f"{path} was written by a newer etude. Upgrade etude.") from error


def _prepare(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # we send BEGIN ourselves, so that it covers DDL too
    connection.execute("PRAGMA foreign_keys = ON")
    # A save for every pause in typing must not wait for the disk.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
