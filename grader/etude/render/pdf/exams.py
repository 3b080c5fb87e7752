"""Printing one student's exam, or those of a whole class."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.parallel import parallel_map
from etude.render.pdf.document import Document, document
from etude.render.pdf.extras import extra
from etude.render.pdf.fonts import typst_has_run
from etude.render.pdf.typesetter import Layout, common, measured, typeset

Task = TypeVar("Task")


def exam_pdf(bank: ProblemBank, assigned: StudentAssignment, solved: bool = False) -> bytes:
    """Return an exam, or its key."""
    extra("typst")
    written = document(bank, assigned, solved)
    return typeset(bank, written, None if solved else measured(bank, written))


def print_class(
    bank: ProblemBank,
    make_assignment: Callable[[Task], StudentAssignment],
    tasks: Sequence[Task],
    *,
    solved: bool = False,
    jobs: int | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Iterator[bytes]:
    """Yield each task's PDF, in order, with the answer boxes in the same places in all.

    `make_assignment` and the tasks go to other processes, and so must be picklable.
    """
    extra("typst")
    if typst_has_run():  # a fork would wait for ever for threads that it has not inherited
        jobs = 1
    if solved:
        pdfs = parallel_map(partial(_key, bank, make_assignment), tasks, jobs)
    else:
        prepared = []
        for each in parallel_map(partial(_prepare, bank, make_assignment), tasks, jobs):
            prepared.append(each)
            progress("Measuring", len(prepared), len(tasks))
        layout = common(layout for _, layout in prepared)
        documents = [written for written, _ in prepared]
        pdfs = parallel_map(partial(typeset, bank, layout=layout), documents, jobs)
    for done, pdf in enumerate(pdfs, 1):
        progress("Printing", done, len(tasks))
        yield pdf


def merged(pdfs: Iterable[bytes]) -> bytes:
    """Join exams for double-sided printing: each starts on a sheet of its own."""
    pypdf = extra("pypdf")
    writer = pypdf.PdfWriter()
    for pdf in pdfs:
        pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
        for page in pages:
            writer.add_page(page)
        if len(pages) % 2:
            writer.add_blank_page()
    writer.create_viewer_preferences().duplex = "/DuplexFlipLongEdge"
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def _key(
    bank: ProblemBank, make_assignment: Callable[[Task], StudentAssignment], task: Task
) -> bytes:
    return exam_pdf(bank, make_assignment(task), solved=True)


def _prepare(
    bank: ProblemBank, make_assignment: Callable[[Task], StudentAssignment], task: Task
) -> tuple[Document, Layout]:
    written = document(bank, make_assignment(task), solved=False)
    return written, measured(bank, written)
