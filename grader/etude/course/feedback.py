"""A paper beside its marks, as far as a level of feedback allows."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import msgpack

from etude.assignment.definition import Level
from etude.course.access import Access
from etude.course.background import open_team
from etude.course.student_pages import assignment_of
from etude.gradebook.folder import CourseFolder
from etude.grading.results import PartResult
from etude.problem import Variant
from etude.problem.marks import Attachment
from etude.render.attachments import with_attachments
from etude.render.feedback import PartFeedback, feedback_for
from etude.render.feedback_texts import FeedbackTexts
from etude.render.markup import html
from etude.scoring.scores import Attempt, StudentScore, score_of
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import Submission

LONGEST_SHOWN = 100_000


@dataclass(frozen=True)
class Row:
    """One part. It holds no mark, so a page cannot show more than was told."""

    variable: str
    max_points: float
    prompt: str  # HTML, as are the solution and the lesson
    solution: str
    told: PartFeedback | None = None
    lesson: str = ""
    typed: str = ""
    tex: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Section:
    title: str
    statement: str
    rows: list[Row]


@dataclass(frozen=True)
class Feedback:
    sections: list[Section]
    final: float | None  # only where every part's mark may be shown
    notes: tuple[str, ...]
    doubt: str
    failed_lines: tuple[str, ...]

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]

    @property
    def shown(self) -> list[Row]:
        return [row for row in self.rows if row.told and row.told.points is not None]


def score_in(course: CourseFolder, access: Access, attempt: Attempt | None = None) -> StudentScore:
    """Return the mark that counts, or else that of one attempt."""
    results = course.gradebook(access.name, access.team).results()
    return score_of(
        access.student, [attempt] if attempt else access.attempts, results, access.policy
    )


def feedback(course: CourseFolder, name: str, own: StudentScore, level: Level) -> Feedback:
    course.cached_context(name)  # before the variants are read, since it completes older ones
    team, assigned = open_team(course, name, own.student), None
    for script in team.stored_attempts([own.attempt] if own.attempt else []).values():
        own = with_attachments(own, script.submission)
        if script.stored_variants:
            student = team.roster_index.students[own.student]
            assigned = course.cached_context(name, script.stored_variants).for_student(
                student, script.stored_variants, script.variant_owner
            )
    results, sections = {part.variable: part for part in own.parts}, []
    for variant in (assigned or assignment_of(course, name, own.student)).variants:
        texts = FeedbackTexts(course.bank, variant)
        rows = list(_rows(texts, variant, results, level))
        sections.append(Section(variant.problem.title, _html(texts, texts.statement), rows))
    withheld = any(row.told and row.told.points is None for each in sections for row in each.rows)
    final = None if withheld and level == "hints" else own.final
    return Feedback(sections, final, own.notes, own.doubt, own.result.notes if own.result else ())


def _rows(
    texts: FeedbackTexts, variant: Variant, results: dict[str, PartResult], level: Level
) -> Iterator[Row]:
    for name, part in variant.parts.items():
        variable = variant.variable(name)
        solution = _html(texts, texts.solution(name)) if level == "solutions" else ""
        asked = variable, variant.points(name), _html(texts, texts.prompt(name)), solution
        if result := results.get(variable):
            mark = result.mark
            told = feedback_for(part, mark, result.points, result.lesson, level)
            yield Row(*asked, told, str(html(told.lesson)), mark.typed, mark.tex, mark.attachments)
        else:
            yield Row(*asked)


def _html(texts: FeedbackTexts, markdown: str) -> str:
    return str(html(texts.with_images(markdown)))


def submission_in(course: CourseFolder, name: str, attempt: Attempt) -> Submission:
    content = course.gradebook(name).contents([attempt.id])[attempt.id]
    return msgpack.decode(content, type=Submission)


def source_of(submission: Submission) -> dict[str, str]:
    """Return the code in each notebook and script, for staff to read."""
    sources = {}
    for name, content in (submission.readable if submission.typed else submission.sources).items():
        try:
            cells = [cell.source for cell in read_cells(name, content) if cell.is_code]
            text = "\n\n".join(cell for cell in cells if "def _etude_check" not in cell)
        except BadFile:
            text = content.decode(errors="replace")
        sources[name] = text[:LONGEST_SHOWN]
    return sources
