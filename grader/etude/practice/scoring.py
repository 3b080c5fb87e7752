"""What a problem's responses mean for the schedule, once help is counted."""

from collections.abc import Iterator, Mapping

from fsrs import Rating

from etude.practice.records import Mistake, ProblemOutcome, Response
from etude.render.question_html import Field, Question

AFTER_HELP = 0.75  # what is left of a part after each hint or wrong try
FORGOTTEN, KNOWN = 0.5, 0.9


def unaided_credit(field: Field, response: Response) -> float | None:
    """Return the share of a part that the student did alone, or None if it shows nothing."""
    if response.gave_up:
        return 0.0
    if not response.tries:
        return 0.0 if response.hints and not response.awaits_own_mark else None
    # A second pick among a few options proves little.
    tries = response.tries[:1] if field.guessable else response.tries
    helps = len(response.hints) + response.glimpsed
    return max(credit * AFTER_HELP ** (helps + wrong) for wrong, credit in enumerate(tries))


def outcome_of(
    session: str, question: Question, responses: Mapping[str, Response], time: float
) -> ProblemOutcome | None:
    tried = [
        (field.points, credit)
        for field in question.fields
        if (credit := unaided_credit(field, responses[field.id])) is not None
    ]
    if not tried:
        return None
    earned = sum(points * credit for points, credit in tried)
    own = [responses[field.id] for field in question.fields]
    helped = any(each.hints or each.gave_up or each.glimpsed for each in own)
    # Parts that are left untried are no sign of forgetting, and none of knowing.
    score = earned / question.points
    if earned / sum(points for points, _ in tried) < FORGOTTEN:
        rating = Rating.Again
    else:
        rating = Rating.Good if score >= KNOWN and not helped else Rating.Hard
    skills = list(question.skills)
    return ProblemOutcome(
        session, question.problem, question.topic, skills, time, score, int(rating)
    )


def mistakes_in(
    session: str, question: Question, responses: Mapping[str, Response], time: float
) -> Iterator[Mistake]:
    for field in question.fields:
        response = responses.get(field.id, Response())
        mark = response.mark
        if mark and mark.mistake and response.mistake_feedback:
            yield Mistake(session, question.problem, mark.mistake, response.mistake_feedback, time)
        elif mark and mark.slip and mark.slip != "follow-through":
            yield Mistake(session, question.problem, mark.slip, "", time)
