"""The course's database: the roster, and what was handed out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from msgspec import msgpack, structs

from etude.assignment.definition import Assignment, Level
from etude.assignment.stored import SharedData, StoredVariant
from etude.errors import EtudeError
from etude.gradebook import schema
from etude.gradebook.database import Database, put
from etude.problem import DrawnValues
from etude.problem.records import Cases, ProblemRecord
from etude.roster import Student

REVISION = "0004"
_cases = msgpack.Decoder(dict[str, Cases]).decode


class Store(Database):
    def __init__(self, place: Path | str, pooled: bool = False, wal: bool = True) -> None:
        super().__init__(place, pooled, wal)
        self.migrate(REVISION)

    def claim(self, fingerprint: str) -> None:
        """Keep a URL that was meant for one course from mixing another into its database."""
        with self.transaction() as db:
            owner = db.scalar(schema.owner.select())
            if owner is None:
                db.execute(schema.owner.insert(), {"fingerprint": fingerprint})
            elif owner != fingerprint:
                raise EtudeError(f"{self.name} holds another course. Give each its own database.")

    def students(self, only: Collection[str] | None = None) -> list[Student]:
        rows = self.rows(schema.students.select().where(_among(schema.students.c.id, only)))
        # Sorted here, since databases differ in how they order text.
        return sorted((Student(*row) for row in rows), key=lambda each: each.id)

    def save_students(self, students: Iterable[Student]) -> None:
        table = schema.students
        with self.transaction() as db:
            known = {row.id: Student(*row) for row in db.execute(table.select())}
            for student in students:
                if student.id not in known:
                    db.execute(table.insert(), asdict(student))
                elif student != known[student.id]:
                    db.execute(table.update().where(table.c.id == student.id), asdict(student))

    def shared_data(
        self, assignment: str, problems: Collection[str] = ()
    ) -> dict[int, tuple[str, SharedData]]:
        """Return the data of `problems`, and of every current variant's problem, oldest first."""
        table = schema.shared_data
        drawn = sa.select(schema.variants.c.problem).where(_current(assignment, None))
        wanted = table.c.problem.in_(problems) | table.c.problem.in_(drawn)
        query = table.select().where(table.c.assignment == assignment, wanted).order_by(table.c.id)
        return {row.id: (row.problem, _shared_data(row)) for row in self.rows(query)}

    def save_file_names(self, id: int, public: Sequence[str], built_in: Sequence[str]) -> None:
        update = schema.shared_data.update().where(schema.shared_data.c.id == id)
        with self.transaction() as db:
            db.execute(update.values(public=public, built_in=built_in))

    def assignment(self, name: str) -> Assignment | None:
        """Return an assignment as it was handed out."""
        found = self.rows(schema.assignments.select().filter_by(id=name))
        return msgpack.decode(found[0].record, type=Assignment) if found else None

    def save_feedback(self, name: str, level: Level) -> None:
        """Note the level in force, which then outlasts the assignment's file."""
        table, own = schema.assignments, schema.assignments.c.id == name
        with self.transaction() as db:
            blob = db.execute(sa.select(table.c.record).where(own)).scalar_one()
            record = replace(msgpack.decode(blob, type=Assignment), feedback=level)
            db.execute(table.update().where(own).values(record=msgpack.encode(record)))

    def lacks_records(self, assignment: str) -> bool:
        unrecorded = _current(assignment, None) & schema.variants.c.record.is_(None)
        return bool(self.rows(sa.select(schema.variants.c.problem).where(unrecorded).limit(1)))

    def handed_out(self) -> dict[str, set[str]]:
        """Return the problems of each assignment that has been built."""
        found = defaultdict(set)
        for row in self.rows(sa.select(*schema.shared_data.c["assignment", "problem"])):
            found[row.assignment].add(row.problem)
        return dict(found)

    def variant_owners(self, assignment: str, only: Collection[str] | None = None) -> set[str]:
        query = sa.select(schema.variants.c.variant_owner).where(_current(assignment, only))
        return {row.variant_owner for row in self.rows(query)}

    def variants(
        self, assignment: str, only: Collection[str] | None = None
    ) -> dict[str, dict[str, StoredVariant]]:
        """Return the current variants, by owner and problem."""
        found: dict[str, dict[str, StoredVariant]] = defaultdict(dict)
        for row in self.rows(schema.variants.select().where(_current(assignment, only))):
            drawn = DrawnValues(row.params, row.orders)
            record = msgpack.decode(row.record, type=ProblemRecord) if row.record else None
            found[row.variant_owner][row.problem] = StoredVariant(
                row.problem, row.draw, row.shared_data, drawn, _cases(row.cases), record
            )
        return dict(found)

    def save_variants(
        self,
        assignment: str,
        shared_data: Mapping[int, tuple[str, SharedData]],
        variants_by_owner: Mapping[str, Mapping[str, StoredVariant]],
        record: Assignment | None = None,
    ) -> None:
        """Store changed variants and new shared data, whose ids are negative until then."""
        with self.transaction() as db:
            if record:
                put(db, schema.assignments, {"id": assignment, "record": msgpack.encode(record)})
            ids = {id: _save_shared_data(db, assignment, *each) for id, each in shared_data.items()}
            table, new = schema.variants, []
            for variant_owner, stored_variants in variants_by_owner.items():
                own = {"assignment": assignment, "variant_owner": variant_owner}
                has_any = db.execute(table.update().filter_by(**own).values(current=False)).rowcount
                for stored in stored_variants.values():
                    drawn = stored.drawn
                    key = dict(own, problem=stored.problem, draw=stored.draw, params=drawn.params)
                    values = {
                        "current": True,
                        "cases": msgpack.encode(stored.cases),
                        "record": stored.record and msgpack.encode(stored.record),
                    }
                    if not (
                        has_any
                        and db.execute(table.update().filter_by(**key).values(values)).rowcount
                    ):
                        data = ids.get(stored.shared_data, stored.shared_data)
                        new.append(key | values | {"shared_data": data, "orders": drawn.orders})
            if new:
                db.execute(table.insert(), new)

    def written_digests(self) -> set[str]:
        return {row.digest for row in self.rows(schema.handouts.select())}

    def note_written(self, digests: set[str]) -> None:
        with self.transaction() as db:
            if new := digests - set(db.scalars(sa.select(schema.handouts.c.digest))):
                db.execute(schema.handouts.insert(), [{"digest": digest} for digest in new])


def _among(column: sa.Column[str], only: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if only is None else column.in_(only)


def _current(assignment: str, variant_owners: Collection[str] | None) -> sa.ColumnElement[bool]:
    table = schema.variants
    owned = _among(table.c.variant_owner, variant_owners)
    return (table.c.assignment == assignment) & table.c.current & owned


def _save_shared_data(db: sa.Connection, assignment: str, problem: str, new: SharedData) -> int:
    row = structs.asdict(new) | {
        "files": msgpack.encode(new.files),
        "cases": msgpack.encode(new.cases),
    }
    insert = schema.shared_data.insert().values(assignment=assignment, problem=problem, **row)
    key = db.execute(insert).inserted_primary_key
    assert key
    return key[0]


def _shared_data(row: sa.Row[Any]) -> SharedData:
    names = (None if each is None else tuple(each) for each in (row.public, row.built_in))
    return SharedData(msgpack.decode(row.files), _cases(row.cases), *names)
