"""Variants of built-in problems, for the tests that check their keys by an independent method."""

from collections import defaultdict
from functools import cache, partial

import numpy as np
import pytest

from etude.assignment.bank import ProblemBank
from etude.problem import DrawnValues, Files, mark_variant
from etude.problem.parts.choice import Lettered
from etude.problem.parts.function import Runs
from etude.sandbox import Outcome, pack, unpack

BANK = ProblemBank()


# By problem, the tests of its keys. test_bank.py makes each key wrong, and expects one to fail.
KEY_CHECKS = defaultdict(dict)
# test_bank.py adds a function here, which is given each variant before a test gets it.
TAMPERING = []


def mostly_slow(cases, every):
    """Return the parameters of a wide sweep, of which only a sample is in the quick suite."""
    slow = [pytest.mark.slow]
    return [pytest.param(case, marks=slow if k % every else []) for k, case in enumerate(cases)]


def checks_keys(*problems):
    """Declare whose keys a test checks. With no names, its first parameter names the problem."""

    def register(test):
        (mark,) = getattr(test, "pytestmark", [None])
        for number, case in enumerate(mark.args[1] if mark else [()]):
            arguments = case if isinstance(case, tuple) else (case,)
            for name in problems or arguments[:1]:
                KEY_CHECKS[name][test.__name__, number] = partial(test, *arguments)
        return test

    return register


def _tampered(variant):
    for tamper in TAMPERING:
        tamper(variant)
    return variant


def variant(name, seed=0):
    return _tampered(_drawn(name, seed))


@cache
def _drawn(name, seed):
    problem = BANK.problem(name)
    files = BANK.files(problem)
    return problem.build(problem.draw_variant(np.random.default_rng(seed), files)[0], files)


def variants(name, count=8):
    return [variant(name, seed) for seed in range(count)]


def with_every_option(name):
    """Return a few variants that have, between them, every option of every choice."""
    models, seen, found = BANK.problem(name).models, set(), []
    for seed in range(200):
        options = set(models.draw(np.random.default_rng(seed)).items())
        if options - seen:
            seen |= options
            found.append(variant(name, seed))
    return found


def covering_variants(name, count):
    """Return the first few variants, and more until every option is among them."""
    more = with_every_option(name) if BANK.problem(name).models else ()
    return list(dict.fromkeys([*variants(name, count), *more]))


def with_model(name, **options):
    """Return the first variant that has these options."""
    models = BANK.problem(name).models
    drawn = ((seed, models.draw(np.random.default_rng(seed))) for seed in range(10_000))
    return variant(name, next(seed for seed, own in drawn if options.items() <= own.items()))


def model_of(variant):
    return variant.problem.models.model(variant.params)


def reference(name):
    return BANK.solutions(BANK.problem(name).path)


def with_params(name, **params):
    """Return the variant that has exactly these params."""
    return _tampered(BANK.problem(name).build(DrawnValues(pack(params), {}), Files()))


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


def verdicts(variant, **answers):
    return {mark.verdict for name, mark in marks(variant, **answers).items() if name in answers}


def slope(function, at):
    """Return the gradient at a vector, by central differences."""
    return np.array([(function(at + h) - function(at - h)) / 2e-4 for h in 1e-4 * np.eye(len(at))])


def accepts_its_reference(variant):
    """Say whether a code part's `accept` function, if it has one, passes its reference."""
    part = variant.parts["code"]
    inputs = part.draw_cases(np.random.default_rng(0)).scored
    results = zip(part.results(part.key, inputs), inputs, strict=True)
    return not part.accept or all(part.accept(each, *unpack(case)) for each, case in results)


def mark_code(variant, name, code, seed=0):
    """Mark one of our own implementations on a code part's scored inputs."""
    part = variant.parts[name]
    cases = part.draw_cases(np.random.default_rng(seed))

    def run(inputs):
        with np.errstate(all="ignore"):
            calls = (part.use(code, *unpack(c)) if part.use else code(*unpack(c)) for c in inputs)
            return [Outcome(unpack(pack(value))) for value in calls]

    return mark_variant(variant, {name: Runs(cases, run(cases.public), run(cases.scored))})[name]
