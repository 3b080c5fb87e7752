"""Finding the one file of a submission that holds the answers."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

from etude.problem.marks import Attachment
from etude.problem.parts.manual import Essay
from etude.submissions.cells import BadFile, Cell, read_cells
from etude.submissions.intake import Submission
from etude.submissions.script import Script

MEDIA = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
PROSE_PLACEHOLDER = "*Write here. You may paste images into this cell.*"
_TEST_FILE = re.compile(r"conftest|test_.*|.*_test")


@dataclass(frozen=True)
class Work:
    script: Script
    modules: dict[str, str]
    attachments: tuple[Attachment, ...] = ()
    doubts: tuple[str, ...] = ()

    def essay(self, variable: str, assigned: object) -> Essay | None:
        """Gather a manual part's prose and pictures from wherever the student put them."""
        texts = [assigned] if isinstance(assigned, str) and assigned.strip() else []
        images: list[Attachment] = []
        for cell in self.script.cells:
            if cell.is_code:
                named = re.search(rf"\b{variable}\b", cell.source) and "_ETUDE" not in cell.source
                images += cell.images if named else []
            elif prose_marker(variable) in cell.source:
                prose = cell.source.replace(prose_marker(variable), "").replace(
                    PROSE_PLACEHOLDER, ""
                )
                texts += [prose.strip()] if prose.strip() else []
                images += cell.images
        text = "\n\n".join(texts)
        named_files = [
            each for each in self.attachments if each.name in text or variable in each.name
        ]
        # A scan that nobody named may still be the answer, and a person must see it.
        images += named_files or self.attachments
        return Essay(text, tuple(images)) if text or images else None


def prose_marker(variable: str) -> str:
    return f"**Answer `{variable}`:**"


def open_work(submission: Submission, expected: Collection[str]) -> Work:
    """Pick the file with the answers, or raise `BadFile` where a person must."""
    scripts: dict[str, Script] = {}
    doubts = [f"Refused {refusal}." for refusal in submission.refused]
    for name, content in sorted(submission.files.items()):
        if name.lower().endswith((".ipynb", ".py")):
            try:
                script = Script(read_cells(name, content), expected)
                script.chunks  # noqa: B018 - parsed here, where a failure is this file's alone
                scripts[name] = script
            except BadFile as error:
                doubts.append(str(error))
    if not scripts:
        others = ", ".join(sorted(submission.files)[:5])
        found = f"There is no notebook or .py file, only {others}." if others else "It is empty."
        raise BadFile(" ".join(doubts) or f"The submission cannot be marked. {found}")

    main = _choose(scripts, expected)
    modules = {
        module: script.cells[0].source
        for name, script in scripts.items()
        if name != main and name.endswith(".py")
        for module in _import_names(name, main)
    }
    attachments = tuple(
        Attachment(PurePosixPath(name).name, MEDIA[suffix], content)
        for name, content in sorted(submission.files.items())
        if (suffix := PurePosixPath(name).suffix.lower()) in MEDIA
    )
    if "*" not in scripts[main].names and not set(expected) & set(scripts[main].names):
        doubts += [] if _is_handout(scripts[main]) else [f"{main} defines none of the answers."]
    return Work(scripts[main], modules, attachments, tuple(doubts))


def _import_names(file: str, main: str) -> set[str]:
    """Return a helper's own name, and its dotted path from the main file's folder."""
    path, folder = PurePosixPath(file).with_suffix(""), PurePosixPath(main).parent
    dotted = ".".join(path.relative_to(folder).parts) if path.is_relative_to(folder) else path.name
    return {path.name, dotted.removesuffix(".__init__")}


def _choose(scripts: dict[str, Script], expected: Collection[str]) -> str:
    if len(scripts) == 1:
        return next(iter(scripts))

    def is_support(name: str) -> bool:
        path = PurePosixPath(name)
        stem = path.parent.name if path.stem == "__init__" else path.stem
        imported = any(stem in other.imports for key, other in scripts.items() if key != name)
        tests = _TEST_FILE.fullmatch(stem) and not _is_handout(scripts[name])
        return name.lower().endswith(".py") and bool(imported or tests)

    candidates = [name for name in scripts if not is_support(name)] or list(scripts)
    answered = [name for name in candidates if _has_answers(scripts[name], expected)]
    if len({_substance(scripts[name]) for name in answered}) > 1:
        raise BadFile(f"{' and '.join(answered)} hold different answers. Which one counts?")
    return max(
        answered or candidates,
        key=lambda name: (_is_handout(scripts[name]), name.lower().endswith(".ipynb")),
    )


def _has_answers(script: Script, expected: Collection[str]) -> bool:
    defined = any(name in script.names and script.definition(name) for name in expected)
    work = Work(script, {})
    written = any(work.essay(name, None) for name in expected if _is_marked(script.cells, name))
    return defined or written


def _is_marked(cells: Collection[Cell], variable: str) -> bool:
    return any(prose_marker(variable) in cell.source for cell in cells if not cell.is_code)


def _substance(script: Script) -> tuple[str, ...]:
    """Return what a notebook and its own export to `.py` have in common."""
    kept = (chunk for chunk in script.chunks if not isinstance(chunk.node, ast.Expr | ast.Pass))
    return tuple(chunk.source.strip() for chunk in kept)


def _is_handout(script: Script) -> bool:
    return any("etude-handout:" in cell.source for cell in script.cells)
