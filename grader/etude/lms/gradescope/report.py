"""A result as Gradescope's results.json. What a student may read comes from `tell` alone."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.grading.results import PartResult, Result
from etude.render.feedback import PartFeedback, feedback_for
from etude.render.texts import Texts, without_images

Json = dict[str, Any]
_AWAITS = "Awaits a person"
_NO_MARK = f"{_AWAITS}: this 0 is not a mark."
_NOT_FINAL = "NOT FINAL: staff must review this"
# Without a total, Gradescope needs a score on every test, even on one that only holds a message.
_NO_POINTS = {"score": 0, "max_score": 0}
_VERDICTS = {
    "correct": "Correct.",
    "partial": "Partly right.",
    "incorrect": "Incorrect.",
    "error": "Error.",
    "unreadable": "Could not be read.",
}


def as_json(report: Json) -> bytes:
    return json.dumps(report, indent=1, allow_nan=False).encode() + b"\n"


def not_graded(cause: str) -> Json:
    """Gradescope insists on a score, so say in every place that this one is no mark."""
    words = f"NOT GRADED: this 0 is not a mark. {cause} Please tell your course's staff."
    return _report([_notice("NOT GRADED: staff must review this", words)], words, "not-graded", 0)


def graded(
    bank: ProblemBank, assigned: StudentAssignment, result: Result, doubts: Sequence[str]
) -> Json:
    """`doubts` are reasons for a person to look at the submission as a whole."""
    tests = list(_tests(bank, assigned, result))
    withheld = {test["name"] for test in tests if test["visibility"] != "visible"}
    waiting = [part for part in result.parts if part.points is None]
    # That a withheld part awaits a person would tell the student that it is not simply right.
    shown = [part for part in waiting if _name(part) not in withheld]
    notice = _not_final(doubts, shown, assigned.total)
    if shown != waiting:
        for_staff = _notice(_NOT_FINAL, _not_final(doubts, waiting, assigned.total))
        tests.insert(0, for_staff | {"visibility": "after_published"})
    if notice:
        tests.insert(0, _notice(_NOT_FINAL, notice))
    notes = ["Some lines of your file did not run. The others did."] * bool(result.notes)
    output = "\n\n".join(filter(None, [notice, *notes, *result.notes]))
    # A total would give a concealed mark away. Without one, Gradescope adds up the tests.
    total = None if withheld else result.points or 0
    return _report(tests, output, "review" if doubts or waiting else "graded", total)


def _not_final(doubts: Sequence[str], waiting: Sequence[PartResult], total: float) -> str:
    words = list(doubts)
    if waiting:
        names = ", ".join(part.variable for part in waiting)
        worth = round(sum(part.max_points for part in waiting), 2)
        words.append(f"Not marked yet, and worth {worth:g} of {total:g} points: {names}.")
    return " ".join([f"{_NOT_FINAL} submission.", *words]) if words else ""


def _name(part: PartResult) -> str:
    return f"{part.variable}: {_AWAITS.lower()}" if part.points is None else part.variable


def _report(tests: list[Json], output: str, status: str, score: float | None) -> Json:
    return ({} if score is None else {"score": score}) | {
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"etude_format": 1, "status": status},
        "tests": tests,
    }


def _notice(name: str, words: str) -> Json:
    return {"name": name, "status": "failed", "output": words, "visibility": "visible"} | _NO_POINTS


def _tests(bank: ProblemBank, assigned: StudentAssignment, result: Result) -> Iterator[Json]:
    level, results = assigned.assignment.feedback, iter(result.parts)
    for number, variant in enumerate(assigned.variants, 1):
        texts = Texts(bank, variant)
        for place, (name, part) in enumerate(variant.parts.items(), 1):
            own = next(results)
            told = feedback_for(part, own.mark, own.points, own.lesson, level)
            solution = without_images(texts.solution(name)) if level == "solutions" else ""
            test: Json = {
                "name": _name(own),
                "number": f"{number}.{place}",
                "output": "\n\n".join(_paragraphs(own, told, solution)),
                "visibility": "visible",
            }
            score = {"score": own.points or 0, "max_score": round(own.max_points, 6)}
            if told.verdict == "recorded":
                yield test | _NO_POINTS | {"name": f"{own.variable}: recorded"}
                verdict = _NO_MARK if own.points is None else _VERDICTS[own.mark.verdict]
                yield test | score | {"output": verdict, "visibility": "after_published"}
            else:
                yield test | score


def _paragraphs(result: PartResult, told: PartFeedback, solution: str) -> Iterator[str]:
    awaits = _NO_MARK if result.points is None and told.verdict != "recorded" else ""
    lesson = without_images(told.lesson)
    yield " ".join(filter(None, [awaits, _VERDICTS.get(told.verdict), lesson, told.message]))
    labelled = [("You wrote", result.mark.typed)]
    for failed_case in told.failed_cases:
        labelled += [
            ("Example" if failed_case.public else "Input", failed_case.call),
            ("Expected", failed_case.expected),
            ("Returned", failed_case.returned),
            ("Cause", "" if failed_case.cause in failed_case.traceback else failed_case.cause),
            ("Traceback", failed_case.traceback),
            ("Printed", failed_case.output),
        ]
    labelled.append(("Worked solution", solution))
    yield from (f"{label}:\n{text}" for label, text in labelled if text)
