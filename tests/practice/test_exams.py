"""Mock exams: the clock, the silence until the end, and the review."""

from io import BytesIO

import pytest
from pypdf import PdfReader

from etude.errors import EtudeError
from etude.practice import exams, exercises
from etude.practice.records import Closed
from etude.practice.student import mark_own
from practice.studying import Work


@pytest.fixture
def quiz(desk):
    return Work(desk, exams.start_assignment(desk, "quiz", 30))


def test_nothing_is_told_before_the_end(desk, quiz):
    quiz.write("code", quiz.key("code"))
    for ask in (exercises.check, exercises.hint, exercises.reveal, exercises.run):
        with pytest.raises(Closed):
            ask(desk, quiz.id, quiz.field("code"))
    with pytest.raises(Closed):
        exams.as_pdf(desk, quiz.id, solved=True)
    assert desk.history.outcomes() == []


def test_the_review_gives_follow_through_credit_and_waits_for_prose(desk, quiz):
    counts = quiz.variant.params["counts"]
    quiz.write("estimator", "sum(x_i)/(n + 1)")
    quiz.write("estimate", f"{counts.sum()}/{len(counts) + 1}")
    quiz.write("code", quiz.key("code"))
    squares = Work(desk, quiz.id, 1)
    squares.write("convex", squares.key("convex"))
    squares.write("why", "No bad valleys.")
    assert exams.score(exams.hand_in(desk, quiz.id)) == exams.Score(0.5 + 3 + 6, 24, 4)
    assert quiz.response("estimate").mark.slip == "follow-through"
    assert exams.score(mark_own(desk, quiz.id, squares.field("why"), [0])) == exams.Score(
        13.5, 24, 0
    )
    assert {outcome.problem for outcome in desk.history.outcomes()} == {"poisson-mle", "squares"}
    with pytest.raises(Closed):
        quiz.write("estimator", "sum(x_i)/n")


def test_the_server_ends_the_exam_with_what_was_saved_in_time(desk, quiz, clock):
    clock.now += 29 * 60
    quiz.write("estimator", "sum(x_i)/n")
    clock.now += 2 * 60
    with pytest.raises(Closed):
        quiz.write("estimate", quiz.key("estimate"))
    exams.settle(desk)
    sitting = desk.history.sitting(quiz.id)
    assert sitting.heading.finished == sitting.heading.deadline
    assert exams.score(sitting).points == 2
    # The problem that was left blank says nothing of the student.
    assert [outcome.problem for outcome in desk.history.outcomes()] == ["poisson-mle"]


def test_an_exam_that_was_handed_in_before_a_crash_is_marked_later(desk, quiz, clock):
    quiz.write("estimator", "sum(x_i)/n")
    desk.history.finish(desk.history.sitting(quiz.id), clock.now)
    assert exams.score(exams.exam(desk, quiz.id)).points == 2


def test_an_exam_on_topics_mixes_kinds_of_question(desk):
    topics = ["classification", "optimisation", "estimation"]
    sitting = exams.exam(desk, exams.start_topics(desk, topics, 6, None))
    questions = [item.question for item in sitting.items]
    assert len({question.problem for question in questions}) == 6
    assert {question.topic for question in questions} <= set(topics)
    assert {"choice", "derivation", "proof"} <= {field.kind for field in sitting.fields()}
    assert any("<img" in question.statement for question in questions)


@pytest.mark.parametrize(
    ("topics", "size", "minutes"),
    [
        ([], 3, 10),
        (["nothing"], 3, 10),
        (["mine"], 0, 10),
        (["mine"], 21, 10),
        (["mine"], 3, 0),
        (["mine"], 3, 601),
    ],
)
def test_a_senseless_exam_is_refused(desk, topics, size, minutes):
    with pytest.raises(EtudeError):
        exams.start_topics(desk, topics, size, minutes)
    assert desk.history.headings(is_exam=True) == []


def test_an_exam_prints_and_so_do_its_solutions_afterwards(desk, quiz):
    def text(solved):
        pages = PdfReader(BytesIO(exams.as_pdf(desk, quiz.id, solved))).pages
        return " ".join(page.extract_text() for page in pages)

    assert "A squared loss" in text(False) and "Every local minimum" not in text(False)
    exams.hand_in(desk, quiz.id)
    assert "Every local minimum" in text(True)
