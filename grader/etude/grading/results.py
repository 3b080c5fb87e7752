"""One student's marks on one assignment. The store keeps these as MessagePack, by field name."""

from typing import Literal

from msgspec import Struct

from etude.problem import ManualGrade, Mark

# In place of a variable, for a decision on the submission as a whole.
WHOLE_FILE = ""
# By variable and the digest of the answer that was ruled on.
ManualGrades = dict[tuple[str, str], ManualGrade]


class PartResult(Struct, frozen=True, omit_defaults=True):
    problem: str
    name: str
    variable: str
    max_points: float
    mark: Mark
    answer: str  # a digest of what was marked, to which a person's decision is tied
    feedback: str = ""  # what the student may read, at the level that was in force
    lesson: str = ""  # the author's Markdown on the named mistake

    @property
    def points(self) -> float | None:
        return None if self.mark.credit is None else round(self.mark.credit * self.max_points, 6)

    @property
    def explanation(self) -> str:
        """All that staff may read."""
        mark = self.mark
        words = [self.lesson, mark.detail or mark.hint]
        for failed_case in mark.failed_cases[-1:]:
            outcome = (
                f" returned {failed_case.returned}, not {failed_case.expected}"
                if failed_case.returned
                else ""
            )
            words.append(
                f"{failed_case.call}{outcome}: {failed_case.cause}"
                if failed_case.call
                else failed_case.cause
            )
        return " ".join(filter(None, words))


class Flag(Struct, frozen=True):
    """A doubt about the file as a whole, which a person must settle."""

    cause: str
    answer: str  # the submission's digest


class Result(Struct, frozen=True, omit_defaults=True):
    student: str
    parts: tuple[PartResult, ...] = ()
    flag: Flag | None = None
    notes: tuple[str, ...] = ()  # top-level statements that failed

    @property
    def status(self) -> Literal["graded", "review"]:
        waiting = self.flag or any(part.mark.credit is None for part in self.parts)
        return "review" if waiting else "graded"

    @property
    def points(self) -> float | None:
        """The total so far, or None where nothing could be marked."""
        marked = [part for part in self.parts if part.mark.credit is not None]
        if self.status != "graded" and all(part.mark.verdict == "blank" for part in marked):
            return None
        return round(sum((part.mark.credit or 0) * part.max_points for part in marked), 6)

    @property
    def max_points(self) -> float:
        return round(sum(part.max_points for part in self.parts), 6)
