"""Wrong formulas, grouped by what they mean and not by how they were typed."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from etude.course.class_state import open_class
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable
from etude.grading.results import PartResult
from etude.problem import Part

MOST_SHOWN = 5
# An answer is compared with this many of the largest groups, which bounds the work.
MOST_COMPARED = 30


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
