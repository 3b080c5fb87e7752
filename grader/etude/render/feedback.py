"""What a student may read of a result, at the assignment's level of feedback."""

from dataclasses import dataclass
from itertools import groupby

from etude.assignment.bank import Library
from etude.assignment.definition import Level
from etude.assignment.student_assignment import Paper
from etude.grading.results import PartResult
from etude.problem import Mark, Part
from etude.problem.marks import Trial
from etude.problem.parts.missing import MissingPart
from etude.problem.records import tidy
from etude.render.feedback_texts import texts_of
from etude.render.pages import page
from etude.render.texts import without_images
from etude.scoring.scores import Standing

WITHHELD = "Your answer is recorded. Its mark is shown with the full feedback."


@dataclass(frozen=True)
class Told:
    """The only view of a mark that a student's page gets."""

    verdict: str
    points: float | None
    lesson: str
    message: str
    trials: tuple[Trial, ...]

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.lesson, self.message, *map(_in_words, self.trials)]))


def tell(part: Part, mark: Mark, points: float | None, lesson: str, level: Level) -> Told:
    if level == "hints":
        if part.withheld and _depends_on_key(mark):
            return Told("recorded", None, "", WITHHELD, ())
        public = tuple(trial for trial in mark.trials if trial.public)
        return Told(mark.verdict, points, lesson, mark.hint, public)
    # While a part awaits a person, its detail is a note for staff.
    message = mark.hint if mark.credit is None else mark.detail or mark.hint
    return Told(mark.verdict, points, lesson, message, mark.trials[-1:])


def _depends_on_key(mark: Mark) -> bool:
    # An answer that was read goes to review only after it has failed against the key.
    if mark.verdict == "review":
        return bool(mark.typed)
    return mark.verdict in ("correct", "partial", "incorrect") and not mark.by_staff


def _in_words(trial: Trial) -> str:
    if not trial.call:
        return "" if trial.public else trial.cause
    if trial.returned:
        return f"{trial.call} returned {trial.returned}; expected {trial.expected}. {trial.cause}"
    return f"{trial.call}: {trial.cause}"


@dataclass(frozen=True)
class _Row:
    prompt: str
    result: PartResult
    told: Told
    solution: str


def feedback_page(library: Library, paper: Paper, standing: Standing) -> str:
    level = paper.assignment.feedback
    # The stored marks say which parts there are. They may be from before a redraw.
    asked = {(posed.variant.problem.id, name): posed for posed, name, _ in paper.parts()}
    sections = []
    for problem, results in groupby(standing.parts, lambda each: each.problem):
        title, statement, rows = problem, "", []
        for each in results:
            part: Part = MissingPart(each.variable, "", "", guessable=True)
            prompt = solution = ""
            if posed := asked.get((problem, each.name)):
                texts, part = texts_of(library, posed.variant), posed.variant.parts[each.name]
                title, statement = posed.variant.problem.title, texts.statement
                prompt = without_images(texts.prompt(each.name))
                if level == "solutions":
                    solution = texts.with_images(texts.solution(each.name))
            told = tell(part, each.mark, each.points, each.lesson, level)
            rows.append(_Row(prompt, each, told, solution))
        sections.append((title, without_images(statement), rows))
    shown = [row for *_, rows in sections for row in rows if row.told.points is not None]
    return page(
        library,
        "feedback",
        paper.assignment.title,
        student=paper.student,
        standing=standing,
        sections=sections,
        points=round(sum(row.told.points or 0 for row in shown), 2),
        out_of=round(sum(row.result.max_points for row in shown), 2),
        total=tidy(round(sum(each.max_points for each in standing.parts) or paper.total, 2)),
        final=standing.final if len(shown) == len(standing.parts) else None,
    )
