"""Finding what a student wrote, drew or attached for a part that a person marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from etude.problem.marks import Attachment
from etude.submissions.cells import Cell
from etude.submissions.contents import DOWNLOAD, media_type
from etude.submissions.filenames import all_names, plainest
from etude.submissions.intake import is_receipt

PROSE_PLACEHOLDER = "*Write here. You may paste images into this cell.*"
# How the handout's own text starts again after an answer: a part, a problem or the closing words.
_NEXT_QUESTION = re.compile(
    r"^(\*\*\d+\.\d+\*\* \(|## \d+\. .*points?\)$|## Before you hand in|\*\*Answer `)", re.M
)
_FOR_PROGRAMS = re.compile(
    r".*\.(npy|npz|pkl|pickle|joblib|pt|pth|ckpt|h5|hdf5|keras|onnx|safetensors|mat|parquet|db"
    r"|sqlite|pyc|log|toml|ya?ml|ini|cfg|lock|iml)|requirements.*\.txt|\.\w+",
    re.IGNORECASE,
)
# Code may well name one of these, to save it or to show it, and it is still for a person.
_FOR_PEOPLE = re.compile(
    r".*\.(docx?|odt|rtf|pages|pptx?|tex|hei[cf]|avif|webp|tiff?|bmp|svg|eps)", re.IGNORECASE
)


def prose_marker(variable: str) -> str:
    return f"**Answer `{variable}`:**"


def written_for(variable: str, cells: Sequence[Cell]) -> tuple[list[str], list[Attachment]]:
    """Return the paragraphs and the pictures that the cells hold for a manual part."""
    marker, texts, images = prose_marker(variable), list[str](), list[Attachment]()
    for place, cell in enumerate(cells):
        if cell.is_code and "_ETUDE" not in cell.source:
            images += cell.images if re.search(rf"\b{variable}\b", cell.source) else []
        if marker not in cell.source:
            continue
        answer = [cell]
        if not (prose := _prose(cell, marker)) and not cell.images and not _runs_on(cell, marker):
            # The answer may be in cells that the student added below.
            answer += takewhile(_is_added_text, cells[place + 1 :])
            prose = "\n\n".join(each.source for each in answer[1:]).strip()
        texts += [prose] if prose else []
        images += [image for each in answer if not each.is_code for image in each.images]
    return texts, images


def _is_added_text(cell: Cell) -> bool:
    return not cell.is_code and not _NEXT_QUESTION.match(cell.source)


def _runs_on(cell: Cell, marker: str) -> bool:
    return bool(_NEXT_QUESTION.search(cell.source.partition(marker)[2]))


def _prose(cell: Cell, marker: str) -> str:
    """Return a cell's answer, without the questions that an export joined to it."""
    before, _, after = cell.source.partition(marker)
    if cell.is_code:  # the student changed the cell's type, or the export is of an unknown kind
        before, after = "", re.sub(r"(?m)^# ?", "", after)
    if _NEXT_QUESTION.search(before):
        before = re.split(r"(?m)^> A person marks this part.*", before)[-1]
        before = "" if _NEXT_QUESTION.search(before) else before
    after = _NEXT_QUESTION.split(after.replace(marker, ""), 1)[0]
    return (before + after).replace(PROSE_PLACEHOLDER, "").strip()


def attachments_among(
    files: Mapping[str, bytes], main: str, cells: Sequence[Cell], code: str
) -> Iterator[tuple[Attachment, bool]]:
    """Yield each file, and whether it may be an answer even though no answer names it."""
    text = "\n".join(cell.source for cell in cells)
    # The handout lists its own data files, and its page is named after the assignment.
    used = "\n".join([re.sub(r"(?m)(^|\s)#.*", "", code), *re.findall(r"- Keep .* folder", text)])
    used = used.replace("\\", "")
    stems = [PurePosixPath(plainest(main)).stem, *re.findall(r"etude-handout:([\w.-]+)/", text)]
    pages = {f"{stem}.html" for stem in stems}
    for path, content in sorted(files.items()):
        name, kind = PurePosixPath(path).name, media_type(path, content)
        if kind != DOWNLOAD or (content and _FOR_PEOPLE.fullmatch(name)):
            yield Attachment(name, kind, content), True
        elif _has_content(name, content) and not is_receipt(name, content):
            names = all_names(name)
            is_data = pages.intersection(names) or _FOR_PROGRAMS.fullmatch(name)
            yield Attachment(name, kind, content), not (is_data or _is_used(path, names, used))


def _has_content(name: str, content: bytes) -> bool:
    """Moodle adds a page of online text even where the student typed none."""
    is_page = name.lower().endswith(".html") and len(content) < 1000
    return bool((re.sub(rb"<(?!img)[^<>]*>", b"", content) if is_page else content).strip())


def _is_used(path: str, names: Sequence[str], code: str) -> bool:
    """Say whether code names a file, or a pattern or a folder that may stand for it."""
    file = PurePosixPath(path)
    quoted_folders = (rf"[\"'/]{re.escape(folder)}[\"'/]" for folder in file.parent.parts[-1:])
    patterns = [rf"[*}}]{re.escape(file.suffix)}[\"']"] * bool(file.suffix)
    named = (rf"(?<![\w-]){re.escape(name)}(?![\w(])" for name in names if "." in name)
    quoted = (rf"[\"'/]{re.escape(name)}[\"']" for name in names)
    return bool(re.search("|".join([*named, *quoted, *quoted_folders, *patterns]), code, re.I))
