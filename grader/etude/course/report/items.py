"""How hard each part was, and how well it tells strong students from weak ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


def commonest_mistakes(scores: Sequence[StudentScore]) -> list[tuple[int, str, str, str]]:
    """Return how many made each named mistake, with its part, its name and its lesson."""
    named = [part for own in scores for part in own.parts if part.mark.mistake]
    lessons = {(part.variable, part.mark.mistake or ""): part.lesson for part in named}
    counts = Counter((part.variable, part.mark.mistake or "") for part in named)
    return [(count, *key, lessons[key]) for key, count in counts.most_common(MOST_MISTAKES)]
