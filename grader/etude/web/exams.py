"""Setting up a mock exam, sitting it, and going through it afterwards."""

from io import BytesIO

from flask import Blueprint, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from etude.errors import EtudeError
from etude.practice import exams
from etude.web.context import desk, whole_number

pages = Blueprint("exams", __name__, url_prefix="/exams")
FIRST_CHOICE = "practice-midterm"
MOST_LISTED = 20


@pages.get("")
def choose(complaint: str = "") -> str:
    own = desk()
    exams.settle(own)
    sittings = [own.history.sitting(h.id) for h in own.history.headings(True, MOST_LISTED)]
    return render_template(
        "exams.html",
        assignments=sorted(own.catalogue.assignments, key=lambda each: each.id != FIRST_CHOICE),
        topics=own.catalogue.topics,
        earlier=[(sitting.heading, exams.score(sitting)) for sitting in sittings],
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
            id = exams.start_assignment(desk(), name, minutes)
        else:
            size = whole_number("problems") or 0
            id = exams.start_topics(desk(), form.getlist("topic"), size, minutes)
    except EtudeError as error:
        return choose(str(error)), 400
    return redirect(url_for(".exam", id=id), 303)


@pages.get("/<id>")
def exam(id: str) -> str:
    sitting = exams.exam(desk(), id)
    if sitting.heading.marked:
        return render_template("review.html", sitting=sitting, score=exams.score)
    return render_template("exam.html", sitting=sitting, **clock(id))


@pages.get("/<id>/clock")
def clock(id: str) -> dict[str, float | bool | None]:
    """The page only counts down. It asks again now and then, since a laptop may have slept."""
    heading = desk().history.sitting(id).heading
    left = None if heading.deadline is None else heading.deadline - desk().clock()
    return {"left": left, "over": desk().is_over(heading)}


@pages.post("/<id>/hand-in")
def hand_in(id: str) -> Response:
    exams.hand_in(desk(), id)
    return redirect(url_for(".exam", id=id), 303)


@pages.get("/<id>/<any(questions, solutions):what>.pdf")
def pdf(id: str, what: str) -> Response:
    content = BytesIO(exams.as_pdf(desk(), id, solved=what == "solutions"))
    return send_file(content, "application/pdf", download_name=f"mock-exam-{what}.pdf")
