"""A paper beside its marks, as far as a level of feedback allows."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import msgpack

from etude.assignment.definition import Level
from etude.assignment.student_assignment import Posed
from etude.course.access import Access
from etude.course.background import open_team
from etude.course.student_pages import paper_of
from etude.gradebook.folder import Course
from etude.grading.results import PartResult
from etude.problem.marks import Attachment
from etude.render.attachments import with_attachments
from etude.render.feedback import Told, tell
from etude.render.feedback_texts import FeedbackTexts
from etude.render.markup import html
from etude.scoring.scores import Attempt, Standing, standing
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import Submission
from etude.workers.pool import Bench

LONGEST_SHOWN = 100_000


@dataclass(frozen=True)
class Row:
    """One part. It holds no mark, so a page cannot show more than was told."""

    variable: str
    max_points: float
    prompt: str  # HTML, as are the solution and the lesson
    solution: str
    told: Told | None = None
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


def standing_of(course: Course, access: Access, attempt: Attempt | None = None) -> Standing:
    """Return the mark that counts, or else that of one attempt."""
    results = course.gradebook(access.name, access.team).results()
    return standing(
        access.student, [attempt] if attempt else access.attempts, results, access.policy
    )


def feedback(bench: Bench, name: str, own: Standing, level: Level) -> Feedback:
    bench.setting(name)  # before the variants are read, since it completes older ones
    team, paper = open_team(bench.course, name, own.student), None
    for script in team.stored_scripts([own.attempt] if own.attempt else []).values():
        own = with_attachments(own, script.submission)
        if script.hand:
            student = team.directory.students[own.student]
            paper = bench.setting(name, script.hand).paper(student, script.hand, script.holder)
    results, sections = {part.variable: part for part in own.parts}, []
    for posed in (paper or paper_of(bench, name, own.student)).problems:
        texts = FeedbackTexts(bench.course.library, posed.variant)
        rows = list(_rows(texts, posed, results, level))
        sections.append(Section(posed.variant.problem.title, _html(texts, texts.statement), rows))
    withheld = any(row.told and row.told.points is None for each in sections for row in each.rows)
    final = None if withheld and level == "hints" else own.final
    return Feedback(sections, final, own.notes, own.doubt, own.result.notes if own.result else ())


def _rows(
    texts: FeedbackTexts, posed: Posed, results: dict[str, PartResult], level: Level
) -> Iterator[Row]:
    for name, part in posed.variant.parts.items():
        variable = posed.variant.variable(name)
        solution = _html(texts, texts.solution(name)) if level == "solutions" else ""
        asked = variable, posed.points(name), _html(texts, texts.prompt(name)), solution
        if result := results.get(variable):
            mark = result.mark
            told = tell(part, mark, result.points, result.lesson, level)
            yield Row(*asked, told, str(html(told.lesson)), mark.typed, mark.tex, mark.attachments)
        else:
            yield Row(*asked)


def _html(texts: FeedbackTexts, markdown: str) -> str:
    return str(html(texts.with_images(markdown)))


def submission_in(course: Course, name: str, attempt: Attempt) -> Submission:
    content = course.gradebook(name).contents([attempt.id])[attempt.id]
    return msgpack.decode(content, type=Submission)


def source_of(submission: Submission) -> dict[str, str]:
    """Return the code in each notebook and script, for staff to read."""
    sources = {}
    for name, content in submission.sources.items():
        try:
            cells = [cell.source for cell in read_cells(name, content) if cell.is_code]
            text = "\n\n".join(cell for cell in cells if "def _etude_check" not in cell)
        except BadFile:
            text = content.decode(errors="replace")
        sources[name] = text[:LONGEST_SHOWN]
    return sources
