"""The course gradebook's pages: the whole class for staff, and a student's own released marks."""

from tempfile import TemporaryDirectory
from typing import get_args

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from werkzeug import Response

from etude.course import course_views
from etude.course.access import Access
from etude.course.exports import FILE_NAMES, CourseTarget, write_course_export
from etude.course.totals import course_grades, read_totals
from etude.course.unfinished import unfinished_in_course
from etude.scoring.scores import (
    Attempt,
    StudentScore,
    cost_of_lateness,
    days_late,
    eligible_attempts,
    score_of,
    state_of,
)
from etude.web.context import download
from etude.web.server.context import person, server, text
from etude.web.server.staff_calls import homework

pages = Blueprint("gradebook", __name__)
pages.add_app_template_global(state_of)
STAFF = "/staff/gradebook"
EXPORTS = {FILE_NAMES[to]: to for to in get_args(CourseTarget)}


@pages.app_template_global()
def unmarked_score(access: Access) -> StudentScore:
    """Return all of a score that a student may know before its release, such as lateness."""
    return score_of(access.student, access.attempts, {}, access.policy)


@pages.app_template_global()
def can_count(access: Access) -> list[Attempt]:
    return eligible_attempts(access.attempts, access.policy)


@pages.app_template_global()
def partner_names(access: Access) -> list[str]:
    others = [id for id in access.team if id != access.student]
    return [each.name or each.id for each in server().store.students(others)] if others else []


@pages.app_template_global()
def cost_now(access: Access) -> tuple[int, float]:
    """Return the late days and the percentage that a hand-in would cost now."""
    return cost_of_lateness(days_late(access.now, access.due), access.student, access.policy)


@pages.get("/grades")
def own() -> str:
    grades = server().ask(course_views.released_grades, person().id, g.now)
    return render_template("course/grades.html", grades=grades)


@pages.get(STAFF)
def table() -> str:
    grades = server().ask(course_grades, g.now)
    return render_template("course/gradebook.html", grades=grades, exports=EXPORTS)


@pages.get(f"{STAFF}/students/<student_id:student>")
def student(student: str) -> str:
    if not (grades := server().ask(read_totals, g.now, student)).students:
        abort(404)
    return render_template("course/grades.html", grades=grades)


@pages.get(f"{STAFF}/trends")
def trends() -> str:
    return render_template("course/trends.html", trends=server().ask(course_views.trends, g.now))


@pages.get(f"{STAFF}/exports/<file>")
def export(file: str) -> Response | str:
    if file not in EXPORTS:
        abort(404)
    if "check" in request.args and (reasons := server().ask(unfinished_in_course)):
        about = {"words": f"Download {file} anyway", "link": url_for(".export", file=file)}
        back = url_for(".table"), "Gradebook"
        return render_template("course/confirm.html", reasons=reasons, back=back, **about)
    with TemporaryDirectory() as scratch:
        written = server().ask(write_course_export, EXPORTS[file], scratch, now=g.now)
        return download(written.path.name, written.path.read_bytes())


@pages.get(f"{STAFF}/exams/<name>")
def paper_exam(name: str) -> str:
    _require_paper_exam(name)
    return render_template("course/paper_exam.html", grades=homework(name).scores(), now=g.now)


@pages.post(f"{STAFF}/exams/<name>/release")
def release(name: str) -> Response:
    _require_paper_exam(name)
    homework(name).release("grades", undo=bool(text("undo")))
    flash("The marks are hidden." if text("undo") else "Students can see their marks.")
    return redirect(url_for(".paper_exam", name=name), 303)


def _require_paper_exam(name: str) -> None:
    if not server().course.policy(name, "").out_of:
        abort(404)
