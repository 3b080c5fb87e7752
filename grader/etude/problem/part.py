"""What every kind of part has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from etude.problem.marks import Mark

Form = dict[str, Any]
T = TypeVar("T")
MOST_DRAWS = 500


class Redraw(Exception):
    """The drawn numbers make a poor question, so the engine draws others."""


def require(condition: object, reason: str = "a requirement is not met") -> None:
    """Reject this draw unless the condition holds."""
    if not condition:
        raise Redraw(reason)


def draw_until(wanted: Callable[[T], object], draw: Callable[[], T]) -> T:
    """Draw again within one case, so that a case which is often rejected does not become rare."""
    for _ in range(MOST_DRAWS):
        if wanted(drawn := draw()):
            return drawn
    raise Redraw("nothing that was drawn is of the wanted kind")


@dataclass(frozen=True)
class Answer:
    """A student's answer as it was read, before any key is looked at."""

    value: Any
    plain: str
    tex: tuple[str, ...] = ()


@dataclass(frozen=True)
class Route:
    """A way to work out a part's key from the answers to earlier parts."""

    earlier: tuple[Part, ...]
    derive: Callable[..., Any]


class Part(ABC):
    """One question of a problem, with its key.

    With `follows`, `key` is a function of the earlier parts' keys. The same function later
    works out what a student's own earlier answers lead to.
    """

    kind: ClassVar[str]
    key: Any
    # Whether a verdict would let a student who can resubmit find the key by elimination.
    guessable: bool = False

    def __init__(self, key: Any, *, follows: Earlier = (), points: float = 1) -> None:
        if not points > 0:
            raise ValueError(f"a part's points must be positive, not {points!r}")
        self.points = points
        self.mistakes: dict[str, Any] = {}
        self.symbols: dict[str, str] = {}
        self.routes: list[Route] = []
        if follows:
            self.also_follows(follows, key)
            key = key(*(part.key for part in self.routes[0].earlier))
        self.key = self.as_key(key)

    def also_follows(self, earlier: Earlier, derive: Callable[..., Any]) -> Self:
        """Add another road to this part's key. The student gets the kindest one."""
        parts = (earlier,) if isinstance(earlier, Part) else tuple(earlier)
        self.routes.append(Route(parts, derive))
        return self

    def mistake(self, name: str, value: Any) -> Self:
        """Name a wrong answer. Its feedback is the template's block `mistake_<name>`."""
        self.mistakes[name] = self.as_key(value)
        return self

    def mistakes_that_differ(self, tempting: Mapping[str, Any]) -> Self:
        """Name each wrong answer only in the draws where it is neither right nor already named.

        `mistake` would draw again instead, and so make such draws vanish.
        """
        for name, value in tempting.items():
            wrong = self.as_key(value)
            answer = self.read(self.written(wrong), self.form).value
            named = any(self.matches(answer, other) for other in self.mistakes.values())
            if not named and not self.collides(wrong):
                self.mistakes[name] = wrong
        return self

    @property
    def earlier(self) -> set[Part]:
        """The parts that this one follows, however far back."""
        direct = {part for route in self.routes for part in route.earlier}
        return direct.union(*(part.earlier for part in direct))

    @property
    def withheld(self) -> bool:
        """Whether the mark waits for full feedback: it would reveal a key that can be guessed."""
        return self.guessable or any(part.guessable for part in self.earlier)

    @property
    @abstractmethod
    def instruction(self) -> str:
        """A sentence of Markdown that tells the student how to write the answer."""

    @property
    def form(self) -> Form:
        """The public facts that `read` needs. They go out with the handout."""
        return {}

    @staticmethod
    def read(given: Any, form: Form) -> Answer:
        """Read what a student assigned, or raise `Unreadable`."""
        return Answer(given, repr(given))

    @abstractmethod
    def compare(self, answer: Any, key: Any) -> Mark:
        """Mark an answer that has been read, against the true key or a recomputed one."""

    @abstractmethod
    def written(self, key: Any) -> Any:
        """Return a key as a student would write it."""

    def trivial_answers(self) -> list[Any]:
        """Return answers that take no work, and so must earn nothing. The audit tries them."""
        return []

    def as_key(self, value: Any) -> Any:
        """Bring an author's value into the shape that `compare` expects."""
        return value

    def matches(self, answer: Any, mistake: Any) -> bool:
        return self.compare(answer, mistake).verdict == "correct"

    def collides(self, mistake: Any) -> bool:
        """Say whether a mistake would pass for the key in this draw."""
        return self.matches(self.read(self.written(mistake), self.form).value, self.key)

    def carry(self, answer: Any, into: Part) -> Any:
        """Return a wrong answer as a later part can build on it, or None if it cannot."""
        return None

    def is_trivial(self, value: Any) -> bool:
        """Say whether a value takes no work, so that nothing which follows from it earns marks."""
        return False

    def rounded(self, answer: Any, key: Any) -> Any:
        """Return a right answer as later parts may use it, if that is not quite the key."""
        return None

    def makes_sense(self, recomputed: Any) -> bool:
        """Say whether a recomputed key lies in this part's domain, as a probability must."""
        return True

    def admits(self, recomputed: Any) -> bool:
        """Say whether a key recomputed from a slip still makes a real question."""
        return True


Earlier = Part | Sequence[Part]
Parts = dict[str, Part]
