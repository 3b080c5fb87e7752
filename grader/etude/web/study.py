"""The pages that say what to study: home, a topic, and progress."""

from collections import Counter
from datetime import date

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from etude.errors import EtudeError
from etude.practice import exams, progress
from etude.practice.records import Heading
from etude.web.context import desk

pages = Blueprint("studying", __name__)
YEARS_AHEAD = 5


@pages.get("/")
def home() -> str:
    own = desk()
    exams.settle(own)
    outcomes, schedule = own.history.outcomes(), own.schedule()
    # A new student's first page needs no problem to be imported.
    entries = list(own.catalogue.entries.values()) if outcomes or schedule.exam_date else []
    strengths = {
        topic: progress.trend(topic, own.catalogue.on(topic), outcomes, [schedule.now]).strengths[0]
        for topic in {outcome.topic for outcome in outcomes} & own.catalogue.topics.keys()
    }
    return render_template(
        "home.html",
        topics=own.catalogue.topics,
        strengths=strengths,
        schedule=schedule,
        today=date.fromtimestamp(schedule.now),
        due=schedule.due(skill for entry in entries for skill in entry.skills),
        unfinished=_unfinished(),
    )


def _unfinished() -> list[Heading]:
    history = desk().history
    recent = [history.sitting(each.id) for each in history.headings(is_exam=False, most=10)]
    begun = [
        sitting.heading
        for sitting in recent
        if not all(response.closed for response in sitting.responses.values())
        and (
            sitting is recent[0] or any(sitting.drafts[f.id] != f.starter for f in sitting.fields())
        )
    ]
    return [each for each in history.headings(is_exam=True) if not each.marked] + begun[:3]


@pages.post("/exam-date")
def set_exam_date() -> Response:
    text = "" if "clear" in request.form else request.form.get("date", "")
    today = date.fromtimestamp(desk().clock())
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError as error:
        raise EtudeError(f"Write the date as year, month and day, as in {today}.") from error
    if day and not (today <= day and day.year <= today.year + YEARS_AHEAD):
        raise EtudeError(f"Give a date from today up to {YEARS_AHEAD} years ahead.")
    desk().history.set_exam_date(day)
    return redirect(url_for(".home"), 303)


@pages.get("/topics/<topic>")
def topic(topic: str) -> str:
    own = desk()
    if topic not in own.catalogue.topics:
        abort(404)
    outcomes = own.history.outcomes()
    return render_template(
        "topic.html",
        topic=topic,
        entries=sorted(own.catalogue.on(topic), key=lambda entry: entry.title.casefold()),
        latest={outcome.problem: outcome for outcome in outcomes},
        times=Counter(outcome.problem for outcome in outcomes),
    )


@pages.get("/progress")
def show_progress() -> str:
    own = desk()
    exams.settle(own)
    outcomes, catalogue = own.history.outcomes(), own.catalogue
    times = progress.timeline(outcomes, own.clock())
    recurring_mistakes = progress.recurring_mistakes(own.history.mistakes(), outcomes)
    return render_template(
        "progress.html",
        worked=len(outcomes),
        times=times,
        trends=[progress.trend(t, catalogue.on(t), outcomes, times) for t in catalogue.topics],
        recurring_mistakes=[
            recurring
            for recurring in recurring_mistakes
            if recurring.latest.problem in catalogue.entries
        ],
        entries=catalogue.entries,
    )
