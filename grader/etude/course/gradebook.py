"""What the store keeps of students' work: submissions, results and people's decisions."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa
from msgspec import msgpack

from etude.course.results import Result
from etude.course.schema import decisions, results, submissions
from etude.course.store import Store
from etude.problem import Decision

# By variable and the digest of the answer that was ruled on.
Decisions = dict[tuple[str, str], Decision]


@dataclass(frozen=True)
class Attempt:
    id: int
    number: int
    digest: str


@dataclass(frozen=True)
class Gradebook:
    store: Store
    assignment: str

    def attempts(self) -> dict[str, list[Attempt]]:
        """Return each student's attempts, oldest first."""
        columns = submissions.c
        query = sa.select(columns.student, columns.id, columns.attempt, columns.digest)
        query = query.where(columns.assignment == self.assignment).order_by(columns.attempt)
        found = defaultdict(list)
        with self.store.transaction() as db:
            for student, *attempt in db.execute(query):
                found[student].append(Attempt(*attempt))
        return dict(found)

    def receive(self, handed_in: Iterable[tuple[str, str, bytes]], as_new: bool = False) -> None:
        """Store each (student, digest, content) as a new attempt, unless it is an earlier one."""
        columns = submissions.c
        with self.store.transaction() as db:
            query = sa.select(columns.student, columns.digest).order_by(columns.attempt)
            earlier = defaultdict(list)
            for student, digest in db.execute(query.where(columns.assignment == self.assignment)):
                earlier[student].append(digest)
            for student, digest, content in handed_in:
                if digest in (earlier[student][-1:] if as_new else earlier[student]):
                    continue
                earlier[student].append(digest)
                row = {
                    "assignment": self.assignment,
                    "student": student,
                    "attempt": len(earlier[student]),
                    "digest": digest,
                    "received_at": datetime.now(UTC),
                    "content": zlib.compress(content, 1),
                }
                db.execute(submissions.insert(), row)

    def contents(self, attempts: Iterable[Attempt]) -> dict[int, bytes]:
        query = sa.select(submissions.c.id, submissions.c.content)
        with self.store.transaction() as db:
            rows = db.execute(query.where(submissions.c.id.in_([each.id for each in attempts])))
            return {id: zlib.decompress(content) for id, content in rows}

    def record(self, graded: dict[int, Result]) -> None:
        """Store results by submission, where they differ from the last ones."""
        query = sa.select(results.c.submission, results.c.result).order_by(results.c.id)
        with self.store.transaction() as db:
            last = dict(db.execute(query.where(results.c.submission.in_(graded))).all())
            rows = [
                {"submission": id, "graded_at": datetime.now(UTC), "result": blob}
                for id, result in graded.items()
                if (blob := msgpack.encode(result)) != last.get(id)
            ]
            if rows:
                db.execute(results.insert(), rows)

    def results(self) -> dict[str, Result]:
        """Return the last result of each student's latest graded attempt."""
        query = (
            sa.select(submissions.c.student, results.c.result)
            .join_from(results, submissions)
            .where(submissions.c.assignment == self.assignment)
            .order_by(submissions.c.attempt, results.c.id)
        )
        with self.store.transaction() as db:
            latest = {student: blob for student, blob in db.execute(query)}  # noqa: C416
        return {student: msgpack.decode(blob, type=Result) for student, blob in latest.items()}

    def decisions(self) -> dict[str, Decisions]:
        query = decisions.select().where(decisions.c.assignment == self.assignment)
        found: dict[str, Decisions] = defaultdict(dict)
        with self.store.transaction() as db:
            for row in db.execute(query.order_by(decisions.c.id)):
                ruling = Decision(row.credit, row.meant, row.comment)
                found[row.student][row.variable, row.answer] = ruling
        return dict(found)

    def decide(self, student: str, variable: str, answer: str, decision: Decision) -> None:
        row = {
            "assignment": self.assignment,
            "student": student,
            "variable": variable,
            "answer": answer,
            "credit": decision.credit,
            "meant": decision.meant,
            "comment": decision.comment,
            "made_at": datetime.now(UTC),
        }
        with self.store.transaction() as db:
            db.execute(decisions.insert(), row)
