"""One student's marks on one assignment. The store keeps these as MessagePack, by field name.

They hold no rendered text: `etude.render.feedback` makes that when it is asked for.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct, structs

from etude.problem import ManualGrade, Mark
from etude.sandbox.records import OUT_OF_TIME

# In place of a variable, for a decision on the submission as a whole.
WHOLE_FILE = ""
AWAITS_A_PERSON = "A person will mark this."
# By variable, and by the digest of the answer that was graded.
ManualGrades = dict[tuple[str, str], ManualGrade]


class PartResult(Struct, frozen=True, omit_defaults=True):
    problem: str
    name: str
    variable: str
    max_points: float
    mark: Mark
    answer: str  # a digest of what was marked, to which a person's decision is tied

    @property
    def points(self) -> float | None:
        return None if self.mark.credit is None else round(self.mark.credit * self.max_points, 6)

    @property
    def explanation(self) -> str:
        """Why the mark was given, for staff. It may give the key away."""
        words = [self.mark.detail or self.mark.hint]
        words += [self.mark.example.sentence] if self.mark.example else []
        for case in self.mark.failed_cases[-1:]:
            outcome = f" returned {case.returned}, not {case.expected}" if case.returned else ""
            words.append(f"{case.call}{outcome}: {case.cause}" if case.call else case.cause)
        return " ".join(filter(None, words)) or (AWAITS_A_PERSON if self.points is None else "")


def is_repeatable(parts: Iterable[PartResult]) -> bool:
    """Say whether marking again is sure to give these marks. A failure or a time-out may pass."""
    for mark in (part.mark for part in parts):
        # An answer that was read, and met no error, awaits a person every time.
        if mark.verdict == "review" and (mark.detail or not (mark.typed or mark.attachments)):
            return False
        if OUT_OF_TIME in mark.hint or OUT_OF_TIME in mark.detail:
            return False
    return True


class Flag(Struct, frozen=True):
    """A doubt about the file as a whole, which a person must settle."""

    cause: str
    answer: str  # the submission's digest


class Result(Struct, frozen=True, omit_defaults=True):
    student: str
    parts: tuple[PartResult, ...] = ()
    flag: Flag | None = None
    notes: tuple[str, ...] = ()  # top-level statements that failed
    # By problem, a digest of the code that gave the marks. Older releases stored none.
    code: dict[str, str] = {}

    @property
    def status(self) -> Literal["graded", "review"]:
        for part in self.parts:  # a plain loop, since a gradebook asks this of every attempt
            if part.mark.credit is None:
                return "review"
        return "review" if self.flag else "graded"

    @property
    def points(self) -> float | None:
        """The total so far, or None where nothing could be marked."""
        total: float = 0
        has_answers = False
        for part in self.parts:
            if (credit := part.mark.credit) is not None:
                total += (credit or 0) * part.max_points
                has_answers = has_answers or part.mark.verdict != "blank"
        return round(total, 6) if has_answers or self.status == "graded" else None

    @property
    def max_points(self) -> float:
        return round(sum(part.max_points for part in self.parts), 6)


def with_code_digests(results: Mapping[int, Result], code: Mapping[str, str]) -> dict[int, Result]:
    """Note in new results which code gave their marks."""
    return {
        id: structs.replace(
            result, code={p.problem: code[p.problem] for p in result.parts if p.problem in code}
        )
        for id, result in results.items()
    }
