"""Variants of built-in problems, for the tests that check their keys by another road."""

from functools import cache

import numpy as np

from etude.assignment.bank import ProblemBank
from etude.problem import DrawnValues, Files, mark_variant
from etude.problem.parts.choice import Lettered
from etude.problem.parts.function import Runs
from etude.sandbox import Outcome, pack, unpack

LIBRARY = ProblemBank()


@cache
def variant(name, seed=0):
    problem = LIBRARY.problem(name)
    files = LIBRARY.files(problem)
    return problem.pose(problem.draw_variant(np.random.default_rng(seed), files), files)


def variants(name, count=8):
    return [variant(name, seed) for seed in range(count)]


def reference(name):
    return LIBRARY.solutions(LIBRARY.problem(name).path)


def posed(name, **params):
    """Return the variant that has exactly these params."""
    return LIBRARY.problem(name).pose(DrawnValues(pack(params), {}), Files())


def key(variant, part):
    """Return a part's key; for a choice, the set of the right options' names."""
    return variant.parts[part].key


def marks(variant, **answers):
    """Mark answers by part name. A choice may be given by its options' names."""
    for name, answer in answers.items():
        part = variant.parts[name]
        if isinstance(part, Lettered):
            chosen = [answer] if isinstance(answer, str) else answer
            answers[name] = [part.letter(each) if each in part.options else each for each in chosen]
    return mark_variant(variant, answers)


def mark_code(variant, name, code, seed=0):
    """Mark one of our own implementations on a code part's scored inputs."""
    part = variant.parts[name]
    cases = part.draw_cases(np.random.default_rng(seed))

    def run(inputs):
        with np.errstate(all="ignore"):
            calls = (part.use(code, *unpack(c)) if part.use else code(*unpack(c)) for c in inputs)
            return [Outcome(unpack(pack(value))) for value in calls]

    return mark_variant(variant, {name: Runs(cases, run(cases.public), run(cases.scored))})[name]
