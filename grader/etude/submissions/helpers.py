"""Prepare a student's other files for the sandbox, which imports only plain Python."""

from collections.abc import Mapping
from contextlib import suppress

from etude.sandbox.wire import NOTEBOOK_AS_PYTHON
from etude.submissions.cells import LONGEST_CODE, BadFile, read_cells
from etude.submissions.contents import text_of
from etude.submissions.statements import as_python


def runnable_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files, with modules in our Python's syntax and each notebook's code beside it."""
    prepared = dict(files)
    for name, content in files.items():
        stem, _, suffix = name.rpartition(".")
        if suffix.lower() == "py" and len(content) <= LONGEST_CODE:
            if python := as_python(text_of(content) or "", is_module=True):
                prepared[f"{stem}.py"] = python.encode(errors="replace")
        elif suffix.lower() == "ipynb":
            with suppress(BadFile):  # the submission is flagged for it
                cells = (
                    as_python(cell.source) for cell in read_cells(name, content) if cell.is_code
                )
                prepared[stem + NOTEBOOK_AS_PYTHON] = "\n".join(filter(None, cells)).encode()
    return prepared
