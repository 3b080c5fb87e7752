"""What a student earns by handing in a classmate's right answers, or a public solution."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import ceil
from statistics import fmean

from etude.assignment.definition import Assignment
from etude.audit.report import Report
from etude.audit.simulated_student import SimulatedStudent
from etude.render.handout import handout_files, solved_answers

MOST_IMPORTED = 10  # their tests were not written to be quick
MOST_CLASSMATES = 100  # with whom one student's options are compared


def run(report: Report, students: Sequence[SimulatedStudent]) -> None:
    """Students hand in a classmate's answers, as they are written."""
    if students[0].variant.homework:
        students = students[: max(report.seeds, MOST_IMPORTED)]
    credits: dict[str, list[tuple[float, float]]] = defaultdict(list)
    shares = []
    for student, classmate, weight in _pairs(students):
        variant, earned = student.variant, _copy(student, classmate)
        for name, credit in earned.items():
            credits[name].append((credit, weight))
        points = sum(variant.points(name) * credit for name, credit in earned.items())
        shares.append((points / (variant.total or 1), weight))
    report.points = fmean(each.variant.total for each in students)
    report.copied = fmean(*zip(*shares, strict=True))
    report.copied_by_part = {name: fmean(*zip(*own, strict=True)) for name, own in credits.items()}


def _pairs(
    students: Sequence[SimulatedStudent],
) -> Iterator[tuple[SimulatedStudent, SimulatedStudent, float]]:
    """Yield about one pair for each student, with how many of all the pairs it stands for.

    Copying pays mostly where options agree. That is rare, so a few pairs would misjudge how often.
    """
    count, models = len(students), students[0].variant.problem.models
    options = [models.names(each.variant.params) if models else {} for each in students]
    steps, alike = range(1, min(count, MOST_CLASSMATES + 1)), defaultdict(list)
    for step, at in product(steps, range(count)):
        other = (at + step) % count
        same = tuple(options[other][choice] == name for choice, name in options[at].items())
        alike[same].append((students[at], students[other]))
    for pairs in alike.values():
        tried = pairs[: ceil(len(pairs) / len(steps))]
        yield from ((*pair, len(pairs) / len(tried)) for pair in tried)


def _copy(student: SimulatedStudent, classmate: SimulatedStudent) -> dict[str, float]:
    """Return the credit for each part."""
    own, other = student.variant, classmate.variant
    if not own.params and not own.problem.models and not any(p.form for p in own.parts.values()):
        return dict.fromkeys(own.parts, 1.0)  # everybody is asked the same
    answers = solved_answers(classmate.assigned)
    if own.homework:
        renamed = replace(student.assigned, variants=(other,))
        files = handout_files(student.bank, renamed, "py", answers, figures=False)
        results = student.hand_in(files)
    else:
        results = student.answer(answers)
    credits = {name: result.mark.credit or 0.0 for name, result in results.items()}
    # A person would accept a classmate's prose where the model answer is the same.
    for name, part in own.parts.items():
        if part.collected == "prose":
            credits[name] = float(name in other.parts and other.parts[name].key == part.key)
    return credits


def share_of(assignment: Assignment, reports: Mapping[str, Report]) -> float:
    """Return the share of an assignment's points that copying earns, on average."""
    earned = total = 0.0
    for slot in assignment.slots:
        chance = slot.pick / len(slot.pool)  # that one student is given a problem of this pool
        for name in slot.pool:
            points = chance * (assignment.points_of(name) or reports[name].points)
            total += points
            earned += points * chance * (reports[name].copied or 0)
    return earned / (total or 1)
