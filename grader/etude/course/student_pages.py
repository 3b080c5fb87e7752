"""A student's own paper, as a page or a download. Each function is a worker's job."""

import io
import logging
import time
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from etude.assignment.drawing import seeded
from etude.assignment.student_assignment import Paper
from etude.assignment.versions import version_of
from etude.course.background import open_team
from etude.course.handouts import deal, whole
from etude.course.staff_actions import Desk
from etude.gradebook.folder import Course
from etude.practice.copies import Sheet
from etude.practice.drafts import read_draft, submission_of_all
from etude.practice.questions import field_id, question_of
from etude.practice.records import Closed, Field, Missing, Question
from etude.problem.part import Answer, Part
from etude.render.handout import Format, handout_files
from etude.scoring.policy import Ruling
from etude.submissions.intake import Submission
from etude.workers.pool import Bench

FILE_ONLY = "This assignment cannot be answered in the browser. Download it, and upload your file."
NOT_SHOWN = (
    "<p><strong>This problem has a fault, so some of its parts cannot be shown. Tell your "
    "instructor; your work is kept.</strong></p>"
)


def open_assignment(desk: Desk, at: str | None, everyone: bool = True) -> None:
    """Draw before opening, so that staff are the ones who meet a broken problem.

    Variants that are not drawn now are drawn when their students first ask.
    """
    course, name = desk.course, desk.name
    if not _versions(course, name):
        if everyone or course.assignment(name).versions:
            deal(course, name, jobs=None if everyone else 1)
        else:
            deal(course, name, only=[course.students()[0].id], jobs=1)
    desk.open(at)


def _versions(course: Course, name: str) -> list[int]:
    return sorted(filter(None, map(version_of, course.store.holders(name))))


def holder_of(bench: Bench, name: str, student: str) -> str:
    """Return whose variant the student has. One is drawn, or a version chosen, on first need."""
    course = bench.course
    team = open_team(course, name, student)
    if own := [id for id in team.policy.team(student) if id in team.hands]:
        return own[0]
    if not (versions := _versions(course, name)):
        return deal(course, name, only=[student], allow_missing=True, jobs=1)[0][0].holder
    if ruled := team.policy.latest("version", team.policy.team(student)):
        return f"#{ruled.value}"
    chosen = int(
        seeded(course.secret, name, "version", team.policy.team(student)[0]).choice(versions)
    )
    course.gradebook(name).rule([Ruling("version", chosen, student, comment="Handed out online.")])
    return f"#{chosen}"


def paper_of(bench: Bench, name: str, student: str) -> Paper:
    bench.setting(name)  # before the variants are read, since it completes older ones
    store, holder = bench.course.store, holder_of(bench, name, student)
    hand = store.dealt(name, [holder])[holder]
    return bench.setting(name, hand).paper(store.students([student])[0], hand, holder)


def questions(bench: Bench, name: str, student: str) -> list[Question]:
    paper = _typeable(paper_of(bench, name, student))
    return [_question(bench, replace(paper, problems=(posed,))) for posed in paper.problems]


def _question(bench: Bench, paper: Paper) -> Question:
    """Leave out the parts that can no longer be posed, and say so."""
    (posed,) = paper.problems
    for cause in paper.missing:
        logging.getLogger(__name__).error("%s", cause)
    parts = {k: part for k, part in posed.variant.parts.items() if k not in posed.missing}
    shown = replace(posed, variant=replace(posed.variant, parts=parts))
    sheet = Sheet(bench.setting(paper.assignment.id), replace(paper, problems=(shown,)))
    question = question_of(bench.course.library, sheet)
    return structs.replace(
        question,
        statement=question.statement + NOT_SHOWN * bool(posed.missing),
        fields=tuple(map(_for_credit, question.fields)),
    )


def _typeable(paper: Paper) -> Paper:
    if any(posed.variant.problem.code for posed in paper.problems):
        raise Closed(FILE_ONLY)
    return paper


def _for_credit(field: Field) -> Field:
    words = "Write your answer. A person marks this part."
    return structs.replace(field, instruction=words) if field.kind == "manual" else field


def read(bench: Bench, name: str, student: str, field: str, draft: str) -> Answer | None:
    """Say how a draft is read, or raise `Unreadable`. It tells nothing of the key."""
    parts = _parts_by_field(bench, name, student, int(time.time() // 60))
    if field not in parts:
        raise Missing("There is no such part.")
    return read_draft(parts[field], draft)


@lru_cache(maxsize=512)
def _parts_by_field(bench: Bench, name: str, student: str, _minute: int) -> dict[str, Part]:
    """Kept for a minute, since each pause in typing asks. Nothing is marked against these."""
    parts = paper_of(bench, name, student).parts()
    return {field_id(posed.variant, label): part for posed, label, part in parts}


def typed_work(bench: Bench, name: str, student: str, drafts: Mapping[str, str]) -> Submission:
    """Make an ordinary submission of what was typed."""
    paper = _typeable(paper_of(bench, name, student))
    return submission_of_all(
        (posed.variant, label, drafts[id])
        for posed, label, _ in paper.parts()
        if (id := field_id(posed.variant, label)) in drafts
    )


def public_file(bench: Bench, name: str, student: str, file: str) -> bytes:
    if file not in (files := paper_of(bench, name, student).public_files):
        raise Missing("This assignment has no such file.")
    return files[file]


def handout(bench: Bench, name: str, student: str, format: Format) -> tuple[str, bytes]:
    """Return the file's name and content. It is a zip if other files go with it."""
    files = handout_files(bench.course.library, whole(paper_of(bench, name, student)), format)
    return as_one_file(name, files)


def as_one_file(stem: str, files: Mapping[str, bytes]) -> tuple[str, bytes]:
    if len(files) == 1:
        [(name, content)] = files.items()
        return name.rpartition("/")[2], content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return f"{stem}.zip", packed.getvalue()
