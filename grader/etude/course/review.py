"""The review queue: what awaits a person, with one case for each cause or each distinct answer."""

import hashlib
import pickle
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from etude.gradebook.table import GradeTable
from etude.grading.results import WHOLE_FILE, PartResult
from etude.problem import Part, Variant
from etude.problem.marking import LONGEST_TYPED
from etude.scoring.scores import StudentScore

MOST_COMPARED = 30  # formulas that a new one is tested against for equivalence


@dataclass(frozen=True)
class ReviewItem:
    """One student's part, or their file as a whole."""

    score: StudentScore
    result: PartResult | None = None

    @property
    def variable(self) -> str:
        return self.result.variable if self.result else WHOLE_FILE

    @property
    def digest(self) -> str:
        """Identify what is decided on, so that no decision lands on newer work."""
        if self.result:
            return self.result.answer
        return self.score.attempt.digest if self.score.attempt else ""


@dataclass(frozen=True)
class Case:
    """Files with one doubt, parts that could not be marked for one cause, or equal answers."""

    kind: Literal["file", "cause", "answer"]
    cause: str
    items: list[ReviewItem] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)  # each way in which the answer was typed
    rubric: tuple[tuple[str, float], ...] = ()  # each line, with its points
    model_answer: str = ""

    @property
    def id(self) -> str:
        """A short name, which changes if the case gains or loses an item."""
        members = [(each.score.student, each.variable, each.digest) for each in self.items]
        return hashlib.sha256(repr(members).encode()).hexdigest()[:6]

    @property
    def by_student(self) -> dict[str, list[ReviewItem]]:
        found = defaultdict(list)
        for item in self.items:
            found[item.score.student].append(item)
        return dict(found)

    def details(self, student: str) -> list[str]:
        """Return what is known of a student's items besides the cause, such as the place."""
        results = (item.result for item in self.items if item.score.student == student)
        texts = (each.explanation.replace(self.cause, "").strip(": ") for each in results if each)
        return list(dict.fromkeys(filter(None, texts)))


def open_cases(
    table: GradeTable,
    variants_of: Callable[[StudentScore], Sequence[Variant]],
    settled: Mapping[str, Container[tuple[str, str]]] | None = None,
) -> list[Case]:
    """Return files, then causes, and then each part's answers; the largest of each first.

    `settled` has, by student, the variable and digest of decisions that are not yet in the marks.
    """
    groups: dict[Hashable, list[Case]] = defaultdict(list)
    for score in table.scores:
        if score.status != "review" or score.student != table.policy.team(score.student)[0]:
            continue
        for item, part, key in _open_items(score, variants_of):
            if (item.variable, item.digest) not in (settled or {}).get(score.student, ()):
                _add(item, part, groups[key])
    places = {variable: place for place, variable in enumerate(table.variables)}

    def order(case: Case) -> tuple[int, int]:
        place = {"file": -2, "cause": -1}.get(case.kind) or places[case.items[0].variable]
        return place, -len(case.items)

    return sorted((case for cases in groups.values() for case in cases), key=order)


def is_unread(score: StudentScore) -> bool:
    """Say whether the file could not be opened, so that every part has the same cause."""
    marks = {(p.points, p.mark.hint, p.mark.detail, p.mark.typed) for p in score.parts}
    return len(score.parts) > 1 and marks == {(None, score.parts[0].mark.hint, "", "")}


def _doubt(score: StudentScore) -> str:
    return score.doubt or score.parts[0].explanation


def _has_no_answer(result: PartResult) -> bool:
    """Say whether a part awaits a person because it could not be run, and not for what it says."""
    mark = result.mark
    return mark.verdict == "review" and not (mark.typed or mark.attachments)


def _open_items(
    score: StudentScore, variants_of: Callable[[StudentScore], Sequence[Variant]]
) -> Iterator[tuple[ReviewItem, Part | None, Hashable]]:
    """Yield what is undecided, with all that must be equal for two items to share a case."""
    if score.doubt or is_unread(score):
        yield ReviewItem(score), None, ("file", _doubt(score))
    waiting = [] if is_unread(score) else [each for each in score.parts if each.points is None]
    results = {each.variable: each for each in score.parts}
    asked = {
        variant.variable(name): (variant, part)
        for variant in (() if all(map(_has_no_answer, waiting)) else variants_of(score))
        for name, part in variant.parts.items()
    }
    for result in waiting:
        item, mark = ReviewItem(score, result), result.mark
        if _has_no_answer(result):
            yield item, None, ("cause", mark.hint)
            continue
        if result.variable not in asked:
            yield item, None, (score.student, result.variable)
            continue
        variant, part = asked[result.variable]
        followed = (name for name, each in variant.parts.items() if each in part.earlier)
        earlier = list(filter(None, (results.get(variant.variable(name)) for name in followed)))
        if mark.verdict == "review" and any(each.points is None for each in earlier):
            continue  # deciding the earlier part may settle this one
        key: Hashable = score.student
        if len(mark.typed) < LONGEST_TYPED and not mark.attachments:
            if part.key_says_all:
                key = repr((part.written(part.key), part.form))
            else:  # its key may be only an example, or stand for shuffled options
                key = pickle.dumps(variant.params), repr(part.form)
        slips = tuple(
            "" if each.mark.credit == 1 and not each.mark.slip else each.mark.typed
            for each in earlier
        )
        yield item, part, (result.variable, result.max_points, key, slips)


def _add(item: ReviewItem, part: Part | None, cases: list[Case]) -> None:
    result = item.result
    if result is None or _has_no_answer(result):
        if not cases:
            cases.append(
                Case("cause", result.mark.hint) if result else Case("file", _doubt(item.score))
            )
        cases[0].items.append(item)
        return
    typed = " ".join(result.mark.typed.split())
    case = next((each for each in cases if typed in each.spellings), None)
    if not case and part and result.mark.tex:
        alike = (c for c in cases[:MOST_COMPARED] if part.same_answer(typed, c.spellings[0]))
        case = next(alike, None)
    if not case:
        cases.append(case := _answer_case(result, part))
    case.items.append(item)
    if typed not in case.spellings:
        case.spellings.append(typed)


def _answer_case(result: PartResult, part: Part | None) -> Case:
    if not part or not part.rubric:
        return Case("answer", result.explanation)
    scale = result.max_points / part.points
    rubric = tuple((text, worth * scale) for text, worth in part.rubric.items())
    return Case("answer", result.explanation, rubric=rubric, model_answer=part.key)
