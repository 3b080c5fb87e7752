"""Making a class's handouts from its stored variants."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.course.class_state import Progress
from etude.course.handout_writer import HandoutWriter
from etude.course.variants import HandoutCopy, require_whole
from etude.gradebook.folder import CourseFolder
from etude.parallel import parallel_map
from etude.render.handout import Format, handout_files, solved_answers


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
        from etude.render.pdf.data import LARGEST_ATTACHED  # the package is slow to import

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
    from etude.render.pdf import merged, print_class

    name, make_assignment = context.assignment.id, partial(_assignment_of, context)
    options: Any = {"solved": solved, "jobs": jobs, "progress": progress}
    pdfs = list(print_class(context.bank, make_assignment, copies, **options))
    for copy, pdf in zip(copies, pdfs, strict=True):
        yield {Path(copy.folder, f"{name}.pdf"): pdf}
    if len(pdfs) > 1:
        yield {Path(f"{name}-all.pdf"): merged(pdfs)}


def _assignment_of(context: AssignmentContext, copy: HandoutCopy) -> StudentAssignment:
    return require_whole(copy.build(context))


def _render(
    context: AssignmentContext, format: Format, solved: bool, out: Path, copy: HandoutCopy
) -> dict[Path, bytes]:
    """Return a handout without its data files, which are too large to send back for each."""
    assigned, folder = copy.build(context), out / copy.folder
    if assigned.missing and (folder / f"{assigned.assignment.id}.{format}").exists():
        return {}
    require_whole(assigned)
    answers = solved_answers(assigned) if solved else None
    files, data = handout_files(context.bank, assigned, format, answers), assigned.public_files
    return {folder / name: each for name, each in files.items() if each is not data.get(name)}
