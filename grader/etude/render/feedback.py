"""What a student may read of a result, at the assignment's level of feedback."""

from dataclasses import dataclass
from itertools import groupby

from etude.assignment.bank import ProblemBank
from etude.assignment.definition import Level
from etude.assignment.student_assignment import StudentAssignment
from etude.grading.results import PartResult
from etude.problem import Mark, Part
from etude.problem.marks import FailedCase
from etude.problem.parts.missing import MissingPart
from etude.problem.records import tidy
from etude.render.feedback_texts import texts_of
from etude.render.pages import page
from etude.render.texts import without_images
from etude.scoring.scores import StudentScore

WITHHELD = "Your answer is recorded. Its mark is shown with the full feedback."


@dataclass(frozen=True)
class PartFeedback:
    """The only view of a mark that a student's page gets."""

    verdict: str
    points: float | None
    lesson: str
    message: str
    failed_cases: tuple[FailedCase, ...]

    @property
    def text(self) -> str:
        return " ".join(
            filter(None, [self.lesson, self.message, *map(_in_words, self.failed_cases)])
        )


def feedback_for(
    part: Part, mark: Mark, points: float | None, lesson: str, level: Level
) -> PartFeedback:
    if level == "hints":
        if part.withheld and _depends_on_key(mark):
            return PartFeedback("recorded", None, "", WITHHELD, ())
        public = tuple(failed_case for failed_case in mark.failed_cases if failed_case.public)
        return PartFeedback(mark.verdict, points, lesson, mark.hint, public)
    # While a part awaits a person, its detail is a note for staff.
    message = mark.hint if mark.credit is None else mark.detail or mark.hint
    return PartFeedback(mark.verdict, points, lesson, message, mark.failed_cases[-1:])


def _depends_on_key(mark: Mark) -> bool:
    # An answer that was read goes to review only after it has failed against the key.
    if mark.verdict == "review":
        return bool(mark.typed)
    return mark.verdict in ("correct", "partial", "incorrect") and not mark.by_staff


def _in_words(failed_case: FailedCase) -> str:
    if not failed_case.call:
        return "" if failed_case.public else failed_case.cause
    if failed_case.returned:
        outcome = f"returned {failed_case.returned}; expected {failed_case.expected}"
        return f"{failed_case.call} {outcome}. {failed_case.cause}"
    return f"{failed_case.call}: {failed_case.cause}"


@dataclass(frozen=True)
class _Row:
    prompt: str
    result: PartResult
    told: PartFeedback
    solution: str


def feedback_page(bank: ProblemBank, assigned: StudentAssignment, score: StudentScore) -> str:
    level = assigned.assignment.feedback
    # The stored marks say which parts there are. They may be from before a redraw.
    asked = {(variant.problem.id, name): variant for variant, name, _ in assigned.parts()}
    sections = []
    for problem, results in groupby(score.parts, lambda each: each.problem):
        title, statement, rows = problem, "", []
        for each in results:
            part: Part = MissingPart(each.variable, "", "", guessable=True)
            prompt = solution = ""
            if variant := asked.get((problem, each.name)):
                texts, part = texts_of(bank, variant), variant.parts[each.name]
                title, statement = variant.problem.title, texts.statement
                prompt = without_images(texts.prompt(each.name))
                if level == "solutions":
                    solution = texts.with_images(texts.solution(each.name))
            told = feedback_for(part, each.mark, each.points, each.lesson, level)
            rows.append(_Row(prompt, each, told, solution))
        sections.append((title, without_images(statement), rows))
    shown = [row for *_, rows in sections for row in rows if row.told.points is not None]
    return page(
        bank,
        "feedback",
        assigned.assignment.title,
        student=assigned.student,
        score=score,
        sections=sections,
        points=round(sum(row.told.points or 0 for row in shown), 2),
        out_of=round(sum(row.result.max_points for row in shown), 2),
        total=tidy(round(sum(each.max_points for each in score.parts) or assigned.total, 2)),
        final=score.final if len(shown) == len(score.parts) else None,
    )
