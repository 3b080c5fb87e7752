"""The course's database: opening it, the roster, and what was handed out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from msgspec import Struct, msgpack
from sqlalchemy.exc import DBAPIError

from etude.course import schema
from etude.course.roster import Student
from etude.errors import EtudeError
from etude.problem import Drawn
from etude.problem.parts.function import Cases

REVISION = "0001"


class Materials(Struct, frozen=True):
    """What a whole class shares of one problem."""

    files: dict[str, bytes]
    cases: dict[str, Cases]


class Dealt(Struct, frozen=True):
    """One student's variant of one problem, as stored."""

    problem: str
    draw: int
    materials: int
    drawn: Drawn
    cases: dict[str, Cases]  # for code parts whose inputs depend on the variant


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        url = sa.URL.create("sqlite", database=str(path))
        # No pool, so that no connection is open when workers are forked.
        self.engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args={"timeout": 120})
        sa.event.listen(self.engine, "connect", _prepare)
        # Take the write lock at once: two graders then queue instead of deadlocking.
        sa.event.listen(self.engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
        with self.transaction() as db:
            self._migrate(db)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as db:
                yield db
        except DBAPIError as error:
            raise EtudeError(
                f"{self.path}: {error.orig}. Nothing of this step was stored. Check the disk and "
                "that no other etude command is running, then run the command again."
            ) from error

    def _migrate(self, db: sa.Connection) -> None:
        known = sa.inspect(db).has_table("alembic_version")
        if known and db.scalar(sa.text("SELECT version_num FROM alembic_version")) == REVISION:
            return
        # Slow to import, and seldom needed.
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": db})
        settings.set_main_option("script_location", "etude.course:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise EtudeError(f"{self.path} was written by a newer etude. Upgrade etude.") from error

    def students(self) -> list[Student]:
        with self.transaction() as db:
            rows = db.execute(sa.select(schema.students).order_by(schema.students.c.id))
            return [Student(*row) for row in rows]

    def save_students(self, students: Iterable[Student]) -> None:
        table = schema.students
        with self.transaction() as db:
            known = {row.id: Student(*row) for row in db.execute(table.select())}
            for student in students:
                if student.id not in known:
                    db.execute(table.insert(), asdict(student))
                elif student != known[student.id]:
                    db.execute(table.update().where(table.c.id == student.id), asdict(student))

    def materials(self, assignment: str) -> dict[int, tuple[str, Materials]]:
        """Return each set of materials with its problem, oldest first."""
        table = schema.materials
        query = sa.select(table).where(table.c.assignment == assignment).order_by(table.c.id)
        with self.transaction() as db:
            return {
                row.id: (row.problem, Materials(msgpack.decode(row.files), _cases(row.cases)))
                for row in db.execute(query)
            }

    def dealt(self, assignment: str) -> dict[str, dict[str, Dealt]]:
        """Return the current variants, by holder and problem."""
        table = schema.variants
        found: dict[str, dict[str, Dealt]] = defaultdict(dict)
        with self.transaction() as db:
            for row in db.execute(
                table.select().where(table.c.assignment == assignment, table.c.current)
            ):
                drawn = Drawn(row.params, row.orders)
                found[row.holder][row.problem] = Dealt(
                    row.problem, row.draw, row.materials, drawn, _cases(row.cases)
                )
        return dict(found)

    def save_deal(
        self,
        assignment: str,
        materials: Mapping[int, tuple[str, Materials]],
        hands: Mapping[str, Mapping[str, Dealt]],
    ) -> None:
        """Store new materials, whose ids are negative until then, and changed hands, at once."""
        with self.transaction() as db:
            ids = {id: _save_materials(db, assignment, *each) for id, each in materials.items()}
            table = schema.variants
            for holder, hand in hands.items():
                own = (table.c.assignment == assignment) & (table.c.holder == holder)
                db.execute(table.update().where(own).values(current=False))
                for dealt in hand.values():
                    cases = msgpack.encode(dealt.cases)
                    same = own & (table.c.problem == dealt.problem) & (table.c.draw == dealt.draw)
                    same &= table.c.params == dealt.drawn.params
                    kept = db.execute(table.update().where(same).values(current=True, cases=cases))
                    if not kept.rowcount:
                        row = {
                            "assignment": assignment,
                            "holder": holder,
                            "problem": dealt.problem,
                            "draw": dealt.draw,
                            "current": True,
                            "materials": ids.get(dealt.materials, dealt.materials),
                            "params": dealt.drawn.params,
                            "orders": dealt.drawn.orders,
                            "cases": cases,
                        }
                        db.execute(table.insert(), row)

    def written_digests(self) -> set[str]:
        with self.transaction() as db:
            return set(db.scalars(sa.select(schema.handouts.c.digest)))

    def note_written(self, digests: set[str]) -> None:
        with self.transaction() as db:
            if new := digests - set(db.scalars(sa.select(schema.handouts.c.digest))):
                db.execute(schema.handouts.insert(), [{"digest": digest} for digest in new])


def _save_materials(db: sa.Connection, assignment: str, problem: str, new: Materials) -> int:
    insert = schema.materials.insert().values(
        assignment=assignment,
        problem=problem,
        files=msgpack.encode(new.files),
        cases=msgpack.encode(new.cases),
    )
    return db.execute(insert.returning(schema.materials.c.id)).scalar_one()


def _cases(blob: bytes) -> dict[str, Cases]:
    return msgpack.decode(blob, type=dict[str, Cases])


def _prepare(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # we send BEGIN ourselves, so that it covers DDL too
    connection.execute("PRAGMA foreign_keys = ON")
