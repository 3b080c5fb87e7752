"""Printing what the commands return: grades, changes, review cases and audits."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from etude.cli.terminal import say, table, warn
from etude.errors import counted

if TYPE_CHECKING:
    from etude.audit import Report
    from etude.course.api import CourseAssignment
    from etude.course.importing import Imported
    from etude.course.records import GradeReport, MarkChange, Update
    from etude.course.review import Case
    from etude.scoring.scores import StudentScore

MOST_STUDENTS_LISTED = 40
MOST_FAULTS = 3  # shown for each check of each problem
HOW_TO_DECIDE = """\
  etude decide {0} ID PART --points N, or --tick N, --read-as TEXT or --undo
  etude decide {0} ID --corrected FILE, after `etude review {0} ID --out DIR`
  etude decide {0} ID --accept, to keep the marks, or --version N, to mark it as that version
  etude decide {0} --case CASE --points N, or --percent N, --read-as TEXT or --accept
  etude override {0} ID --submitted-at TIME
  etude grade {0}, once a cause is fixed"""


def points_text(points: float | None) -> str:
    return "–" if points is None else f"{round(points, 2):g}"


def print_grades(report: GradeReport) -> None:
    import statistics  # these would slow `etude --help` down

    from etude.course.report import part_statistics

    scores = report.table.scores
    say("")
    if len(scores) <= MOST_STUDENTS_LISTED:
        rows: list[tuple[str, ...]] = [
            (
                student.id,
                student.name,
                score.status,
                points_text(score.points),
                " ".join(score.notes),
            )
            for student, score in report.table.rows
        ]
        table(["id", "name", "status", f"of {report.max_points:g}", ""], rows)
    if parts := part_statistics(scores):
        rows = [(p.variable, f"{p.mean:.0%}", f"{p.right}/{p.students}", p.mistake) for p in parts]
        table(["part", "mean", "right", "commonest mistake"], rows)
    statuses = Counter[str](score.status for score in scores)
    line = "{graded} graded, {review} in review, {missing} missing".format_map(statuses)
    line += f", {statuses['excused']} excused." if statuses["excused"] else "."
    if totals := [score.final for score in scores if score.final is not None]:
        line += f" Mean {statistics.fmean(totals):.1f}, median {statistics.median(totals):.1f}"
        line += f" of {report.max_points:g}."
    say(line)
    if statuses["review"]:
        say(f"`etude review {report.assignment}` lists what awaits a person.")
    _print_changes(report.changes)
    warn(*report.warnings)
    say(f"Grades:   {report.folder / 'grades.csv'}")
    say(f"Feedback: {report.folder / 'feedback'} (level: {report.feedback_level})")


def print_update(update: Update) -> None:
    _print_changes(update.changes)
    for score in update.scores:
        words = [f"{score.student}: {_standing(score, update.max_points)}."]
        words += score.notes if score.status != "excused" else ()
        if before := update.before.get(score.student):
            words.append(f"Before: {_standing(before, update.max_points)}.")
            words += [f"The attempt of {score.attempt.student} counts."] if score.attempt else []
        say(" ".join(words))


def _standing(score: StudentScore, max_points: float) -> str:
    if score.points is None:
        return score.status
    return f"{score.status}, {counted(score.points, 'point')} of {max_points:g}"


def _print_changes(changes: Sequence[MarkChange]) -> None:
    if changes:
        say(f"\nMarks changed for {counted(len({each.id for each in changes}), 'student')}:\n")
        rows = [
            (
                each.id,
                each.variable,
                points_text(each.before),
                points_text(each.after),
                textwrap.shorten(each.why, 200, placeholder=" ..."),
            )
            for each in changes
        ]
        table(["id", "part", "was", "now", "why"], rows)


def print_cases(homework: CourseAssignment, cases: Sequence[Case]) -> None:
    for case in cases:
        _print_case(case)
    policy = homework.policy()
    waiting = {id for case in cases for first in case.by_student for id in policy.team(first)}
    say(f"{counted(len(waiting), 'student')} await{'s' * (len(waiting) == 1)} a person.")
    if cases:
        say(f"Their pages are in {homework.course.path / 'grades' / homework.name / 'feedback'}.")
        say(HOW_TO_DECIDE.format(homework.name))


def print_next_case(homework: CourseAssignment) -> None:
    if case := homework.next_case():
        _print_case(case)
        say(HOW_TO_DECIDE.format(homework.name))
    else:
        say(f"No case is free. `etude review {homework.name}` lists any that others have open.")


def _print_case(case: Case) -> None:
    lines = [*_case_lines(case), *([f"open with {case.open_with}"] if case.open_with else [])]
    say(f"Case {case.id}, " + "\n  ".join(line.replace("\n", "\n    ") for line in lines), "")


def _case_lines(case: Case) -> Iterator[str]:
    students, first = case.by_student, case.items[0].result
    if case.kind == "cause":
        yield f"not marked: {case.cause}"
        for student, items in students.items():
            yield f"{student}: {', '.join(item.variable for item in items)}"
            yield from (f"  {each}" for each in case.details(student))
        return
    subject = f"{first.variable} (of {first.max_points:g})" if first else "flagged"
    yield f"{subject}: {case.cause}"
    yield f"students: {', '.join(students)}"
    if first:
        yield from (f"wrote: {each}" for each in [first.mark.typed, *case.spellings[1:]] if each)
    for number, (text, points) in enumerate(case.rubric, 1):
        yield f"rubric, {points:g}: {text} (--tick {number})"
    if case.model_answer:
        yield f"model answer: {case.model_answer}"


def print_audit(reports: Sequence[Report], copied: dict[str, float]) -> None:
    rows = [
        (
            report.problem,
            "wrong" if report.faults else "skipped" if report.skipped else "ok",
            "" if report.skipped else f"{report.variants}/{report.seeds}",
            f"{report.mutants - len(report.survivors)}/{report.mutants}" if report.mutants else "",
            "" if report.copied is None else f"{report.copied:.0%}",
        )
        for report in reports
    ]
    table(["problem", "state", "distinct variants", "mutants caught", "copying earns"], rows)
    for name, share in copied.items():
        say(f"{name}: a classmate's answers, or a public solution, earn {share:.0%} on average.")
    for report in reports:
        for survivor in report.survivors:
            say(f"{report.problem}: a mutant survives in {survivor}")
        for note in report.notes:
            say(f"{report.problem}: note: {note}")
    for report in reports:
        for check in dict.fromkeys(fault.check for fault in report.faults):
            faults = [fault for fault in report.faults if fault.check == check]
            for fault in faults[:MOST_FAULTS]:
                say(f"FAULT {report.problem}, seed {fault.seed} ({check}): {fault.cause}")
            if more := len(faults[MOST_FAULTS:]):
                say(f"FAULT {report.problem}: {more} more ({check}) in --json.")
    found = sum(len(report.faults) for report in reports)
    say(f"{counted(found, 'fault')} in {counted(len(reports), 'problem')}.")


def print_import(imported: Imported) -> None:
    def outcome(share: float | None) -> str:
        return "" if share is None else {0.0: "fails", 1.0: "passes"}.get(share, f"{share:.0%}")

    def some(paths: list[str]) -> str:
        return ", ".join(paths[:30]) + f" and {len(paths) - 30} more" * (len(paths) > 30)

    rows = [
        (
            each.variable,
            f"{each.points:.4g}",
            each.kind,
            outcome(each.reference),
            outcome(each.starter),
        )
        for each in imported.parts
    ]
    table(["part", "points", "kind", "reference", "starter"], rows)
    say(
        f"Imported `{imported.name}`: {imported.points:g} points.",
        f"Students edit:     {some(imported.edited)}",
        *[f"They also get:     {some(imported.supplied)}"] * bool(imported.supplied),
        f"They may import:   {', '.join(imported.packages)}, matplotlib and the standard library",
        *(f"Wrote {path}" for path in imported.written),
        "The tests run inside the sandbox, beside the student's code. etude guards them against",
        "known cheats, but no guard within one process is a proof.",
        f"Read the handout before you give it out: etude build {imported.name}",
    )
    warn(*imported.warnings)
