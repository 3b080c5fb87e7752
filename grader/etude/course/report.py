"""The class report: one page on how a class did, and on how the questions did."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from etude.course.class_state import open_class
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable
from etude.grading.results import PartResult
from etude.problem import Part
from etude.render.feedback_texts import mistake_text, variant_of
from etude.render.pages import page
from etude.render.texts import Plot, without_images
from etude.scoring.scores import StudentScore

MOST_MISTAKES = 15
MOST_SHOWN = 5
# An answer is compared with this many of the largest groups, which bounds the work.
MOST_COMPARED = 30
BLUE = "#2d6aa8"


def class_report(course: CourseFolder, table: GradeTable) -> str:
    totals = np.array([own.final for own in table.scores if own.final is not None])
    items = item_statistics(table.scores)
    return page(
        course.bank,
        "report",
        f"{table.title}: class report",
        grades=table,
        totals=totals,
        distribution=Plot(_plot_distribution, (totals, table.max_points), (7, 2.8)),
        items=items,
        item_plot=Plot(_plot_items, (items,), (7.4, 0.9 + 0.26 * len(items))),
        mistakes=list(commonest_mistakes(course, table)),
        formulas=wrong_formulas(course, table),
    )


@dataclass(frozen=True)
class PartStatistics:
    variable: str
    students: int
    mean: float  # the mean share of its points: the lower, the harder
    # The correlation of that share with the points on all other parts; None if either is constant.
    discrimination: float | None


def item_statistics(scores: Sequence[StudentScore]) -> list[PartStatistics]:
    pairs = defaultdict(list)
    for own in scores:
        total = sum(part.points or 0 for part in own.parts)
        for part in own.parts:
            if part.mark.credit is not None:
                pairs[part.variable].append((part.mark.credit, total - (part.points or 0)))
    return [_item(variable, *np.array(each).T) for variable, each in pairs.items()]


def _item(variable: str, credits: np.ndarray, rest: np.ndarray) -> PartStatistics:
    varies = min(credits.std(), rest.std()) > 1e-9
    correlation = float(np.corrcoef(credits, rest)[0, 1]) if varies else None
    return PartStatistics(variable, len(credits), float(credits.mean()), correlation)


def commonest_mistakes(
    course: CourseFolder, table: GradeTable
) -> Iterator[tuple[int, str, str, str]]:
    """Yield how many made each named mistake, with its part, its name and the author's text."""
    named = [(score, part) for score in table.scores for part in score.parts if part.mark.mistake]
    examples = {(part.variable, part.mark.mistake or ""): (score, part) for score, part in named}
    counts = Counter((part.variable, part.mark.mistake or "") for _, part in named)
    if counts:
        state = open_class(course, table.assignment)
        for key, count in counts.most_common(MOST_MISTAKES):
            score, part = examples[key]
            variant = variant_of(state.variants_of(score), part)
            yield count, *key, without_images(mistake_text(course.bank, variant, part))


@dataclass(frozen=True)
class Group:
    answers: list[PartResult]

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(each.mark.typed for each in self.answers))


def wrong_formulas(course: CourseFolder, table: GradeTable) -> dict[str, list[Group]]:
    """Return each part's largest groups. Only answers to the same key share one."""
    by_key: dict[tuple[str, Any], list[Group]] = defaultdict(list)
    erring = [score for score in table.scores if any(map(_is_wrong, score.parts))]
    if not erring:
        return {}
    state = open_class(course, table.assignment)
    for score in erring:
        parts = state.parts_of(score)
        for result in filter(_is_wrong, score.parts):
            if (part := parts.get(result.variable)) and part.has_spellings:
                _add(result, by_key[result.variable, part.key], part)
    found: dict[str, list[Group]] = defaultdict(list)
    for (variable, _), groups in by_key.items():
        found[variable] += groups
    return {
        variable: sorted(found[variable], key=lambda each: -len(each.answers))[:MOST_SHOWN]
        for variable in table.variables
        if variable in found
    }


def _is_wrong(part: PartResult) -> bool:
    return part.mark.verdict == "incorrect" and bool(part.mark.tex)


def _add(result: PartResult, groups: list[Group], part: Part) -> None:
    groups.sort(key=lambda each: -len(each.answers))
    for group in groups[:MOST_COMPARED]:
        typed, other = result.mark.typed, group.answers[0].mark.typed
        if typed == other or part.same_answer(typed, other):
            group.answers.append(result)
            return
    groups.append(Group([result]))


def _plot_distribution(figure: Any, totals: np.ndarray, max_points: float) -> None:
    axes = figure.subplots()
    edges = np.linspace(0, max(max_points, totals.max()), 11 if len(totals) < 100 else 21)
    axes.hist(totals, edges, color=BLUE, edgecolor="white")
    axes.set(xlabel="points", ylabel="students", xlim=(0, edges[-1]))
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.spines[["top", "right"]].set_visible(False)


def _plot_items(figure: Any, statistics: Sequence[PartStatistics]) -> None:
    means, correlations = figure.subplots(1, 2, sharey=True)
    names = [item.variable for item in statistics]
    means.barh(names, [100 * item.mean for item in statistics], color=BLUE)
    means.set(xlabel="mean mark (%)", xlim=(0, 100), ylim=(len(names) - 0.4, -0.6))
    values = [item.discrimination or 0 for item in statistics]
    correlations.barh(names, values, color=BLUE)
    correlations.set(xlabel="discrimination", xlim=(min(0, *values) * 1.1, 1))
    correlations.axvline(0, color="black", linewidth=0.8)
    for axes in (means, correlations):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(axis="y", length=0, labelsize=9)
