"""A student's own check of a saved handout. It needs no course, and knows no key."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from etude.errors import EtudeError
from etude.formula import Unreadable
from etude.problem import Mark, Part, code_text
from etude.problem.closeness import difference
from etude.problem.labels import DOUBTS, by_label, with_labels
from etude.problem.marking import is_blank
from etude.problem.parts import KINDS
from etude.render.manifest import Manifest, ManifestPart, read_manifest
from etude.sandbox import Limits, Sandbox, SandboxError, can_confine, pack
from etude.submissions.answers import Answers, Unsure
from etude.submissions.cells import BadFile, Cell, read_cells
from etude.submissions.contents import text_of
from etude.submissions.decimal_commas import decimal_comma, may_have_decimal_comma
from etude.submissions.intake import LARGEST_SUBMISSION, MOST_FILES
from etude.submissions.parsed import ParsedSubmission
from etude.submissions.source import StudentSource

SEVERAL = "This part accepts more than one result, so yours may still be right."
COMMAS = "Each comma separates two numbers. Write decimals with a point."
_HAS_LABELS = re.compile(r"\bpd\.(Series|DataFrame)\(")


@dataclass(frozen=True)
class Finding:
    variable: str
    state: str  # ok, blank, unreadable, error, wrong or differs
    message: str


def check_file(path: Path) -> tuple[list[Finding], tuple[str, ...]]:
    """Return a finding for each part, and the top-level lines that failed."""
    if not path.is_file():
        raise EtudeError(f"{path} is not a file. Give your saved handout.")
    if path.stat().st_size > LARGEST_SUBMISSION:
        raise EtudeError(f"{path} is over {LARGEST_SUBMISSION // 10**6} MB. Clear its outputs.")
    try:
        cells = read_cells(path.name, path.read_bytes())
        manifest = read_manifest(cells, path.name)
        source = StudentSource(cells, {entry.variable for entry in manifest.parts})
        work = ParsedSubmission(source, files=_files_used(path, cells))
        with _sandbox(manifest, path.parent) as sandbox, Answers(work, {}, sandbox) as answers:
            return [_check(entry, answers) for entry in manifest.parts], answers.notes
    except (BadFile, SandboxError) as error:
        raise EtudeError(str(error)) from error


def _files_used(path: Path, cells: Sequence[Cell]) -> dict[str, bytes]:
    """Return the files beside a handout that its code names. The folder may hold much else."""
    words = {"__init__", *re.findall(r"[\w-]+", " ".join(c.source for c in cells if c.is_code))}
    files: dict[str, bytes] = {}
    unused, room = [each for each in path.parent.iterdir() if each != path], LARGEST_SUBMISSION
    while len(files) < MOST_FILES and (used := next((e for e in unused if e.stem in words), None)):
        unused.remove(used)
        if used.is_dir() and not used.is_symlink():
            unused += used.iterdir()
        elif used.is_file() and used.stat().st_size <= room:
            content = files[used.relative_to(path.parent).as_posix()] = used.read_bytes()
            room -= len(content)
            if used.suffix in (".py", ".ipynb"):
                words.update(re.findall(r"[\w-]+", text_of(content) or ""))
    return files


def _sandbox(manifest: Manifest, folder: Path) -> Sandbox:
    """Confine the code where the system allows, in case the file is somebody else's."""
    limits = Limits(manifest.seconds, manifest.memory_mb, tuple(manifest.packages))
    beside = (folder / Path(name).name for name in manifest.files)
    files = {path.name: path.read_bytes() for path in beside if path.is_file()}
    with suppress(SandboxError):  # asking first would start a second interpreter
        (confined := Sandbox(limits, files)).start()
        return confined
    return Sandbox(limits, files, confined=can_confine())


def _check(entry: ManifestPart, answers: Answers) -> Finding:
    kind = KINDS.get(entry.kind, Part)
    collected = entry.collected or kind.collected
    numbers = answers.work.source.definition(entry.variable) if kind.has_decimals else None
    if collected in ("code", "tests"):
        answer: Any = answers.load_error(entry.variable)
        if answer is None:
            return _run_examples(entry, answers)
    elif collected == "prose":
        answer = answers.prose(entry.variable)
    else:
        # A list's length may give its key away, so no handout has it. The first handouts, which
        # lack `collected`, do not even say which answers are lists.
        size = 1 if entry.collected and "list" not in entry.form else 0
        answer = decimal_comma(numbers, size) or answers.value(entry.variable, kind.is_text)
    if isinstance(answer, Unsure):
        answer = answer.mark if answer.other is None else answer.value
    if isinstance(answer, Mark):
        trace = [failed_case.traceback for failed_case in answer.failed_cases]
        return Finding(entry.variable, answer.verdict, "\n".join(trace or [answer.hint]))
    if is_blank(answer):
        return Finding(entry.variable, "blank", "No answer was given.")
    if entry.kind not in KINDS:  # the instructor's own, whose code stays in the course
        return Finding(entry.variable, "ok", f"filled in: {code_text.abridged(answer)}")
    try:
        reading = f"read as {kind.read(answer, entry.form).plain}"
        caution = f"\n{COMMAS}" * may_have_decimal_comma(numbers)
        return Finding(entry.variable, "ok", reading + caution)
    except (Unreadable, ValueError) as cause:  # such as an integer too long to print
        return Finding(entry.variable, "unreadable", str(cause))


def _run_examples(entry: ManifestPart, answers: Answers) -> Finding:
    for call, result in entry.examples:
        body = "\n".join(f"    {line}" for line in (entry.use or "").splitlines())
        body += "\n    import pandas as pd" * bool(_HAS_LABELS.search(result))
        harness = f"def example({entry.variable}):\n{body}\n    return ({call}), ({result})"
        try:
            ast.parse(harness)
        except SyntaxError as error:
            raise BadFile(
                "The last cell has been edited. Copy it back from your handout."
            ) from error
        (outcome,) = answers.session.call_each(entry.variable, [pack(())], harness)
        if outcome.failure:
            cause = outcome.failure.traceback or outcome.failure.message
            return Finding(entry.variable, "error", f"{call}\n{cause}")
        returned, expected = outcome.value
        in_order, of_labels = by_label(returned, expected)
        if fault := difference(in_order, expected, *entry.tolerance) or of_labels:
            story = f"{call}\nreturned {with_labels(returned)}\nexpected {result}"
            if entry.several:
                return Finding(entry.variable, "differs", f"{story}\n{SEVERAL}")
            state = "differs" if fault in DOUBTS else "wrong"
            return Finding(entry.variable, state, f"{story}\n{fault}")
    return Finding(
        entry.variable, "ok", "passes the public example" if entry.examples else "written"
    )
