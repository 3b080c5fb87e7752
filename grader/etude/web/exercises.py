"""An exercise's page, and what the page's JavaScript asks of a part in an exercise or exam."""

from flask import Blueprint, get_template_attribute, redirect, render_template, request, url_for
from werkzeug import Response

from etude.practice import exercises
from etude.practice.feedback import practice_feedback
from etude.practice.records import PracticeSession
from etude.practice.student import mark_own, public_file, read, save_draft
from etude.web.context import current_student, download
from etude.web.drafts import Reply, add_draft_routes

pages = Blueprint("exercises", __name__)
# A browser keeps unsent drafts under a key made from this URL: see static/saving.js.
PART = "/sessions/<id>/parts/<field>"
add_draft_routes(
    pages,
    PART,
    lambda *draft: save_draft(current_student(), *draft),
    lambda *draft: read(current_student(), *draft),
)


@pages.post("/exercises")
def start() -> Response:
    form, topic = request.form, request.form.get("topic", "")
    if problem := form.get("problem"):
        id = exercises.start_problem(current_student(), problem, topic, form.get("mistake", ""))
    else:
        id = exercises.start_next(current_student(), topic, form.get("skill", ""))
    return redirect(url_for(".exercise", id=id), 303)


@pages.get("/exercises/<id>")
def exercise(id: str) -> Response | str:
    session = current_student().history.session(id)
    if session.is_exam:
        return redirect(url_for("exams.exam", id=id))
    return render_template("exercise.html", session=session, question=session.questions[0])


@pages.get("/sessions/<id>/files/<problem>/<name>")
def file(id: str, problem: str, name: str) -> Response:
    return download(name, public_file(current_student(), id, problem, name))


@pages.post(f"{PART}/check")
def check(id: str, field: str) -> Reply:
    return _state(exercises.check(current_student(), id, field), field)


@pages.post(f"{PART}/run")
def run(id: str, field: str) -> Reply:
    shown = practice_feedback(exercises.run(current_student(), id, field))
    _, found = current_student().history.session(id).find(field)
    return {"run": get_template_attribute("marks.html", "run")(found, shown)}


@pages.post(f"{PART}/hint")
def hint(id: str, field: str) -> Reply:
    return _state(exercises.hint(current_student(), id, field), field)


@pages.post(f"{PART}/solution")
def solution(id: str, field: str) -> Reply:
    return _state(exercises.reveal(current_student(), id, field), field)


@pages.post(f"{PART}/own-mark")
def own_mark(id: str, field: str) -> Reply:
    return _state(mark_own(current_student(), id, field, request.form.getlist("met", int)), field)


def _state(session: PracticeSession, id: str) -> Reply:
    """Return the pieces of a part that marking can change. The input itself is left alone."""
    _, field = session.find(id)
    response = session.responses[id]
    pieces = {
        name: get_template_attribute("marks.html", name)(field, response)
        for name in ("verdict", "hints", "solution", "actions")
    }
    summary = get_template_attribute("marks.html", "summary")(session)
    return pieces | {"run": "", "closed": response.closed, "summary": summary}
