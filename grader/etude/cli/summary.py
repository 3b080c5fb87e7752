"""A class's results in the terminal."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from etude.cli.terminal import progress_bar, say, table, warn
from etude.course.results import PartResult, Result
from etude.grading import reports
from etude.grading.classes import Class, grade_stored, receive
from etude.problem import Manual

MOST_LISTED = 40


def grade_and_report(
    group: Class,
    path: Path | None,
    *,
    as_new: bool = False,
    confined: bool = True,
    jobs: int | None = None,
) -> dict[str, Any]:
    received = receive(group, path, as_new) if path else None
    with progress_bar() as progress:
        students = received.students if received else None
        grade_stored(group, students, confined=confined, jobs=jobs, progress=progress)
    results = group.results()
    grades = reports.write_csv(group, results)
    _print_class(group, results)
    for name in received.unmatched if received else ():
        warn(f"Unmatched: {name} is in no folder that is named after a student's id.")
    for id in received.superseded if received else ():
        warn(
            f"{id}: this file is an earlier attempt, so the later one counts. --as-new undoes that."
        )
    say(f"Grades:   {grades}")
    say(f"Feedback: {group.folder / 'feedback'} (level: {group.setting.assignment.feedback})")
    return reports.as_json(group, results, received.unmatched if received else [])


def _print_class(group: Class, results: Sequence[Result]) -> None:
    say()
    if len(results) <= MOST_LISTED:
        rows = [
            (each.student, group.students[each.student].name, each.status, _points(each.points))
            for each in results
        ]
        table(["id", "name", "status", f"of {group.max_points:g}"], rows)
    by_variable: dict[str, list[PartResult]] = defaultdict(list)
    for result in results:
        for part in result.parts:
            by_variable[part.variable] += [] if part.points is None else [part]
    marked = [_part_row(variable, parts) for variable, parts in by_variable.items() if parts]
    table(["part", "mean", "right", "commonest mistake"], marked)
    statuses = Counter(result.status for result in results)
    line = "{graded} graded, {review} in review, {missing} missing.".format_map(statuses)
    if totals := [each.points or 0 for each in results if each.status == "graded"]:
        line += f" Mean {statistics.mean(totals):.1f}, median {statistics.median(totals):.1f}"
        line += f" of {group.max_points:g}."
    say(line)
    if statuses["review"]:
        say(f"`etude review {group.setting.assignment.id}` lists what awaits a person.")


def _points(points: float | None) -> str:
    return "–" if points is None else f"{round(points, 2):g}"


def _part_row(variable: str, parts: Sequence[PartResult]) -> tuple[str, str, str, str]:
    mean = statistics.mean(part.mark.credit or 0 for part in parts)
    right = sum(part.mark.verdict == "correct" for part in parts)
    mistakes = Counter(part.mark.mistake for part in parts if part.mark.mistake)
    commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
    return variable, f"{mean:.0%}", f"{right}/{len(parts)}", commonest


def print_queue(group: Class) -> None:
    waiting = [result for result in group.results() if result.status == "review"]
    for result in waiting:
        say(f"{result.student}  {group.folder / 'feedback' / result.student}.html")
        for line in _queue_lines(group, result):
            say("  " + line.replace("\n", "\n    "))
        say()
    say(f"{len(waiting)} students await a person.")
    if waiting:
        start = f"  etude decide {group.setting.assignment.id} ID"
        say(f"{start} PART --points N\n{start} PART --read-as TEXT\n{start} --accept")


def _queue_lines(group: Class, result: Result) -> Iterator[str]:
    if result.flag:
        yield f"flagged: {result.flag.cause}"
    open_parts = [part for part in result.parts if part.points is None]
    causes = {part.explanation for part in open_parts}
    nothing_read = not any(part.mark.typed for part in open_parts)
    if nothing_read and len(causes) == 1 and len(open_parts) == len(result.parts) > 1:
        yield f"every part: {causes.pop()}"
        return
    if not open_parts:
        return
    paper = group.setting.paper(group.students[result.student], group.hands[result.student])
    parts = {posed.variant.variable(name): part for posed, name, part in paper.parts()}
    for each in open_parts:
        lines = [f"{each.variable} ({each.max_points:g} points): {each.explanation}"]
        lines += [f"wrote: {each.mark.typed}"] if each.mark.typed else []
        if isinstance(part := parts.get(each.variable), Manual):
            scale = each.max_points / part.points
            lines += [f"rubric, {worth * scale:g}: {text}" for text, worth in part.rubric.items()]
            lines.append(f"model answer: {part.key}")
        yield "\n".join(lines)
