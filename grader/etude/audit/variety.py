"""Checks that need many draws: variants vary, guessing earns little, and no key is given away."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.audit.report import Fault
from etude.problem import Part, Variant
from etude.problem.parts.listed import MOST_ENTRIES
from etude.render.handout import handout_files
from etude.render.question import question_view

USUALLY = 0.8
FEW_KEYS = 5
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Sample:
    """What one variant shows a student, and what its keys are."""

    seed: int
    has_params: bool
    question: str  # a digest of all that the student sees, the order of options aside
    keys: str
    # By part, the credit of each answer that takes no thought, and what chance would give.
    guesses: dict[str, tuple[dict[str, float], float]]
    # By part, whether the handout or feedback shows its key. Absent if that is unknown.
    leaks: dict[str, bool]
    numbers: frozenset[float]  # all those in the handout and in the feedback on mistakes
    # By part, the numbers of its key that are not params and have over one significant digit.
    distinctive: dict[str, set[float]]
    # By part, the key of each short number whose mark a student sees before resubmitting.
    retryable: dict[str, tuple[float, ...]]
    in_question: frozenset[float]  # the numbers in the question itself, and in its figures


def sample(bank: ProblemBank, assigned: StudentAssignment) -> Sample:
    (variant,) = assigned.variants
    view = question_view(bank, variant, "handout")
    texts = view.texts
    prompts = [(p.prompt, p.instruction, p.rows, sorted(p.options.values())) for p in view.parts]
    with np.printoptions(threshold=10**6):
        seen = repr([view.statement, prompts, variant.given, [p.arguments for p in texts.plots]])
    files = handout_files(bank, assigned, "py", figures=False)
    feedback = [
        texts.mistake(name, each) for name, part in variant.parts.items() for each in part.mistakes
    ]
    public = "\n".join([files[f"{assigned.assignment.id}.py"].decode(), *feedback])
    leaks = {
        name: part.is_given_away(public, variant.cases.get(name))
        for name, part in variant.parts.items()
    }
    numbers = frozenset(map(float, _NUMBER.findall(public)))
    distinctive = {name: _distinctive(part, variant) for name, part in variant.parts.items()}
    for name, part in variant.parts.items():
        if distinctive[name]:
            close = 0.5 * 10.0 ** -(part.places if part.places is not None else 6)
            leaks[name] = all(
                any(abs(each - key) <= close for each in numbers) for key in distinctive[name]
            )
    for name in variant.problem.private:
        leaks[name] = variant.files.contents[name] in files.values()
    return Sample(
        int(assigned.student.id.rpartition("-")[2]),
        bool(variant.params),
        hashlib.sha256(seen.encode()).hexdigest(),
        repr([part.unshuffled_key for part in variant.parts.values()]),
        {name: found for name, part in variant.parts.items() if (found := part.blind_guesses())},
        {name: leaked for name, leaked in leaks.items() if leaked is not None},
        numbers,
        distinctive,
        {
            name: part.numbers
            for name, part in variant.parts.items()
            if 0 < len(part.numbers) <= MOST_ENTRIES
            and not (part.withheld or part.guessable_is_declared)
        },
        frozenset(map(float, _NUMBER.findall(seen))),
    )


def _distinctive(part: Part, variant: Variant) -> set[float]:
    if not part.numbers:
        return set()
    keys = {abs(float(each)) for each in part.numbers}
    with np.printoptions(threshold=10**6):
        params = set(map(float, _NUMBER.findall(repr(variant.params))))
    return {key for key in keys - params if len(f"{key:g}".replace(".", "").strip("0")) > 1}


def _always_shown(sample: Sample, name: str, samples: Sequence[Sample]) -> bool:
    """Say whether the key's numbers are also in variants with other keys, as a heading's are."""
    key = sample.distinctive.get(name)
    others = [each for each in samples if each.distinctive.get(name) != key]
    return bool(key and others and all(key <= each.numbers for each in others))


def faults(samples: Sequence[Sample]) -> Iterator[Fault]:
    if not samples:
        return
    keys, count = Counter(each.keys for each in samples).most_common(1)[0]
    if samples[0].has_params and count > USUALLY * len(samples):
        seed = next(each.seed for each in samples if each.keys == keys)
        yield Fault("variety", seed, f"{count} of {len(samples)} variants have the same keys.")
    first: dict[str, Sample] = {}
    for each in samples:
        if (other := first.setdefault(each.question, each)).keys != each.keys:
            cause = f"It asks the same as seed {other.seed}, but has another key."
            yield Fault("variety", each.seed, cause)
            break
    yield from _guessing(samples)
    yield from _found_by_retrying(samples)
    for name in dict.fromkeys(name for each in samples for name in each.leaks):
        known = [each for each in samples if name in each.leaks]
        leaking = [
            each.seed
            for each in known
            if each.leaks[name] and not _always_shown(each, name, samples)
        ]
        # A number may equal its key by chance, but not nearly every time.
        if len(leaking) > max(3, USUALLY * len(known)):
            yield Fault("leak", leaking[0], f"The handout or the feedback gives `{name}` away.")


def _found_by_retrying(samples: Sequence[Sample]) -> Iterator[Fault]:
    for name in dict.fromkeys(name for each in samples for name in each.retryable):
        drawn = [each for each in samples if name in each.retryable]
        keys = {each.retryable[name] for each in drawn}
        if len(keys) == 1 or len(drawn) < 4 * FEW_KEYS:
            continue  # a key that never changes may be shown by chance
        if all(set(map(abs, each.retryable[name])) <= each.in_question for each in drawn):
            why = "is always one of the numbers in the question"
        elif len(keys) <= FEW_KEYS and all(float(n).is_integer() for key in keys for n in key):
            why = f"is always one of {len(keys)} whole values"
        else:
            continue
        advice = "Give it `guessable=True`, or `guessable=False` if students cannot tell."
        cause = f"The key of `{name}` {why}, so a student can find it by resubmitting. {advice}"
        yield Fault("guessing", drawn[0].seed, cause)


def _guessing(samples: Sequence[Sample]) -> Iterator[Fault]:
    for name in dict.fromkeys(name for each in samples for name in each.guesses):
        drawn = [each for each in samples if name in each.guesses]
        totals: dict[str, float] = defaultdict(float)
        for each in drawn:
            for answer, credit in each.guesses[name][0].items():
                totals[answer] += credit / len(drawn)
        chance = float(np.mean([each.guesses[name][1] for each in drawn]))
        best = max(totals, key=totals.__getitem__)
        # A tenth above chance is tolerated, and so are three standard errors.
        if totals[best] > chance + 0.1 + 3 * math.sqrt(0.25 / len(drawn)):
            cause = f"In `{name}`, always giving {best} earns {totals[best]:.0%} on average."
            yield Fault("guessing", drawn[0].seed, cause)
