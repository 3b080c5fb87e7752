"""The course's database: the roster, and what was handed out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

import sqlalchemy as sa
from msgspec import Struct, msgpack

from etude.course import schema
from etude.course.database import Database, Migrations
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


class Store(Database):
    def __init__(self, place: Path | str, pooled: bool = False) -> None:
        super().__init__(place, pooled)
        self.migrate(Migrations("etude.course", "alembic_version", REVISION))

    def claim(self, fingerprint: str) -> None:
        """Keep a URL that was meant for one course from mixing another into its database."""
        with self.transaction() as db:
            owner = db.scalar(schema.owner.select())
            if owner is None:
                db.execute(schema.owner.insert(), {"fingerprint": fingerprint})
            elif owner != fingerprint:
                raise EtudeError(f"{self.name} holds another course. Give each its own database.")

    def students(self, only: Collection[str] | None = None) -> list[Student]:
        table = schema.students
        query = table.select().where(_among(table.c.id, only))
        with self.reading() as db:
            # Sorted here, since databases differ in how they order text.
            return sorted((Student(*row) for row in db.execute(query)), key=lambda each: each.id)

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
        with self.reading() as db:
            return {
                row.id: (row.problem, Materials(msgpack.decode(row.files), _cases(row.cases)))
                for row in db.execute(query)
            }

    def handed_out(self) -> dict[str, set[str]]:
        """Return the problems of each assignment that has been built."""
        found = defaultdict(set)
        with self.reading() as db:
            for row in db.execute(sa.select(*schema.materials.c["assignment", "problem"])):
                found[row.assignment].add(row.problem)
        return dict(found)

    def holders(self, assignment: str, only: Collection[str] | None = None) -> set[str]:
        query = sa.select(schema.variants.c.holder).where(_current(assignment, only))
        with self.reading() as db:
            return set(db.scalars(query))

    def dealt(
        self, assignment: str, only: Collection[str] | None = None
    ) -> dict[str, dict[str, Dealt]]:
        """Return the current variants, by holder and problem."""
        found: dict[str, dict[str, Dealt]] = defaultdict(dict)
        with self.reading() as db:
            for row in db.execute(schema.variants.select().where(_current(assignment, only))):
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
        with self.reading() as db:
            return set(db.scalars(sa.select(schema.handouts.c.digest)))

    def note_written(self, digests: set[str]) -> None:
        with self.transaction() as db:
            if new := digests - set(db.scalars(sa.select(schema.handouts.c.digest))):
                db.execute(schema.handouts.insert(), [{"digest": digest} for digest in new])


def _among(column: sa.Column[str], only: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if only is None else column.in_(only)


def _current(assignment: str, holders: Collection[str] | None) -> sa.ColumnElement[bool]:
    table = schema.variants
    return (table.c.assignment == assignment) & table.c.current & _among(table.c.holder, holders)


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
