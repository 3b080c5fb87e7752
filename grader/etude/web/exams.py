"""Setting up a mock exam, taking it, and going through it afterwards."""

from io import BytesIO

from flask import Blueprint, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from etude.errors import EtudeError
from etude.practice import exams
from etude.practice.student import save_drafts
from etude.render.names import BUILT_IN_NAMES
from etude.web.context import Reply, edits, go_to, student, whole_number

pages = Blueprint("exams", __name__, url_prefix="/exams")
FIRST_CHOICES = BUILT_IN_NAMES["first_exams"]
MOST_LISTED = 20


@pages.get("")
def choose(complaint: str = "") -> str:
    exams.mark_finished(student)
    sessions = student.history.latest("mock exam", MOST_LISTED)
    offered = {each.id: each for each in student.catalogue.assignments}
    first = [offered.pop(name) for name in FIRST_CHOICES if name in offered]
    return render_template(
        "exams.html",
        assignments=[*first, *offered.values()],
        topics=student.catalogue.topics,
        earlier=[(session, exams.score(session)) for session in sessions],
        most_minutes=exams.MOST_MINUTES,
        most_problems=exams.MOST_PROBLEMS,
        complaint=complaint,
    )


@pages.post("")
def start() -> Response | tuple[str, int]:
    form = request.form
    try:
        minutes = None if "paper" in form else whole_number("minutes")
        if name := form.get("assignment"):
            id = exams.start_assignment(student, name, minutes)
        else:
            size = whole_number("problems") or 0
            id = exams.start_topics(student, form.getlist("topic"), size, minutes)
    except EtudeError as error:
        return choose(str(error)), 400
    return redirect(url_for(".exam", id=id), 303)


@pages.get("/<id>")
def exam(id: str) -> str:
    session = exams.exam(student, id)
    if session.marked:
        late = student.history.late_drafts(session)
        return render_template("review.html", session=session, score=exams.score, late=late)
    about = {"title": session.title, "questions": session.questions, "drafts": session.drafts}
    return render_template("exam.html", id=id, **about, **clock(id))


@pages.get("/<id>/clock")
def clock(id: str) -> dict[str, float | bool | None]:
    """The page only counts down. It asks again now and then, since a laptop may have slept."""
    work, now = student.history.session(id).work, student.clock()
    return {"left": work.seconds_left(now), "over": work.is_over(now)}


@pages.post("/<id>/confirm")
def confirm(id: str) -> Reply:
    """The step before handing in, at which a conflict shows."""
    save_drafts(student, id, edits())
    return {}


@pages.post("/<id>/hand-in")
def hand_in(id: str) -> Response:
    exams.hand_in(student, id, edits())
    return go_to(url_for(".exam", id=id))


@pages.get("/<id>/<any(questions, solutions):what>.pdf")
def pdf(id: str, what: str) -> Response:
    content = BytesIO(exams.as_pdf(student, id, solved=what == "solutions"))
    return send_file(content, "application/pdf", download_name=f"mock-exam-{what}.pdf")
