"""What a log of events adds up to."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from etude.problem import ManualGrade
from etude.scoring import events as ev
from etude.scoring.policy import Policy, partnership

NOON = datetime(2027, 7, 1, 12, tzinfo=UTC)
TEAM = partnership(Policy(), ["ann", "bob"])


def policy(*events):
    return Policy().including(events)


def test_further_events_leave_the_earlier_policy_as_it_was():
    before = policy(ev.LatePenalty(10), ev.Excusal("ann"))
    after = before.including([ev.LatePenalty(20), ev.Excusal("ann", undo=True)])
    assert (before.late_penalty, before.is_excused("ann")) == (10, True)
    assert (after.late_penalty, after.is_excused("ann")) == (20, False)


def test_a_new_team_takes_its_members_out_of_their_old_ones():
    old = policy(*partnership(Policy(), ["ann", "bob", "cat"]))
    new = old.including(partnership(old, ["dan", "bob"]))
    assert [new.team(id) for id in ("cat", "bob", "eve")] == [
        ["ann", "cat"],
        ["dan", "bob"],
        ["eve"],
    ]


def test_limits_and_extra_time():
    base = *TEAM, ev.DueDate(NOON), ev.ExtraTime("bob", 15)
    assert (policy(*base).attempt_limit("ann"), policy(*base).due("ann")) == (None, NOON)
    exam = policy(*base, ev.TimeLimit(50))
    assert (exam.attempt_limit("ann"), exam.due("ann")) == (1, NOON + timedelta(minutes=15))
    limited = exam.including([ev.AttemptLimit("bob", 4), ev.AttemptLimit("", 2)])
    assert [limited.attempt_limit(id) for id in ("ann", "cat")] == [4, 2]
    assert limited.including([ev.AttemptLimit("ann", None)]).attempt_limit("bob") == 2


def test_an_extension_never_brings_the_due_date_forward():
    later = NOON + timedelta(days=3)
    assert policy(ev.Extension("ann", NOON), ev.DueDate(later)).due("ann") == later


def test_the_later_decision_holds_whichever_partner_it_names():
    first, second = ev.PartCredit("bob", "v", "a", 0.5), ev.PartCorrection("ann", "v", "a", "x")
    on_other_answer = ev.PartCredit("ann", "v", "b", 1)
    assert policy(*TEAM, second, first).manual_grades("ann") == {("v", "a"): ManualGrade(0.5)}
    assert policy(*TEAM, first, second, on_other_answer).manual_grades("bob") == {
        ("v", "a"): ManualGrade(meant="x"),
        ("v", "b"): ManualGrade(1),
    }
    assert policy(first, second).manual_grades("cat") == {}


def test_accepting_a_file_keeps_its_correction():
    both = ev.FileCorrection("ann", "file", ("x = 1",)), ev.FileAcceptance("ann", "file")
    for events in (both, both[::-1]):
        assert policy(*events).manual_grades("ann")["", "file"].meant == '["x = 1"]'


def test_a_request_for_a_regrade_is_open_until_it_is_answered():
    asked = [ev.Regrade(id, "v", "asked") for id in ("ann", "bob")]
    found = policy(*asked, ev.Regrade("ann", "v", "answered"))
    assert found.open_regrades() == asked[1:]
    assert [found.awaits_regrade(id, "v") for id in ("ann", "bob")] == [False, True]


def test_a_worker_is_sent_nothing_about_other_students():
    events = ev.Void("v"), ev.Excusal("ann"), ev.Excusal("cat")
    assert policy(*events).about(["ann"]).latest_events() == list(events[:2])


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (ev.Extension("ann", NOON), "extension: 2027-07-01 13:00 BST"),
        (ev.DueDate(None), "due: taken back"),
        (ev.Override("ann", ev.TOTAL, 0.0), "override total: 0"),
        (ev.Void("v", undo=True), "void v: taken back"),
        (TEAM[0], "partners: ann, bob"),
        (ev.PartCredit("ann", "v", "a", 0.5), "decided v: 0.5 of its points"),
        (ev.PartCorrection("ann", "v", "a", "x^{2}\n"), r"decided v: read as 'x^{2}\n'"),
    ],
)
def test_an_event_says_itself_in_words(event, words):
    assert event.in_words(ZoneInfo("Europe/London")) == words
