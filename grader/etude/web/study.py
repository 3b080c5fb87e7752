"""The pages that say what to study: home, a topic, and progress."""

from collections import Counter
from datetime import date

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from etude.errors import EtudeError
from etude.practice import exams, progress
from etude.practice.records import PracticeSession
from etude.web.context import current_student

pages = Blueprint("study", __name__)
YEARS_AHEAD = 5


@pages.get("/")
def home() -> str:
    student = current_student()
    exams.mark_finished(student)
    outcomes, schedule = student.history.outcomes(), student.schedule()
    # A new student's first page needs no problem to be imported.
    entries = list(student.catalogue.entries.values()) if outcomes or schedule.exam_date else []
    trends = (
        progress.trend(topic, student.catalogue.on(topic), outcomes, [schedule.now])
        for topic in {outcome.topic for outcome in outcomes} & student.catalogue.topics.keys()
    )
    return render_template(
        "home.html",
        topics=student.catalogue.topics,
        strengths={trend.topic: trend.strengths[0] for trend in trends},
        schedule=schedule,
        today=date.fromtimestamp(schedule.now),
        due=schedule.due(skill for entry in entries for skill in entry.skills),
        unfinished=_unfinished(),
    )


def _unfinished() -> list[PracticeSession]:
    history = current_student().history
    recent = history.latest("exercise", 10)
    begun = [
        session
        for session in recent
        if not all(response.closed for response in session.responses.values())
        and (
            session is recent[0] or any(session.drafts[f.id] != f.starter for f in session.fields())
        )
    ]
    return history.unmarked_exams() + begun[:3]


@pages.post("/exam-date")
def set_exam_date() -> Response:
    text = "" if "clear" in request.form else request.form.get("date", "")
    today = date.fromtimestamp(current_student().clock())
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError as error:
        raise EtudeError(f"Write the date as year, month and day, as in {today}.") from error
    if day and not (today <= day and day.year <= today.year + YEARS_AHEAD):
        raise EtudeError(f"Give a date from today up to {YEARS_AHEAD} years ahead.")
    current_student().history.set_exam_date(day)
    return redirect(url_for(".home"), 303)


@pages.get("/topics/<topic>")
def topic(topic: str) -> str:
    student = current_student()
    if topic not in student.catalogue.topics:
        abort(404)
    outcomes = student.history.outcomes()
    return render_template(
        "topic.html",
        topic=topic,
        entries=sorted(student.catalogue.on(topic), key=lambda entry: entry.title.casefold()),
        latest={outcome.problem: outcome for outcome in outcomes},
        times=Counter(outcome.problem for outcome in outcomes),
    )


@pages.get("/progress")
def show_progress() -> str:
    student = current_student()
    exams.mark_finished(student)
    outcomes, catalogue = student.history.outcomes(), student.catalogue
    times = progress.timeline(outcomes, student.clock())
    mistakes = progress.recurring_mistakes(student.history.mistakes(), outcomes)
    return render_template(
        "progress.html",
        worked=len(outcomes),
        times=times,
        trends=[progress.trend(t, catalogue.on(t), outcomes, times) for t in catalogue.topics],
        recurring_mistakes=[each for each in mistakes if each.latest.problem in catalogue.entries],
        entries=catalogue.entries,
    )
