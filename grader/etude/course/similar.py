"""Comparing a class's marked work, for `etude similar` and its page."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from etude.assignment.stored import StoredVariant
from etude.assignment.versions import handout_ids_in
from etude.course.class_state import ClassState, open_class
from etude.errors import EtudeError
from etude.files import AnyPath, write_whole
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.grading.results import Result
from etude.problem import Variant
from etude.render.pages import page
from etude.scoring.scores import Attempt
from etude.similarity.answers import ClassAnswers
from etude.similarity.chance import Pair, unlikely_pairs
from etude.similarity.code import ClassCode, Function, functions_in
from etude.submissions.contents import may_be_code
from etude.workers.tasks import AttemptToGrade

MOST_SHOWN = 200  # pairs on the page


@dataclass(frozen=True)
class Similarity:
    students: int  # who were compared. Partners count as one
    pairs: list[Pair]
    # By student, the classmates whose handouts are in their work. No chance explains that.
    handouts: dict[str, list[str]]

    def how_likely(self, pair: Pair) -> str:
        once_in = float(f"{1 / max(pair.expected, 1e-7):.1g}")
        share = "fewer than 1 in a million" if once_in > 1e6 else f"about 1 in {once_in:,.0f}"
        return (
            f"If everyone worked alone, {share} classes of {self.students:,} would have a pair "
            "this alike."
        )


def similar(course: CourseFolder, name: str, out: AnyPath | None = None) -> Similarity:
    """Return the pairs whose work is more alike than chance explains. No mark changes.

    With `out`, also write there a page that shows each pair side by side.
    """
    state, table = open_class(course, name), read_grade_table(course, name)
    marked = {own.attempt: own.result for own in table.scores if own.attempt and own.result}
    if not marked:
        raise EtudeError(f"Nothing has been marked for `{name}`. Run `etude grade {name}` first.")
    found = _compare(state, marked)
    if out is not None:
        title, students = f"{table.title}: similar work", state.roster.students
        shown = {"found": found, "pairs": found.pairs[:MOST_SHOWN], "students": students}
        write_whole(Path(out), page(course.bank, "similar", title, **shown).encode())
    return found


def _compare(state: ClassState, marked: Mapping[Attempt, Result]) -> Similarity:
    """Partners have one attempt between them, so they are never compared."""
    keys: dict[str, dict[str, str]] = {}
    functions: dict[str, list[Function]] = {}
    handouts: dict[str, list[str]] = {}
    drawn: dict[str, Iterable[StoredVariant]] = {}
    examples: dict[str, Variant] = {}  # one of each problem, since building all would be slow
    for work in state.stored_attempts(marked):
        student, variants = work.attempt.student, (work.stored_variants or {}).values()
        keys[student], drawn[student] = _key_digests(variants), variants
        functions[student] = list(functions_in(_code_in(work.submission.readable)))
        if owners := _classmates_handouts(state, work):
            handouts[student] = owners
        for stored in (each for each in variants if each.problem not in examples):
            examples[stored.problem] = state.context.variant(stored)
    for owner, own in state.variants_by_owner.items():
        # Somebody may have answered the variant of a student who handed nothing in.
        if owner in state.roster.students and keys.keys().isdisjoint(state.policy.team(owner)):
            keys[owner], functions[owner] = _key_digests(own.values()), []
    answers = ClassAnswers(
        {attempt.student: result for attempt, result in marked.items()},
        keys,
        {v.variable(name): part for v in examples.values() for name, part in v.parts.items()},
        {problem: variant.problem.title for problem, variant in examples.items()},
    )

    def pairs_given(variants: Collection[Variant]) -> list[Pair]:
        starter, reference = (
            chain.from_iterable(functions_in(_given_code(each, solved)) for each in variants)
            for solved in (False, True)
        )
        code = ClassCode(functions, starter, reference)
        return unlikely_pairs(
            {student: [*answers.pieces(student), *code.pieces(student)] for student in keys},
            {student: chain(answers.held(student), code.held[student]) for student in keys},
        )

    pairs = pairs_given(examples.values())
    # Each model has its own starter and reference. Only those of the listed students are built.
    listed = dict.fromkeys(
        each for pair in pairs[:MOST_SHOWN] for each in (pair.first, pair.second)
    )
    stored_variants = (each for student in listed for each in drawn.get(student, ()))
    if modelled := [each for each in stored_variants if _has_code_by_model(examples[each.problem])]:
        pairs = pairs_given([*examples.values(), *map(state.context.variant, modelled)])
    return Similarity(len(marked), pairs, dict(sorted(handouts.items())))


def _has_code_by_model(variant: Variant) -> bool:
    has_code = variant.homework or any(part.code for part in variant.parts.values())
    return bool(variant.problem.models and has_code)


def _classmates_handouts(state: ClassState, work: AttemptToGrade) -> list[str]:
    """Return the students, other than partners, whose handout ids are in the files."""
    ids, own = handout_ids_in(work.submission.texts), state.policy.team(work.attempt.student)
    owners = {owner for name, owner, _ in ids if name == state.name}
    return sorted((owners & state.roster.students.keys()) - {*own, work.variant_owner})


def _key_digests(variants: Iterable[StoredVariant]) -> dict[str, str]:
    parts = (part for each in variants if each.record for part in each.record.parts)
    return {part.variable: part.key for part in parts if part.key}


def _code_in(files: Mapping[str, bytes]) -> dict[str, bytes]:
    code = (each for each in files.items() if each[0].lower().endswith((".py", ".ipynb")))
    return {name: content for name, content in code if may_be_code(name, content)}


def _given_code(variant: Variant, solved: bool) -> dict[str, bytes]:
    """Return a problem's code as students get it, or as it is solved."""
    files = {
        f"{name}.py": str(
            variant.solution(name) if solved else part.starter(variant.variable(name))
        ).encode()
        for name, part in variant.parts.items()
        if part.code
    }
    if homework := variant.homework:
        files |= homework.solved if solved else {**homework.supplied, **homework.starter}
    return _code_in(files)
