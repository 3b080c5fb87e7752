"""A class's results in the terminal."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from etude.assignment.definition import Level
from etude.assignment.differences import differences
from etude.cli.terminal import points_text, progress_bar, say, table, warn
from etude.course import json_report
from etude.course.class_state import ClassState, RunOptions, grade_stored, open_class
from etude.course.feedback_files import write_pages
from etude.course.uploads import Received
from etude.files import write_whole
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable, read_grade_table
from etude.grading.results import PartResult
from etude.lms.exports import plain_csv

MOST_LISTED = 40


def grade_and_report(
    group: ClassState, received: Received | None, run_options: RunOptions
) -> Callable[[], dict[str, Any]]:
    """Grade what was received, or else all that is stored, and print the outcome."""
    with progress_bar() as progress:
        run = grade_stored(group, received.students if received else None, run_options, progress)
    table = _save_grades(group.course, group.name)
    _print_class(table)
    changes = list(json_report.changes(group, table, run.changed))
    _print_changes(changes)
    warn_of_differences(group)
    unmatched = received.unmatched if received else {}
    for name, reason in unmatched.items():
        warn(f"Unmatched: {name}: {reason}.")
    for id in received.superseded if received else ():
        warn(f"{id}: this file is withdrawn, or a later attempt counts. --as-new undoes that.")
    if received and received.untimed:
        warn(
            f"{received.untimed} files carry no time, and so count as on time. See --submitted-at."
        )
    say(f"Grades:   {group.folder / 'grades.csv'}")
    say(f"Feedback: {group.folder / 'feedback'} (level: {group.context.assignment.feedback})")
    return lambda: json_report.as_json(group, table, run.texts, unmatched, changes)


def warn_of_differences(group: ClassState) -> None:
    for line in differences(group.context, group.variants_by_owner.values()):
        warn(line)


def refresh(
    course: CourseFolder,
    name: str,
    students: Sequence[str] | None,
    feedback: Level | None = None,
    regrade: bool = False,
    confined: bool = True,
) -> None:
    """Bring grades.csv and the pages of these students, or of all, up to date after a ruling."""
    if course.gradebook(name).attempts():
        group = open_class(course, name, feedback)
        if regrade:
            changed = grade_stored(group, students, RunOptions(confined)).changed
            table = read_grade_table(course, name)
            _print_changes(list(json_report.changes(group, table, changed)))
        else:
            write_pages(group, students)
    elif not course.policy(name).out_of and not course.store.variants(name):
        return
    table = _save_grades(course, name)
    for own in map(table.of, students or ()):
        total = f"{points_text(own.points)} points of {table.max_points:g}"
        say(" ".join([f"{own.student}: {own.status}, {total}.", *own.notes]))


def _save_grades(course: CourseFolder, name: str) -> GradeTable:
    table = read_grade_table(course, name)
    write_whole(course.grades_folder(name) / "grades.csv", plain_csv(table))
    return table


def _print_class(grade_table: GradeTable) -> None:
    say()
    if len(grade_table.rows) <= MOST_LISTED:
        rows = [
            (each.id, each.name, own.status, points_text(own.points), " ".join(own.notes))
            for each, own in grade_table.rows
        ]
        table(["id", "name", "status", f"of {grade_table.max_points:g}", ""], rows)
    by_variable = defaultdict(list)
    for part in (part for own in grade_table.scores for part in own.parts):
        if part.mark.credit is not None:
            by_variable[part.variable].append(part)
    if by_variable:
        table(["part", "mean", "right", "commonest mistake"], map(_part_row, by_variable.values()))
    statuses = Counter[str](own.status for own in grade_table.scores)
    line = "{graded} graded, {review} in review, {missing} missing".format_map(statuses)
    line += f", {statuses['excused']} excused." if statuses["excused"] else "."
    if totals := [own.final for own in grade_table.scores if own.final is not None]:
        line += f" Mean {statistics.fmean(totals):.1f}, median {statistics.median(totals):.1f}"
        line += f" of {grade_table.max_points:g}."
    say(line)
    if statuses["review"]:
        say(f"`etude review {grade_table.assignment}` lists what awaits a person.")


def _part_row(parts: Sequence[PartResult]) -> tuple[str, str, str, str]:
    mean = statistics.fmean(part.mark.credit or 0 for part in parts)
    right = sum(part.mark.verdict == "correct" for part in parts)
    mistakes = Counter(part.mark.mistake for part in parts if part.mark.mistake)
    commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
    return parts[0].variable, f"{mean:.0%}", f"{right}/{len(parts)}", commonest


def _print_changes(changes: Sequence[dict[str, Any]]) -> None:
    if changes:
        say(f"\nMarks changed for {len({change['id'] for change in changes})} students:\n")
        rows = [
            (
                each["id"],
                each["variable"],
                points_text(each["before"]),
                points_text(each["after"]),
                each["why"][:200],
            )
            for each in changes
        ]
        table(["id", "part", "was", "now", "why"], rows)
