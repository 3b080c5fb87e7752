"""Running Typst on a document, with the course's layout file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.render.pdf.document import BLANK, Document
from etude.render.pdf.extras import extra
from etude.render.pdf.fonts import fonts
from etude.render.pdf.layout import Layout
from etude.render.pdf.literals import literal

_HERE = Path(__file__).parent
_READ = {".typ", ".svg", ".png", ".jpg"}  # a layout may show a logo


def measured(bank: ProblemBank, document: Document) -> Layout:
    files = _files(bank, document, "heights(exam)") | dict.fromkeys(document.figures, BLANK)
    with _explained(bank):
        compiler = extra("typst").Compiler(files, font_paths=fonts())
        sections = json.loads(compiler.query("<heights>", field="value", one=True))
    return Layout(tuple(map(tuple, sections)))


def typeset(bank: ProblemBank, document: Document, layout: Layout | None) -> bytes:
    """Return the PDF. Without a layout the text flows freely, as a key's does."""
    call = f"placed(exam, {literal(layout.sections)})" if layout else "flowing(exam)"
    attached = {f"attached-{k}": file for k, file in enumerate(document.attachments.values())}
    files = _files(bank, document, call) | document.figures | attached
    with _explained(bank):
        return extra("typst").compile(files, format="pdf", font_paths=fonts())


def _files(bank: ProblemBank, document: Document, call: str) -> dict[str, bytes]:
    main = (
        '#import "fitting.typ": *\n#import "pages.typ": heights, placed, flowing\n'
        f"#let exam = {document.source}\n#{call}"
    )
    folders = [*(root / "templates/layouts" for root in reversed(bank.roots)), _HERE]
    paths = [path for folder in folders for path in folder.glob("*") if path.suffix in _READ]
    files = {path.name: path.read_bytes() for path in paths}
    return files | {"main.typ": main.encode()}


@contextmanager
def _explained(bank: ProblemBank) -> Iterator[None]:
    typst = extra("typst")
    try:
        yield
    except (typst.TypstError, RuntimeError) as error:
        layout = bank.find("templates/layouts/exam.typ")
        raise EtudeError(f"The exam could not be typeset with {layout}: {error}") from error
