"""The same seed gives the same variant in another process."""

import hashlib
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.assignment.student_assignment import StudentAssignment
from etude.audit.report import Fault, Report
from etude.parallel.subprocesses import Serve, Subprocess
from etude.render.texts import Texts
from etude.sandbox import pack

MOST_SEEDS = 10


def fingerprint(bank: ProblemBank, assigned: StudentAssignment) -> str:
    (variant,) = assigned.variants
    texts = Texts(bank, variant)
    parts = [(texts.prompt(name), repr(variant.solution(name))) for name in variant.parts]
    seen = (pack(variant.params), dict(variant.cases), texts.statement, parts)
    return hashlib.sha256(repr(seen).encode()).hexdigest()


@contextmanager
def second_process(
    bank: ProblemBank, names: Sequence[str], seeds: int
) -> Iterator[Callable[[Report], list[Fault]]]:
    """Draw in a second process meanwhile, and yield a function that compares a report with it."""
    # Another hash seed, so that whatever depends on the order of a set shows.
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    main = partial(_serve_fingerprints, bank, names, min(seeds, MOST_SEEDS))

    def differences(report: Report) -> list[Fault]:
        cause = "Another process draws another variant. Use only `rng`, and never a set's order."
        return [
            Fault("repeat", seed, cause)
            for seed, digest in enumerate(process.call(operator.getitem, report.problem))
            if report.fingerprints.get(seed, digest) != digest
        ]

    with closing(Subprocess(main, os.environ | {"PYTHONHASHSEED": other})) as process:
        yield differences


def _serve_fingerprints(bank: ProblemBank, names: Sequence[str], seeds: int, serve: Serve) -> None:
    digests: dict[str, list[str | None]] = {name: [None] * seeds for name in names}
    for name in names:
        # Backwards, so that whatever one draw leaves behind for the next shows.
        for seed in reversed(range(seeds)):
            with suppress(Exception):  # the first process reports it
                digests[name][seed] = fingerprint(bank, preview(bank, name, seed))
    serve(digests)
