"""What marking one part yields."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from etude.formula import Counterexample

Verdict = Literal["correct", "partial", "incorrect", "blank", "unreadable", "error", "review"]


class FailedCase(Struct, frozen=True, omit_defaults=True):
    """One failed run of a student's code, as text. Only a public one may be shown early."""

    call: str
    public: bool
    cause: str
    expected: str = ""
    returned: str = ""
    traceback: str = ""
    output: str = ""


class Attachment(Struct, frozen=True, omit_defaults=True):
    """An image or a PDF that a person must look at. A stored one has only its digest."""

    name: str
    media_type: str
    content: bytes = b""
    digest: str = ""

    def __repr__(self) -> str:
        # Stored decisions are tied to a digest of this very text, so it must never change.
        name, media_type, content = self.name, self.media_type, self.content
        return f"Attachment({name=}, {media_type=}, {content=})"


@dataclass(frozen=True)
class Essay:
    """A written answer. As with `Attachment`, its `repr` must never change."""

    text: str
    attachments: tuple[Attachment, ...] = ()


class RubricLine(Struct, frozen=True):
    """One line of a rubric, as a person judged it."""

    text: str
    points: float
    is_met: bool


class Mark(Struct, frozen=True, omit_defaults=True, rename={"failed_cases": "trials"}):
    """The judgement of one answer."""

    verdict: Verdict
    credit: float | None  # a share of the part's points; None until a person decides
    hint: str = ""  # safe to show while the student can still resubmit
    detail: str = ""  # replaces the hint afterwards; may give the key away
    mistake: str | None = None  # the author's name for it
    slip: str | None = None  # a general kind of error, such as "sign"
    typed: str = ""
    tex: tuple[str, ...] = ()  # how the answer was read, a line each
    failed_cases: tuple[FailedCase, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    by_staff: bool = False
    example: Counterexample | None = None  # shown with the detail
    rubric: tuple[RubricLine, ...] = ()  # if a person marked by it
    original: str | None = None  # what the student wrote, if `typed` is as staff retyped it


BLANK = Mark("blank", 0.0, hint="No answer was given.")


def verdict_for(credit: float) -> Verdict:
    return "correct" if credit >= 1 else "partial" if credit > 0 else "incorrect"


def earned(credit: float, hint: str = "", detail: str = "", slip: str | None = None) -> Mark:
    """Return the mark for a share of the points; True and False count as all and nothing."""
    credit = min(1.0, max(0.0, float(credit)))
    return Mark(verdict_for(credit), credit, hint, detail, slip=slip)


def undecided(reason: str, detail: str = "") -> Mark:
    return Mark("review", None, reason, detail)


class ManualGrade(Struct, frozen=True):
    """A person's decision on one answer: a share of the points, or what the student meant."""

    credit: float | None = None
    meant: str | None = None
    comment: str = ""
    rubric: tuple[RubricLine, ...] = ()

    def in_place_of(self, mark: Mark) -> Mark:
        """Return the mark that `credit` gives to the same answer."""
        decided = earned(self.credit or 0, self.comment or "A person marked this part.")
        answer = {"typed": mark.typed, "tex": mark.tex, "attachments": mark.attachments}
        return replace(decided, **answer, by_staff=True, rubric=self.rubric)
