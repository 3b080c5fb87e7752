"""How hard each part was, and how well it tells strong students from weak ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from etude.course.class_state import open_class
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable
from etude.render.feedback_texts import mistake_text, variant_of
from etude.render.texts import without_images
from etude.scoring.scores import StudentScore

MOST_MISTAKES = 15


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
