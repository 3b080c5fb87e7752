"""Printing one paper, or all the papers of a class."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from etude.assignment.bank import Library
from etude.assignment.student_assignment import Paper
from etude.parallel import spread
from etude.render.pdf import typesetter
from etude.render.pdf.document import Document, document
from etude.render.pdf.extras import extra
from etude.render.pdf.fonts import typst_has_run
from etude.render.pdf.layout import Layout, common

Task = TypeVar("Task")


def exam_pdf(
    library: Library, paper: Paper, solved: bool = False, layout: Layout | None = None
) -> bytes:
    """Return an exam, or its key. A `layout` shared with other papers aligns their boxes."""
    extra("typst")
    written = document(library, paper, solved)
    if solved:
        return typesetter.typeset(library, written, None)
    return typesetter.typeset(library, written, layout or typesetter.measured(library, written))


def measure(library: Library, paper: Paper) -> Layout:
    """Return the heights that a paper needs. No figure is drawn."""
    return typesetter.measured(library, document(library, paper, solved=False, drawn=False))


def print_class(
    library: Library,
    make_paper: Callable[[Task], Paper],
    tasks: Sequence[Task],
    *,
    solved: bool = False,
    jobs: int | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Iterator[bytes]:
    """Yield each task's PDF, in order, with the answer boxes in the same places in all.

    `make_paper` and the tasks go to other processes, and so must be picklable.
    """
    extra("typst")
    if typst_has_run():  # a fork would wait for ever for threads that it has not inherited
        jobs = 1
    if solved:
        pdfs = spread(partial(_key, library, make_paper), tasks, jobs)
    else:
        prepared = []
        for each in spread(partial(_prepare, library, make_paper), tasks, jobs):
            prepared.append(each)
            progress("Measuring", len(prepared), len(tasks))
        layout = common(layout for _, layout in prepared)
        documents = [written for written, _ in prepared]
        pdfs = spread(partial(typesetter.typeset, library, layout=layout), documents, jobs)
    for done, pdf in enumerate(pdfs, 1):
        progress("Printing", done, len(tasks))
        yield pdf


def _key(library: Library, make_paper: Callable[[Task], Paper], task: Task) -> bytes:
    return exam_pdf(library, make_paper(task), solved=True)


def _prepare(
    library: Library, make_paper: Callable[[Task], Paper], task: Task
) -> tuple[Document, Layout]:
    written = document(library, make_paper(task), solved=False)
    return written, typesetter.measured(library, written)
