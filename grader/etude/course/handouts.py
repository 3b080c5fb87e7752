"""Drawing, storing and writing a class's handouts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import structs

from etude.assignment.definition import Assignment
from etude.assignment.drawing import VariantDrawer, draw_shared_data, newest, require_equal_pools
from etude.assignment.stored import StoredVariant
from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.assignment.updates import with_options, with_points, with_problems
from etude.assignment.versions import version_of, version_owners
from etude.course.handout_writer import HandoutWriter
from etude.errors import EtudeError, suggestion
from etude.gradebook.folder import CourseFolder
from etude.parallel import parallel_map
from etude.render.handout import Format, handout_files, solved_answers
from etude.render.pdf import merged, print_class
from etude.render.pdf.data import LARGEST_ATTACHED
from etude.roster import NOBODY, Student, file_name

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class HandoutCopy:
    """One handout to write: a student's, or a version's, which bears no name."""

    student: Student
    variant_owner: str
    stored_variants: StoredVariants

    @property
    def folder(self) -> str:
        return file_name(self.student.id) or f"version-{version_of(self.variant_owner)}"


def draw_variants(
    course: CourseFolder,
    name: str,
    *,
    versions: int | None = None,
    only: Sequence[str] = (),
    redraw: Collection[str] | None = None,
    update: bool = False,
    allow_missing: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[list[HandoutCopy], int]:
    """Draw and store what is missing. Return the copies, and how many variants are new.

    `redraw` names problems to draw afresh, and all of them if it is empty. `update` adopts the
    files' points and settings. With `allow_missing`, a new variant may have parts that the
    class got and that can no longer be posed.
    """
    stored, held = course.context(name), course.store.variants(name)
    given = stored.assignment
    recipients = _recipients(course, name, versions or given.versions, only)
    variant_owners = dict.fromkeys(variant_owner for _, variant_owner in recipients)
    # The class keeps its problems, inputs and files unless everybody's variant is replaced.
    adopt = redraw is not None and (not only or held.keys() <= variant_owners.keys())
    today = course.bank.assignment(name, given.problems) if adopt or update else given
    known = {*given.problems, *(today.problems if adopt else ())}
    for problem in set(redraw or ()) - known:
        hint = suggestion(problem, known)
        raise EtudeError(f"`{name}` has no problem `{problem}` to redraw. {hint}")
    again = () if redraw is None else redraw or known
    assignment = with_options(given, today) if update else given
    if adopt:
        assignment = with_problems(assignment, today, redraw) if redraw else today
    changed = _with_points(course, stored, today, held, jobs) if update else {}
    held |= changed
    drawer = _drawer(course, replace(stored, assignment=assignment), held, again if adopt else ())
    tasks, drawn = (
        [(variant_owner, held.get(variant_owner, {})) for variant_owner in variant_owners],
        0,
    )
    variants_by_owner = parallel_map(partial(_draw, drawer, again, allow_missing), tasks, jobs)
    for done, (variant_owner, stored_variants) in enumerate(variants_by_owner, 1):
        if stored_variants != held.get(variant_owner):
            changed[variant_owner] = stored_variants
            drawn += 1
        progress("Drawing", done, len(tasks))
    new = {id: each for id, each in drawer.context.shared_data.items() if id < 0}
    course.store.save_variants(name, new, changed, assignment)
    # From the store again, so that no handout can show what was not stored.
    held = course.store.variants(name)
    return [
        HandoutCopy(student, variant_owner, held[variant_owner])
        for student, variant_owner in recipients
    ], drawn


def _with_points(
    course: CourseFolder,
    context: AssignmentContext,
    today: Assignment,
    held: Mapping[str, StoredVariants],
    jobs: int | None,
) -> dict[str, dict[str, StoredVariant]]:
    require_equal_pools(course.bank, today, course.secret, context.assignment.problems)
    return dict(
        parallel_map(partial(_variants_with_points, context, today), list(held.items()), jobs)
    )


def _variants_with_points(
    context: AssignmentContext, today: Assignment, task: tuple[str, StoredVariants]
) -> tuple[str, dict[str, StoredVariant]]:
    variant_owner, stored_variants = task
    return variant_owner, {
        name: structs.replace(stored, record=with_points(context.variant(stored), today))
        for name, stored in stored_variants.items()
    }


def _recipients(
    course: CourseFolder, name: str, versions: int | None, only: Sequence[str]
) -> list[tuple[Student, str]]:
    if not versions:
        policy = course.policy(name)
        return [(student, policy.team(student.id)[0]) for student in course.students(only)]
    if only:
        raise EtudeError(f"`{name}` comes in versions, which belong to no one student.")
    return [(NOBODY, variant_owner) for variant_owner in version_owners(versions)]


def write_handouts(
    course: CourseFolder,
    name: str,
    copies: Sequence[HandoutCopy],
    out: Path,
    *,
    format: Format | Literal["pdf"] = "ipynb",
    solved: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> list[Path]:
    """Write the files. Return those that were left alone, because someone has edited them."""
    context, writer = course.context(name), HandoutWriter(course.store)
    if format == "pdf":
        for files in _printed(context, copies, solved, jobs, progress):
            writer.write({out / file: content for file, content in files.items()}, {})
        beside = {
            out / copy.folder / file: content
            for copy in copies
            for file, content in _data_files(context, copy.stored_variants).items()
            if len(content) > LARGEST_ATTACHED
        }
        writer.write({}, beside)
        return writer.edited
    rendered = parallel_map(partial(_render, context, format, solved, out), copies, jobs)
    handouts, done = zip(copies, rendered, strict=True), 0
    while batch := list(islice(handouts, 50)):
        writer.write(
            {path: content for _, files in batch for path, content in files.items()},
            {
                out / copy.folder / file: content
                for copy, files in batch
                if files
                for file, content in _data_files(context, copy.stored_variants).items()
            },
        )
        done += len(batch)
        progress("Writing", done, len(copies))
    return writer.edited


def _data_files(context: AssignmentContext, stored_variants: StoredVariants) -> dict[str, bytes]:
    used = (context.shared_data[stored.shared_data] for stored in stored_variants.values())
    return {
        file: shared_data.files[file]
        for problem, shared_data in used
        for file in shared_data.public_names(context.bank, problem)
    }


def _printed(
    context: AssignmentContext,
    copies: Sequence[HandoutCopy],
    solved: bool,
    jobs: int | None,
    progress: Progress,
) -> Iterator[dict[Path, bytes]]:
    name, make_assignment = context.assignment.id, partial(_assignment_of, context)
    options: Any = {"solved": solved, "jobs": jobs, "progress": progress}
    pdfs = list(print_class(context.bank, make_assignment, copies, **options))
    for copy, pdf in zip(copies, pdfs, strict=True):
        yield {Path(copy.folder, f"{name}.pdf"): pdf}
    if len(pdfs) > 1:
        yield {Path(f"{name}-all.pdf"): merged(pdfs)}


def _assignment_of(context: AssignmentContext, copy: HandoutCopy) -> StudentAssignment:
    return whole(context.for_student(copy.student, copy.stored_variants, copy.variant_owner))


def whole(assigned: StudentAssignment) -> StudentAssignment:
    """Return a paper that is fit to hand out, or else raise."""
    if assigned.missing:
        raise EtudeError(
            f"`{assigned.assignment.id}` cannot be handed out as it was built. "
            f"{' '.join(assigned.missing)} Restore the problem's files, or build with --redraw."
        )
    return assigned


def assignment_for(course: CourseFolder, name: str, student_id: str) -> StudentAssignment:
    """Return a student's paper as stored, or else as `build` would draw it. Nothing is stored.

    A problem's name gives that problem alone, from the one assignment in which the student has it.
    """
    (student,) = course.students([student_id])
    if not course.has_assignment(name):
        return _one_problem(course, course.bank.problem(name).id, student)
    context, variants_by_owner = course.context(name), course.store.variants(name)
    drawer = _drawer(course, context, variants_by_owner)
    versions = drawer.context.assignment.versions
    if versions and versions > 1:
        raise EtudeError(
            f"`{name}` comes in versions. See them with `etude build {name} --solved`."
        )
    variant_owner = version_owners(1)[0] if versions else course.policy(name).team(student.id)[0]
    return whole(
        drawer.context.for_student(
            student,
            drawer.draw(variant_owner, variants_by_owner.get(variant_owner, {})),
            variant_owner,
        )
    )


def _one_problem(course: CourseFolder, problem: str, student: Student) -> StudentAssignment:
    variants_by_owner = {name: course.store.variants(name) for name in course.store.handed_out()}
    holding = [
        name
        for name, stored_variants in variants_by_owner.items()
        if problem in stored_variants.get(student.id, {})
    ]
    if len(holding) != 1:
        raise EtudeError(
            f"`{student.id}` has `{problem}` in {len(holding)} assignments. Name the assignment."
        )
    assigned = assignment_for(course, holding[0], student.id)
    own = tuple(variant for variant in assigned.variants if variant.problem.id == problem)
    return replace(assigned, variants=own)


def _drawer(
    course: CourseFolder,
    stored: AssignmentContext,
    held: Mapping[str, StoredVariants],
    renew: Collection[str] = (),
) -> VariantDrawer:
    new = draw_shared_data(course.bank, stored.assignment, course.secret, stored.shared_data, renew)
    listed = stored.assignment.problems
    used = {id: each for id, each in {**stored.shared_data, **new}.items() if each[0] in listed}
    replace(stored, shared_data=used).public_files  # noqa: B018 - refuses clashing names in time
    context = replace(stored, shared_data={**stored.shared_data, **new})
    examples = {
        name: stored_variant
        for stored_variants in held.values()
        for name, stored_variant in stored_variants.items()
        if stored_variant.shared_data == newest(context.shared_data, name)
    }
    return VariantDrawer(context, course.secret, examples)


def _draw(
    drawer: VariantDrawer,
    redraw: Collection[str],
    allow_missing: bool,
    task: tuple[str, StoredVariants],
) -> tuple[str, dict[str, StoredVariant]]:
    variant_owner, held = task
    stored_variants = drawer.draw(variant_owner, held, redraw)
    if stored_variants != held:
        assigned = drawer.context.for_student(
            NOBODY, stored_variants
        )  # one that cannot be posed must not be stored
        if not allow_missing:
            whole(assigned)
    return variant_owner, stored_variants


def _render(
    context: AssignmentContext, format: Format, solved: bool, out: Path, copy: HandoutCopy
) -> dict[Path, bytes]:
    """Return a handout without its data files, which are too large to send back for each."""
    assigned, folder = (
        context.for_student(copy.student, copy.stored_variants, copy.variant_owner),
        out / copy.folder,
    )
    if assigned.missing and (folder / f"{assigned.assignment.id}.{format}").exists():
        return {}
    answers = solved_answers(whole(assigned)) if solved else None
    files, data = (
        handout_files(context.bank, whole(assigned), format, answers),
        assigned.public_files,
    )
    return {folder / name: each for name, each in files.items() if each is not data.get(name)}
