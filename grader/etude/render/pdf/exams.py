"""Printing one student's exam, or those of a whole class."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.parallel import parallel_map
from etude.render.pdf import typesetter
from etude.render.pdf.document import Document, document
from etude.render.pdf.extras import extra
from etude.render.pdf.fonts import typst_has_run
from etude.render.pdf.layout import Layout, common

Task = TypeVar("Task")


def exam_pdf(
    bank: ProblemBank,
    assigned: StudentAssignment,
    solved: bool = False,
    layout: Layout | None = None,
) -> bytes:
    """Return an exam, or its key. A `layout` shared with other exams aligns their boxes."""
    extra("typst")
    written = document(bank, assigned, solved)
    if solved:
        return typesetter.typeset(bank, written, None)
    return typesetter.typeset(bank, written, layout or typesetter.measured(bank, written))


def measure(bank: ProblemBank, assigned: StudentAssignment) -> Layout:
    """Return the heights that an exam needs. No figure is drawn."""
    return typesetter.measured(bank, document(bank, assigned, solved=False, drawn=False))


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
        pdfs = parallel_map(partial(typesetter.typeset, bank, layout=layout), documents, jobs)
    for done, pdf in enumerate(pdfs, 1):
        progress("Printing", done, len(tasks))
        yield pdf


def _key(
    bank: ProblemBank, make_assignment: Callable[[Task], StudentAssignment], task: Task
) -> bytes:
    return exam_pdf(bank, make_assignment(task), solved=True)


def _prepare(
    bank: ProblemBank, make_assignment: Callable[[Task], StudentAssignment], task: Task
) -> tuple[Document, Layout]:
    written = document(bank, make_assignment(task), solved=False)
    return written, typesetter.measured(bank, written)
