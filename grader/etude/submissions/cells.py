"""A notebook or a Python file as a list of cells."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import Any

from etude.problem.marks import Attachment

LONGEST_CODE = 2_000_000
IMAGES = ("image/png", "image/jpeg")


class BadFile(Exception):
    """A submission cannot be read. The message gives the file and the cause."""


@dataclass(frozen=True)
class Cell:
    origin: str
    is_code: bool
    source: str
    # Pasted into the cell or drawn by it, and still in base64. Only manual parts look at them.
    encoded_images: tuple[tuple[str, str], ...] = ()

    @property
    def images(self) -> list[Attachment]:
        return [
            Attachment(f"image in {self.origin}", media_type, base64.b64decode(text + "=="))
            for media_type, text in self.encoded_images
        ]


def read_cells(name: str, content: bytes) -> list[Cell]:
    if name.lower().endswith(".ipynb"):
        try:
            notebook = json.loads(content)
            cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
        except (ValueError, RecursionError) as error:
            raise BadFile(f"{name} is cut short or damaged ({error}).") from error
        except (KeyError, TypeError, AttributeError) as error:
            raise BadFile(f"{name} is not a Jupyter notebook of format 4.") from error
    else:
        try:
            cells = [Cell(PurePosixPath(name).name, True, decode_source(content))]
        except (SyntaxError, ValueError, LookupError) as error:
            raise BadFile(f"{name} is not UTF-8 text, so Python cannot read it.") from error
    if sum(len(cell.source) for cell in cells if cell.is_code) > LONGEST_CODE:
        raise BadFile(f"{name} holds over {LONGEST_CODE // 10**6} MB of code.")
    return cells


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or "").encode(errors="replace").decode()
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    return Cell(f"cell {number}", cell["cell_type"] == "code", source, tuple(_images(cell)))


def _images(cell: dict[str, Any]) -> Iterator[tuple[str, str]]:
    bundles = [output.get("data") or {} for output in cell.get("outputs") or ()]
    for bundle in [*bundles, *(cell.get("attachments") or {}).values()]:
        yield from ((kind, "".join(bundle[kind])) for kind in IMAGES if kind in bundle)
