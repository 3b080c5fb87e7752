"""What the store keeps of students' work: submissions, results and the log of events."""

import getpass
import math
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import starmap
from operator import attrgetter
from typing import Any

import sqlalchemy as sa
from msgspec import ValidationError, json, msgpack, structs

from etude.errors import EtudeError
from etude.files import batches
from etude.gradebook.schema import events, jobs, results, students, submissions, summaries
from etude.gradebook.store import Store
from etude.grading.results import Result
from etude.scoring.events import GradebookEvent
from etude.scoring.scores import Attempt, summary_of

_FROM_LMS = ("submitted_at", "marked_late", "serial")
_ATTEMPTS = sa.select(*submissions.c[Attempt.__struct_fields__])
_STUDENTS = sa.select(submissions.c.student).distinct()
_EVENTS = sa.select(events.c.event).order_by(events.c.id)
_NUMBERED = _EVENTS.add_columns(events.c.id)
_read_event = json.Decoder(GradebookEvent).decode
_result = msgpack.Decoder(Result).decode
_GRADED = sa.select(results.c.submission).join(submissions)
_EXTENTS = [
    (sa.select(sa.func.count(), sa.func.max(counted.c.id)).select_from(rows), with_assignment)
    for counted, rows, with_assignment in [
        (submissions, submissions, submissions),
        (results, results.join(submissions), submissions),
        (events, events, events),
    ]
]
_later = results.alias()
_RESULTS = (
    _GRADED.add_columns(results.c.result)
    .where(
        ~sa.exists().where(_later.c.submission == results.c.submission, _later.c.id > results.c.id)
    )
    .order_by(results.c.id)
)


@cache
def _of_assignment(query: Any, table: sa.Table, narrowed: bool) -> Any:
    """Built once, since a server spends longer on building a query than on running it."""
    query = query.where(table.c.assignment == sa.bindparam("assignment"))
    return query.where(table.c.student.in_(sa.bindparam("only"))) if narrowed else query


@dataclass(frozen=True)
class NewAttempt:
    student: str
    digest: str
    content: bytes
    submitted_at: str | None = None
    marked_late: bool = False
    serial: int | None = None


@dataclass(frozen=True)
class Gradebook:
    store: Store
    assignment: str
    only: Collection[str] | None = None  # the students to read about; by default, all
    author: str = ""  # of the events that are added; by default, the user who runs etude

    def _read(self, query: Any, table: sa.Table, db: sa.Connection | None = None) -> Sequence[Any]:
        """Read this assignment's rows: those of the whole class, and of the students in `only`."""
        values = {"assignment": self.assignment, "only": ["", *(self.only or ())]}
        with nullcontext(db) if db else self.store.reading() as db:
            return db.execute(_of_assignment(query, table, self.only is not None), values).all()

    def all_attempts(self, db: sa.Connection | None = None) -> list[Attempt]:
        """Return the attempts, as they were received. `db` is a transaction that is under way."""
        rows = self._read(_ATTEMPTS, submissions, db)
        return sorted(starmap(Attempt, rows), key=attrgetter("id"))

    def attempts(self, db: sa.Connection | None = None) -> dict[str, list[Attempt]]:
        """As `all_attempts`, by student."""
        found: dict[str, list[Attempt]] = {}
        for attempt in self.all_attempts(db):
            found.setdefault(attempt.student, []).append(attempt)
        return found

    def handed_in(self) -> set[str]:
        """Return the students who have an attempt."""
        return {id for (id,) in self._read(_STUDENTS, submissions)}

    def receive(self, new_attempts: Sequence[NewAttempt]) -> None:
        """Store each file as a new attempt, unless it is one that has been seen before."""
        with self.store.transaction() as db:
            these = replace(self, only={each.student for each in new_attempts})
            earlier, rows = these.attempts(db), []
            for new in new_attempts:
                own = earlier.setdefault(new.student, [])
                if seen := _seen(new, own):
                    if not (seen.submitted_at or seen.serial):  # an LMS may know more of it
                        facts = {name: getattr(new, name) for name in _FROM_LMS}
                        db.execute(submissions.update().where(submissions.c.id == seen.id), facts)
                    continue
                own.append(Attempt(0, new.student, new.digest, new.submitted_at, new.marked_late))
                rows.append(self._row(new))
            if rows:
                db.execute(submissions.insert(), rows)

    def hand_in(self, new: NewAttempt, limit: int | None) -> int | None:
        """Store an attempt with the job of marking it, and return its number; None past the limit.

        The students in `only` share their attempts. Sending the last one again uses none up.
        """
        row = self._row(new)
        with self.store.transaction() as db:
            earlier = self.all_attempts(db)
            if earlier and earlier[-1].digest == new.digest:
                return len(earlier)
            if limit is not None and len(earlier) >= limit:
                return None
            db.execute(submissions.insert(), row)
            job = {"assignment": self.assignment, "student": new.student, "again": False}
            db.execute(jobs.insert(), job)
        return len(earlier) + 1

    def _row(self, new: NewAttempt) -> dict[str, object]:
        stored = {"content": zlib.compress(new.content, 1), "received_at": datetime.now(UTC)}
        return vars(new) | stored | {"assignment": self.assignment}

    def contents(self, attempts: Collection[int]) -> dict[int, bytes]:
        return dict(self.each_content(list(attempts)))

    def each_content(self, attempts: Sequence[int]) -> Iterator[tuple[int, bytes]]:
        """Yield these attempts' contents in order. Few are in memory at once."""
        id, content = submissions.c.id, submissions.c.content
        sizes: dict[int, int] = {}
        if len(attempts) > 1:
            query = sa.select(id, sa.func.length(content)).where(id.in_(attempts))
            sizes = dict(self.store.rows(query))
        for batch in batches(attempts, lambda each: sizes.get(each, 0)):
            packed = dict(self.store.rows(sa.select(id, content).where(id.in_(batch))))
            yield from ((each, zlib.decompress(packed[each])) for each in batch)

    def replace_content(self, attempt: int, content: bytes) -> None:
        with self.store.transaction() as db:
            row = submissions.update().where(submissions.c.id == attempt)
            db.execute(row, {"content": zlib.compress(content, 1)})

    def record(self, graded: Mapping[int, Result]) -> list[tuple[Result, Result]]:
        """Store the results that differ from the last ones; return each old one with its new."""
        with self.store.transaction() as db:
            return record_results(db, graded)

    def extent(self) -> tuple[tuple[int, int | None], ...]:
        """Count the attempts, results and events, each with the last id. Any change adds a row."""
        return tuple(tuple(self._read(query, table)[0]) for query, table in _EXTENTS)

    def graded(self) -> set[int]:
        """Return the attempts that have a result."""
        return {id for (id,) in self._read(_GRADED, submissions)}

    def results(self, db: sa.Connection | None = None) -> dict[int, Result]:
        """Return the last result of each attempt, the newest last."""
        return {id: _result(blob) for id, blob in self._read(_RESULTS, submissions, db)}

    def results_of(self, attempts: Collection[int]) -> dict[int, Result]:
        return self._by_attempt(_RESULTS, attempts)

    def summaries(self, attempts: Collection[int]) -> dict[int, Result]:
        """As `results_of`, but as `summary_of` shortens them."""
        return self._by_attempt(summaries.select(), attempts)

    def _by_attempt(self, query: sa.Select[Any], attempts: Collection[int]) -> dict[int, Result]:
        # Written into the query, since there may be more than a database takes parameters.
        ids = sa.literal_column(", ".join(f"{id:d}" for id in attempts), sa.Integer)
        query = query.where(query.selected_columns.submission.in_([ids]))
        return {id: _result(blob) for id, blob in self.store.rows(query)} if attempts else {}

    def newest_marked(self) -> Result | None:
        """Return the class's newest result that has parts: an active student's, if there is one."""
        inactive = submissions.c.student.in_(sa.select(students.c.id).filter_by(active=False))
        ids = sa.select(sa.func.max(results.c.id)).join_from(results, submissions)
        with self.store.reading() as db:
            for group in (~inactive, inactive):
                query = own = ids.where(submissions.c.assignment == self.assignment, group)
                while id := db.scalar(query):
                    blob = db.execute(sa.select(results.c.result).filter_by(id=id)).scalar_one()
                    if (result := _result(blob)).parts:
                        return result
                    query = own.where(results.c.id < id)
        return None

    def past_results(self, attempt: int) -> list[tuple[datetime, Result]]:
        query = results.select().where(results.c.submission == attempt).order_by(results.c.id)
        return [(row.graded_at, _result(row.result)) for row in self.store.rows(query)]

    def graded_after(self, moment: datetime) -> set[int]:
        """Return the attempts that have got a new result since a moment."""
        newer = submissions.c.assignment == self.assignment, results.c.graded_at >= moment
        return {id for (id,) in self.store.rows(_GRADED.where(*newer))}

    def events(self) -> list[GradebookEvent]:
        """Return the log, oldest first."""
        return _numbered(self._read(_NUMBERED, events))

    def events_after(self, number: int, db: sa.Connection | None = None) -> list[GradebookEvent]:
        later = events.c.assignment == self.assignment, events.c.id > number
        with nullcontext(db) if db else self.store.reading() as db:
            return _numbered(db.execute(_NUMBERED.where(*later)))

    @property
    def signature(self) -> str:
        return self.author or _login_name()

    def append(self, new: Iterable[GradebookEvent], db: sa.Connection | None = None) -> None:
        """Sign and date these events, and add all of them to the log or none."""
        signature, rows = {"author": self.signature, "made_at": datetime.now(UTC)}, []
        for event in new:
            try:  # one that could not be read back would make the whole log unreadable
                _read_event(text := json.encode(structs.replace(event, **signature)).decode())
            except (ValidationError, TypeError, UnicodeError) as error:
                raise EtudeError(f"Nothing was stored, because of a bad value: {error}.") from error
            rows.append({"assignment": self.assignment, "student": event.student, "event": text})
        if rows:
            with nullcontext(db) if db else self.store.transaction() as db:
                db.execute(events.insert(), rows)


def _numbered(rows: Iterable[Any]) -> list[GradebookEvent]:
    return [structs.replace(_read_event(text), number=id) for text, id in rows]


def logs(store: Store, only: Collection[str] | None) -> dict[str, list[GradebookEvent]]:
    """Return each assignment's events about the class, and about these students or all."""
    query = _EVENTS.add_columns(events.c.assignment)
    if only is not None:
        query = query.where(events.c.student.in_(["", *only]))
    found: dict[str, list[GradebookEvent]] = {}
    for text, assignment in store.rows(query):
        found.setdefault(assignment, []).append(_read_event(text))
    return found


def record_results(db: sa.Connection, graded: Mapping[int, Result]) -> list[tuple[Result, Result]]:
    """As `Gradebook.record`, within a transaction that does more."""
    query = sa.select(results.c.submission, results.c.id, results.c.result).order_by(results.c.id)
    stored = db.execute(query.where(results.c.submission.in_(graded))).all()
    last, row_of = {id: blob for id, _, blob in stored}, {id: row for id, row, _ in stored}
    rows = {
        id: {"submission": id, "graded_at": datetime.now(UTC), "result": blob}
        for id, result in graded.items()
        if (blob := msgpack.encode(result)) != last.get(id)
    }
    before = {id: _result(last[id]) for id in rows if id in last}
    # The same marks from edited code are no news, so the history gets no line for them.
    confirmed = {
        id
        for id, old in before.items()
        if msgpack.encode(structs.replace(graded[id], code=old.code)) == last[id]
    }
    if confirmed:
        update = results.update().where(results.c.id == sa.bindparam("row"))
        db.execute(update, [{"row": row_of[id], "result": rows[id]["result"]} for id in confirmed])
    if new := [row for id, row in rows.items() if id not in confirmed]:
        db.execute(results.insert(), new)
    if rows:
        db.execute(summaries.delete().where(summaries.c.submission.in_(rows)))
        brief = [
            {"submission": id, "result": msgpack.encode(summary_of(graded[id]))} for id in rows
        ]
        db.execute(summaries.insert(), brief)
    return [(old, graded[id]) for id, old in before.items() if id not in confirmed]


def _seen(new: NewAttempt, earlier: Sequence[Attempt]) -> Attempt | None:
    """Return the attempt that a file repeats. Going back to an older file, later, is a new one."""
    same = [each for each in earlier if each.digest == new.digest]
    if not same or same[-1] is earlier[-1]:
        return same[-1] if same else None
    times = [each.submitted_at or "" for each in earlier]
    later = all(times) and (new.submitted_at or "") > max(times)
    later = later or (new.serial or 0) > max(each.serial or math.inf for each in earlier)
    return None if later else same[-1]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
