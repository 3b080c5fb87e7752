"""The same seed gives the same variant in another process."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.assignment.student_assignment import StudentAssignment
from etude.audit.report import Fault, Report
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
def twin(
    bank: ProblemBank, names: Sequence[str], seeds: int
) -> Iterator[Callable[[Report], list[Fault]]]:
    """Draw in a second process meanwhile, and yield a function that compares a report with it."""
    task = json.dumps([str(bank.root or ""), list(names), min(seeds, MOST_SEEDS)])
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()", task]
    # Another hash seed, so that whatever depends on the order of a set shows.
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    theirs: dict[str, list[str | None]] = {}
    environment = os.environ | {"PYTHONHASHSEED": other}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:

        def differences(report: Report) -> list[Fault]:
            if not theirs:
                theirs.update(json.loads(process.communicate()[0]))
            cause = (
                "Another process draws another variant. Use only `rng`, and never a set's order."
            )
            return [
                Fault("repeat", seed, cause)
                for seed, digest in enumerate(theirs[report.problem])
                if report.fingerprints.get(seed, digest) != digest
            ]

        try:
            yield differences
        finally:
            process.kill()


def main() -> None:
    root, names, seeds = json.loads(sys.argv[1])
    bank = ProblemBank(Path(root) if root else None)
    digests: dict[str, list[str | None]] = {name: [None] * seeds for name in names}
    with redirect_stdout(sys.stderr):
        for name in names:
            # Backwards, so that whatever one draw leaves behind for the next shows.
            for seed in reversed(range(seeds)):
                with suppress(Exception):  # the first process reports it
                    digests[name][seed] = fingerprint(bank, preview(bank, name, seed))
    print(json.dumps(digests))
