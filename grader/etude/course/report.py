"""The class report: one page on how a class did, and on how the questions did."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import methodcaller
from statistics import fmean
from textwrap import shorten
from typing import Any

import numpy as np

from etude.course.class_state import ClassState, open_class
from etude.course.model_marks import marks_by_model
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable
from etude.grading.results import PartResult
from etude.problem import Mark
from etude.render.feedback_texts import feedback_text, mistake_text, variant_of
from etude.render.pages import page
from etude.render.texts import Plot, without_images
from etude.scoring.scores import StudentScore

MOST_MISTAKES = 15
MOST_SHOWN = 5
# An answer is compared with this many of the largest groups, which bounds the work.
MOST_COMPARED = 30
LONGEST_TITLE = 50
BLUE = "#2d6aa8"
Answered = tuple[StudentScore, PartResult]


def class_report(course: CourseFolder, whole: GradeTable) -> str:
    """Excused students are counted as such, and are in no other figure."""
    table = replace(whole, rows=[row for row in whole.rows if row[1].status != "excused"])
    totals = np.array([own.final for own in table.scores if own.final is not None])
    items = part_statistics(table.scores)
    state = open_class(course, table.assignment) if items else None  # a paper exam has no parts
    asked = questions_asked(state, table) if state else {}
    names = [asked[item.variable].name for item in items]
    return page(
        course.bank,
        "report",
        f"{table.title}: class report",
        grades=whole,
        totals=totals,
        distribution=Plot(_plot_distribution, (totals, table.max_points), (7, 2.8)),
        items=items,
        asked=asked,
        item_plot=Plot(_plot_items, (items, names), (7.4, 0.9 + 0.26 * len(items))),
        mistakes=list(commonest_mistakes(state, table)) if state else [],
        formulas=wrong_formulas(state, table) if state else {},
        models=marks_by_model(state, table.scores) if state else {},
        paper_means=paper_means(table),
    )


@dataclass(frozen=True)
class Question:
    name: str  # the problem's title and the part's number in it
    prompt: str  # HTML, with the numbers of one student who was asked it


def questions_asked(state: ClassState, table: GradeTable) -> dict[str, Question]:
    """Return the question of each part, by its variable."""
    found: dict[str, Question] = {}
    for score in table.scores:
        new = [part for part in score.parts if part.variable not in found]
        variants = state.variants_of(score, new) if new else ()
        for part in new:
            variant = variant_of(variants, part)
            number = [each for each in score.parts if each.problem == part.problem].index(part) + 1
            title = variant.problem.title if variant else part.problem
            prompt = feedback_text(
                state.course.bank, variant, "file", methodcaller("prompt", part.name)
            )
            found[part.variable] = Question(
                f"{shorten(title, LONGEST_TITLE, placeholder=' …')} (part {number})", prompt
            )
    return found


def paper_means(table: GradeTable) -> dict[str, tuple[int, float]]:
    """Return how many have a mark for each question of a paper exam, and the mean."""
    points = defaultdict(list)
    for question, value in chain(*(score.questions for score in table.scores)):
        points[question].append(value)
    return {question: (len(each), fmean(each)) for question, each in points.items()}


@dataclass(frozen=True)
class PartStatistics:
    variable: str
    students: int
    right: int
    mistake: str  # the commonest one that has a name, with its count
    mean: float  # the mean share of its points: the lower, the harder
    # The correlation of that share with the points on all other parts; None if either is constant.
    discrimination: float | None


def part_statistics(scores: Sequence[StudentScore]) -> list[PartStatistics]:
    marks, others = defaultdict(list), defaultdict(list)
    for own in (each for each in scores if each.status != "excused"):
        total = sum(part.points or 0 for part in own.parts)
        for part in own.parts:
            if part.points is not None:
                marks[part.variable].append(part.mark)
                others[part.variable].append(total - part.points)
    return [_statistics(name, marks[name], np.array(others[name])) for name in marks]


def _statistics(variable: str, marks: Sequence[Mark], others: np.ndarray) -> PartStatistics:
    credits = np.array([mark.credit for mark in marks])
    varies = min(credits.std(), others.std()) > 1e-9
    correlation = float(np.corrcoef(credits, others)[0, 1]) if varies else None
    right = sum(mark.verdict == "correct" for mark in marks)
    mistakes = Counter(mark.mistake for mark in marks if mark.mistake)
    commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
    return PartStatistics(variable, len(marks), right, commonest, credits.mean(), correlation)


def commonest_mistakes(state: ClassState, table: GradeTable) -> Iterator[tuple[int, str, str, str]]:
    """Yield how many made each named mistake, with its part, its name and the author's text."""
    named = [(score, part) for score in table.scores for part in score.parts if part.mark.mistake]
    examples = {(part.variable, part.mark.mistake or ""): (score, part) for score, part in named}
    counts = Counter((part.variable, part.mark.mistake or "") for _, part in named)
    for key, count in counts.most_common(MOST_MISTAKES):
        score, part = examples[key]
        variant = variant_of(state.variants_of(score, [part]), part)
        yield count, *key, without_images(mistake_text(state.course.bank, variant, part))


def wrong_formulas(state: ClassState, table: GradeTable) -> dict[str, list[list[Mark]]]:
    """Return each part's largest groups of equivalent answers to the same key."""
    found: dict[str, list[list[Mark]]] = {}
    for variable, by_key in _wrong_answers(state, table).items():
        first = next(iter(by_key.values()))[0]
        if (part := state.part_of(*first)) and part.has_spellings:
            groups = (group for answers in by_key.values() for group in _grouped(state, answers))
            found[variable] = heapq.nlargest(MOST_SHOWN, groups, key=len)
    return {variable: found[variable] for variable in table.variables if variable in found}


def _wrong_answers(state: ClassState, table: GradeTable) -> dict[str, dict[str, list[Answered]]]:
    """Sort them by variable and by the key's stored digest, for which no variant is built."""
    found: dict[str, dict[str, list[Answered]]] = defaultdict(lambda: defaultdict(list))
    for score in table.scores:
        if wrong := [p for p in score.parts if p.mark.verdict == "incorrect" and p.mark.tex]:
            stored = state.work_of(score).stored_variants or {}
            records = (each.record for each in stored.values())
            keys = {part.variable: part.key for each in records if each for part in each.parts}
            for result in (each for each in wrong if each.variable in keys):
                found[result.variable][keys[result.variable]].append((score, result))
    return found


def _grouped(state: ClassState, answers: Sequence[Answered]) -> list[list[Mark]]:
    """Join the equivalent answers to one key. Its part is built only if they were read apart."""
    by_reading: dict[tuple[str, ...], list[Mark]] = defaultdict(list)
    for _, result in answers:
        by_reading[result.mark.tex].append(result.mark)
    if len(by_reading) == 1 or not (part := state.part_of(*answers[0])):
        return list(by_reading.values())
    groups: list[list[Mark]] = []
    for marks in by_reading.values():
        largest = heapq.nlargest(MOST_COMPARED, groups, key=len)
        if same := next((g for g in largest if part.same_answer(marks[0].typed, g[0].typed)), None):
            same += marks
        else:
            groups.append(marks)
    return groups


def _plot_distribution(figure: Any, totals: np.ndarray, max_points: float) -> None:
    axes = figure.subplots()
    edges = np.linspace(0, max(max_points, totals.max()), 11 if len(totals) < 100 else 21)
    axes.hist(totals, edges, color=BLUE, edgecolor="white")
    axes.set(xlabel="points", ylabel="students", xlim=(0, edges[-1]))
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.spines[["top", "right"]].set_visible(False)


def _plot_items(figure: Any, statistics: Sequence[PartStatistics], names: list[str]) -> None:
    means, correlations = figure.subplots(1, 2, sharey=True)
    rows = range(len(names))
    means.barh(rows, [100 * item.mean for item in statistics], color=BLUE)
    means.set(title="mean mark (%)", xlim=(0, 100), ylim=(len(names) - 0.4, -0.6))
    means.set_yticks(rows, names, parse_math=False)
    values = [item.discrimination or 0 for item in statistics]
    correlations.barh(rows, values, color=BLUE)
    correlations.set(title="discrimination", xlim=(min(0, *values) * 1.1, 1))
    correlations.axvline(0, color="black", linewidth=0.8)
    for axes in (means, correlations):
        axes.spines["right"].set_visible(False)
        axes.tick_params(axis="x", top=True, labeltop=True)  # the chart may be several screens tall
        axes.tick_params(axis="y", length=0, labelsize=9)
