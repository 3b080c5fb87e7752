"""What the history keeps of an exercise or an exam."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct, structs

from etude.errors import Missing
from etude.gradebook.work_sessions import WorkSession
from etude.problem import Mark, Part
from etude.problem.parts import KINDS


class Field(Struct, frozen=True, omit_defaults=True):
    """One part as a page shows it, with nothing of its key. Texts are HTML."""

    id: str
    name: str
    kind: str
    points: float
    prompt: str
    instruction: str
    hints: int  # how many there are
    guessable: bool
    # Whether a wrong answer can be fully explained without giving the key away.
    explains: bool
    options: dict[str, str] = {}
    rows: tuple[str, ...] = ()
    starter: str = ""  # plain text, as are the examples
    examples: str = ""
    widget: str = ""
    collected: str = ""

    def __post_init__(self) -> None:
        if not self.widget:  # the first histories stored only the kind
            structs.force_setattr(self, "widget", KINDS.get(self.kind, Part).widget)
            structs.force_setattr(self, "collected", KINDS.get(self.kind, Part).collected)


class Question(Struct, frozen=True, omit_defaults=True):
    """One problem as a page shows it."""

    problem: str
    title: str
    topic: str
    skills: tuple[str, ...]
    statement: str
    symbols: tuple[str, ...]
    data: str  # the student's own data, as Python
    files: tuple[str, ...]
    fields: tuple[Field, ...]

    @property
    def points(self) -> float:
        return sum(field.points for field in self.fields)


class Item(Struct, frozen=True):
    """A question in a session, with the packed variant that is built again to mark it."""

    question: Question
    copy: bytes


class Response(Struct, frozen=True, omit_defaults=True, rename={"mistake_feedback": "lesson"}):
    """All that has happened in one part. Only `feedback` says what a page may show of the mark."""

    checked: str = ""  # the text that `mark` is of
    mark: Mark | None = None
    mistake_feedback: str = ""  # HTML
    tries: tuple[float, ...] = ()  # the credit of each attempt that counted
    hints: tuple[str, ...] = ()
    solution: str = ""
    rubric: tuple[tuple[str, float], ...] = ()  # comes with the solution; shares of the points
    gave_up: bool = False
    glimpsed: bool = False  # a later part's solution, which may hold this key, was read

    @property
    def solved(self) -> bool:
        mark = self.mark
        return bool(mark and mark.verdict == "correct" and mark.slip != "follow-through")

    @property
    def closed(self) -> bool:
        return self.solved or bool(self.solution)

    @property
    def awaits_own_mark(self) -> bool:
        """Whether etude could not decide, so that the student must mark the answer."""
        undecided = self.mark is not None and self.mark.credit is None
        return undecided and bool(self.solution) and not self.gave_up


@dataclass(frozen=True)
class PracticeSession:
    """An exercise, which has one problem, or a mock exam."""

    work: WorkSession
    title: str
    topic: str  # that the student chose, if any
    marked: bool
    items: tuple[Item, ...]
    drafts: dict[str, str]
    responses: dict[str, Response]

    @property
    def id(self) -> str:
        return self.work.id

    @property
    def is_exam(self) -> bool:
        return self.work.purpose == "mock exam"

    @property
    def questions(self) -> list[Question]:
        return [item.question for item in self.items]

    def fields(self) -> Iterator[Field]:
        return (field for item in self.items for field in item.question.fields)

    def find(self, id: str) -> tuple[Item, Field]:
        for item in self.items:
            for field in item.question.fields:
                if field.id == id:
                    return item, field
        raise Missing("There is no such part.")


@dataclass(frozen=True)
class ProblemOutcome:
    """How one problem went, for the schedule. `rating` is one of FSRS's."""

    session: str
    problem: str
    topic: str
    skills: list[str]
    time: float
    score: float
    rating: int


@dataclass(frozen=True)
class Mistake:
    """A named mistake with its author's feedback, or a general slip, which has none."""

    session: str
    problem: str
    name: str
    feedback: str
    time: float
