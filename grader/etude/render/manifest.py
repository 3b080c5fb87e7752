"""What a handout says of its own parts, for the self-check and `etude check`. Never for grading."""

import ast
from collections.abc import Sequence
from typing import Any

from msgspec import DecodeError, Struct, json

from etude.assignment.student_assignment import StudentAssignment
from etude.problem import Function, Variant, code_text
from etude.problem.parts import PytestCase
from etude.sandbox import pack, unpack
from etude.sandbox.packages import installed_versions
from etude.submissions.cells import BadFile, Cell
from etude.submissions.statements import split

FORMAT = 1
NAME = "_ETUDE_MANIFEST"


class ManifestPart(Struct, frozen=True, omit_defaults=True):
    variable: str
    kind: str
    form: dict[str, Any] = {}
    examples: list[tuple[str, str]] = []  # each a call and its result, as Python
    use: str | None = None
    tolerance: tuple[float, float] = (0, 0)
    several: bool = False  # whether other results than the example's may be right


class Manifest(Struct, frozen=True, rename={"handout_id": "stamp"}):
    format: int
    handout_id: str
    seconds: float
    memory_mb: int
    packages: list[str]
    files: list[str]
    parts: list[ManifestPart]
    versions: dict[str, str] = {}  # the grader's, of Python and the allowed packages


def public_examples(variant: Variant, name: str, part: Function) -> list[tuple[str, str]]:
    cases = variant.cases[name].public
    # An example on the student's own data would answer an earlier part.
    own = {pack(value) for value in variant.given.values() if hasattr(value, "__len__")}
    return [
        (part.call_text(case, whole=True), code_text.literal(result, digits=_digits(part)))
        for case, result in zip(cases, part.results(part.key, cases), strict=True)
        if not own & {pack(argument) for argument in unpack(case)}
    ]


def _digits(part: Function) -> int:
    """Return enough significant digits for a rounded result to stay well within the tolerance."""
    return next((digits for digits in range(6, 17) if 10.0 ** (2 - digits) <= part.rtol), 17)


def manifest_source(assigned: StudentAssignment) -> str:
    entries = []
    for variant in assigned.variants:
        entries += [ManifestPart(code.__name__, PytestCase.kind) for code in variant.problem.code]
        for name, part in variant.parts.items():
            variable = variant.variable(name)
            if isinstance(part, Function):
                examples, tolerance = public_examples(variant, name, part), (part.rtol, part.atol)
                entries.append(
                    ManifestPart(
                        variable,
                        part.kind,
                        {},
                        examples,
                        part.harness,
                        tolerance,
                        bool(part.accept),
                    )
                )
            elif not isinstance(part, PytestCase):
                entries.append(ManifestPart(variable, part.kind, part.form))
    limits, files = assigned.assignment.limits, sorted(assigned.public_files)
    manifest = Manifest(
        FORMAT,
        assigned.handout_id,
        limits.seconds,
        limits.memory_mb,
        [*limits.packages],
        files,
        entries,
        installed_versions(limits.packages),
    )
    # As a raw string it holds JSON unchanged; only its own quote mark needs hiding.
    text = json.encode(manifest).decode().replace("'", "\\u0027")
    return f"{NAME} = r'{text}'"


def read_manifest(cells: Sequence[Cell], name: str) -> Manifest:
    variant_owners = (cell for cell in cells if cell.is_code and NAME in cell.source)
    for statement in reversed(
        [each for cell in variant_owners for each in split(cell.source, cell.origin)]
    ):
        match statement.node:
            case ast.Assign([ast.Name(target)], ast.Constant(str(text))) if target == NAME:
                try:
                    manifest = json.decode(text, type=Manifest)
                except DecodeError:
                    break
                if manifest.format > FORMAT:
                    raise BadFile(f"{name} was made by a newer etude. Upgrade etude.")
                return manifest
    raise BadFile(
        f"{name} lacks the last cell of the handout, which lists its parts. Copy that cell back "
        "from your handout. Grading does not need it."
    )
