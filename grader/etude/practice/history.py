"""One student's history. Nothing here reaches another student's rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from typing import Any

import sqlalchemy as sa
from msgspec import msgpack

from etude.gradebook.database import Database
from etude.practice.records import (
    Item,
    Missing,
    Mistake,
    PracticeSession,
    ProblemOutcome,
    Response,
    WorkSession,
)
from etude.practice.schema import mistakes, outcomes, plans, responses, sittings

_HEADING = [sittings.c[field.name] for field in fields(WorkSession)]


@dataclass(frozen=True)
class History:
    database: Database
    student: str = ""

    @property
    def _own(self) -> sa.ColumnElement[bool]:
        return sittings.c.student == self.student

    def add(self, work: WorkSession, items: Sequence[Item]) -> None:
        row = asdict(work) | {"student": self.student, "items": msgpack.encode(items)}
        untouched = {"sitting": work.id, "response": msgpack.encode(Response())}
        blanks = [
            untouched | {"field": field.id, "draft": field.starter}
            for item in items
            for field in item.question.fields
        ]
        with self.database.transaction() as db:
            db.execute(sittings.insert(), row)
            db.execute(responses.insert(), blanks)

    def session(self, id: str) -> PracticeSession:
        query = sa.select(*_HEADING, sittings.c["items"]).where(self._own, sittings.c.id == id)
        with self.database.reading() as db:
            row = db.execute(query).first()
            parts = db.execute(responses.select().where(responses.c.sitting == id)).all()
        if row is None:
            raise Missing("There is no such exercise or exam in your history.")
        return PracticeSession(
            WorkSession(*row[:-1]),
            msgpack.decode(row[-1], type=tuple[Item, ...]),
            {part.field: part.draft for part in parts},
            {part.field: msgpack.decode(part.response, type=Response) for part in parts},
        )

    def work_sessions(self, is_exam: bool, most: int | None = None) -> list[WorkSession]:
        """Return the exams or the exercises, newest first."""
        query = sa.select(*_HEADING).where(self._own, sittings.c.is_exam == is_exam)
        with self.database.reading() as db:
            rows = db.execute(query.order_by(sittings.c.started.desc()).limit(most))
            return [WorkSession(*row) for row in rows]

    def save_draft(self, session: PracticeSession, field: str, draft: str) -> bool:
        """Keep what was typed, unless the session has been finished. Say whether it was kept."""
        is_open = sa.exists().where(sittings.c.id == session.id, sittings.c.finished.is_(None))
        with self.database.transaction() as db:
            return bool(db.execute(_part(session, field).where(is_open), {"draft": draft}).rowcount)

    def finish(self, session: PracticeSession, time: float) -> None:
        unfinished = _row(session).where(sittings.c.finished.is_(None))
        with self.database.transaction() as db:
            db.execute(unfinished, {"finished": time})

    def record(
        self,
        session: PracticeSession,
        changed: Mapping[str, Response],
        results: Iterable[ProblemOutcome],
        made: Iterable[Mistake],
    ) -> None:
        """Store responses with what follows from them, and note that the session has marks."""
        with self.database.transaction() as db:
            for field, response in changed.items():
                db.execute(_part(session, field), {"response": msgpack.encode(response)})
            for outcome in results:
                _put(db, outcomes, asdict(outcome))
            for mistake in made:
                _put(db, mistakes, asdict(mistake))
            db.execute(_row(session), {"marked": True})

    def outcomes(self) -> list[ProblemOutcome]:
        return [ProblemOutcome(**row) for row in self._oldest_first(outcomes)]

    def mistakes(self) -> list[Mistake]:
        return [Mistake(**row) for row in self._oldest_first(mistakes)]

    def _oldest_first(self, table: sa.Table) -> Sequence[Any]:
        query = sa.select(table).join(sittings).where(self._own).order_by(table.c.time)
        with self.database.reading() as db:
            return db.execute(query).mappings().all()

    def exam_date(self) -> date | None:
        with self.database.reading() as db:
            return db.scalar(sa.select(plans.c.exam_date).where(plans.c.student == self.student))

    def set_exam_date(self, day: date | None) -> None:
        with self.database.transaction() as db:
            db.execute(plans.delete().where(plans.c.student == self.student))
            if day:
                db.execute(plans.insert(), {"student": self.student, "exam_date": day})


def _row(session: PracticeSession) -> sa.Update:
    return sittings.update().where(sittings.c.id == session.id)


def _part(session: PracticeSession, field: str) -> sa.Update:
    return responses.update().where(responses.c.sitting == session.id, responses.c.field == field)


def _put(db: sa.Connection, table: sa.Table, row: dict[str, Any]) -> None:
    db.execute(table.delete().where(*(key == row[key.name] for key in table.primary_key)))
    db.execute(table.insert(), row)
