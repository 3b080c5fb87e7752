"""Finding the one file of a submission that holds the answers, and what goes with it."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from etude.errors import with_and
from etude.problem.marks import Attachment, Essay
from etude.submissions.cells import BadFile, Cell, read_cells
from etude.submissions.contents import (
    is_named_as_code,
    is_notebook,
    is_other_archive,
    media_type,
    text_of,
)
from etude.submissions.editors import editor_name, with_private_helpers
from etude.submissions.essays import attachments_among, prose_marker, written_for
from etude.submissions.filenames import all_names, files_beside, main_name
from etude.submissions.intake import Submission
from etude.submissions.packages import as_package
from etude.submissions.source import StudentSource
from etude.submissions.statements import ANYTHING

_TEST_FILE = re.compile(r"(conftest|test_.*|.*_test)\.py", re.IGNORECASE)
_TIMED = re.compile(r"^[ \t]*# +(%time [\w, ]+=.{0,60}|[\w, ]+= *%time .{0,60})", re.M)
_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(.+)", re.M)
_RUNS_A_FILE = re.compile(
    r"^[^#\n]*?(?:%run\b|_magic\(.run\b|\bexec\(|\brun_path\(|\bimport_module\(|!python)(.*)", re.M
)


@dataclass(frozen=True)
class ParsedSubmission:
    source: StudentSource
    attachments: tuple[Attachment, ...] = ()  # files that may be a manual part's answer
    doubts: tuple[str, ...] = ()
    name: str = ""  # the main file's name, as the student had it
    # Every other file, by its path from the main file's folder. See `files_beside`.
    files: Mapping[str, bytes] = field(default_factory=dict)
    data: tuple[Attachment, ...] = ()  # files that are an answer only if the answer names them
    typed: Mapping[str, str] = field(default_factory=dict)  # the fields that are not code

    def essay(self, variable: str, assigned: object) -> Essay | None:
        """Gather a manual part's prose and pictures from wherever the student put them."""
        texts, images = written_for(variable, self.source.cells)
        typed = [assigned] if isinstance(assigned, str) and assigned.strip() else []
        text = "\n\n".join(typed + texts)

        def is_named(file: Attachment) -> bool:
            return variable in file.name or any(name in text for name in all_names(file.name))

        # A scan that nobody named may still be the answer, and a person must see it.
        images += list(filter(is_named, self.attachments)) or self.attachments
        images += filter(is_named, self.data)
        return Essay(text, tuple(images)) if text or images else None


def open_work(
    submission: Submission, expected: Collection[str], like: str = ""
) -> ParsedSubmission:
    """Pick the file with the answers, or raise `BadFile` where a person must.

    `like` is code that staff have corrected. The file most like it is then the one.
    """
    if submission.typed is not None:
        return _open_typed(submission, expected)
    sources, unread = _read_sources(submission, expected)
    doubts = [*(f"Refused {refusal}." for refusal in submission.refused), *unread]
    if like and (unread or not sources):  # a person must look for written answers in these
        files = submission.files
        attached = (Attachment(name, media_type(name, data), data) for name, data in files.items())
        return ParsedSubmission(StudentSource([], expected), tuple(attached), files=files)
    if not sources:
        names = ", ".join(sorted(submission.files)[:5])
        found = f"There is no notebook or .py file, only {names}." if names else "It is empty."
        raise BadFile(" ".join(doubts) or f"The submission cannot be marked. {found}")

    if (
        len(sources) > 1
        and not like
        and (package := as_package(sources, submission.files, expected))
    ):
        source, files = package
        others = {k: v for k, v in submission.files.items() if k not in sources}
        scans = tuple(
            file for file, is_answer in attachments_among(others, "", (), "") if is_answer
        )
        return ParsedSubmission(source, scans, tuple(doubts), "answers.py", files)

    main = _most_like(like, sources) if like else _choose(sources, expected)
    source = sources[main]
    if len(submission.files) == 1:
        doubts += _doubts(main, source, expected, [])
        return ParsedSubmission(source, doubts=tuple(doubts), name=main_name(main))

    code = "\n".join(each.code for each in sources.values())
    files = files_beside(main, submission.files, code)
    # A notebook that holds only prose is an essay like any other.
    others = {
        name: content
        for name, content in submission.files.items()
        if name not in sources or (name != main and _is_prose(name, sources[name]))
    }
    found_files = list(attachments_among(others, main, source.cells, code))
    attachments = [file for file, may_be_answer in found_files if may_be_answer]
    data = tuple(file for file, may_be_answer in found_files if not may_be_answer)
    doubts += _doubts(main, source, expected, attachments)
    return ParsedSubmission(source, tuple(attachments), tuple(doubts), main_name(main), files, data)


def _read_sources(
    submission: Submission, expected: Collection[str]
) -> tuple[dict[str, StudentSource], list[str]]:
    """Return the notebooks and scripts by name, and why any of them cannot be read."""
    sources: dict[str, StudentSource] = {}
    notes: dict[str, StudentSource] = {}  # other text that has lines of Python in it
    unread = []
    for name, content in sorted(submission.sources.items()):
        is_code = any(map(is_named_as_code, all_names(name)))
        if not is_code:
            text = text_of(content) or ""
            is_code = is_notebook(text) or "etude-handout:" in text
            if not is_code and not any(variable in text for variable in expected):
                continue
        try:
            found = sources if is_code else notes
            found[name] = StudentSource(read_cells(name, content), expected)
        except BadFile as error:
            unread += [str(error)] * is_code
    if notes:  # they count only where they answer something that the code does not
        known = {name for source in sources.values() for name in _defined(source, expected)}
        sources |= {name: each for name, each in notes.items() if _defined(each, expected) - known}
    return sources, unread


def _open_typed(submission: Submission, expected: Collection[str]) -> ParsedSubmission:
    """Make a cell of each code field, which keeps the editor's line numbers."""
    fields, code = submission.typed or {}, submission.code_fields
    editors = with_private_helpers({name: fields[name] for name in code})
    cells = [Cell(editor_name(name, code), True, text) for name, text in editors.items()]
    cells += [Cell("the page", False, submission.handout_id)]
    source = StudentSource(cells, expected)
    typed = {name: text for name, text in fields.items() if name not in code}
    has_answers = typed or {ANYTHING, *expected} & source.names
    doubts = () if has_answers else ("What was typed defines none of the answers.",)
    files = submission.files.items()
    figures = tuple(Attachment(name, media_type(name, data), data) for name, data in files)
    return ParsedSubmission(source, doubts=doubts, data=figures, typed=typed)


def _doubts(
    main: str, source: StudentSource, expected: Collection[str], attachments: list[Attachment]
) -> Iterator[str]:
    """Yield each reason to think that answers are somewhere that etude cannot read."""
    if not _is_handout(source):
        if ANYTHING not in source.names and not set(expected) & set(source.names):
            yield f"{main} defines none of the answers."
        elif not is_named_as_code(main) and any(statement.error for statement in source.statements):
            yield f"{main} is only partly Python, and the rest may hold answers."
    elif len(source.cells) == 1 and _has_lost_text(source, expected):
        yield f"{main} was exported without its text cells, which may have held written answers."
    is_export = any(cell.line > 1 for cell in source.cells)
    if is_export and (timed := _TIMED.search(source.code)):
        yield f"In {main}, either the student or the export commented out `{timed[1]}`."
    for file in attachments:
        if is_other_archive(file.content):
            yield f"{file.name} is an archive that etude cannot unpack. Only zips are opened."
    if attachments and ANYTHING not in source.names and not _has_answers(source, expected):
        # The handout names its own files, and a file that is named after a part goes with it.
        text = "\n".join(cell.source for cell in source.cells)
        for name in (file.name for file in attachments):
            if name not in text and prose_marker(PurePosixPath(name).stem) not in text:
                yield f"{main} has no answers, but {name} may."
                break


def _has_lost_text(source: StudentSource, expected: Collection[str]) -> bool:
    """Say whether a handout has its last cell, but none of its questions and not every answer."""
    text = source.cells[0].source
    has_only_code = "_ETUDE_MANIFEST" in text and "Before you hand in" not in text
    return has_only_code and not set(expected) <= set(source.names)


def _most_like(code: str, sources: dict[str, StudentSource]) -> str:
    lines = set(code.splitlines())
    return min(sources, key=lambda name: len(lines ^ set(sources[name].code.splitlines())))


def _choose(sources: dict[str, StudentSource], expected: Collection[str]) -> str:
    if len(sources) == 1:
        return next(iter(sources))
    helpers = _helpers(sources)
    candidates = [name for name in sources if name not in helpers]
    answered = [name for name in candidates if _has_answers(sources[name], expected)]
    if not answered and not any(
        _is_handout(sources[name]) or ANYTHING in sources[name].names for name in candidates
    ):  # a file that only uses the others is a test of them
        candidates = list(sources)
        answered = [name for name in candidates if _has_answers(sources[name], expected)]
    prose = {name: _prose(sources[name], expected) for name in candidates}
    if len({_substance(sources[name]) for name in answered}) > 1 or any(
        len({prose[name][variable] for name in answered} - {""}) > 1 for variable in expected
    ):
        raise BadFile(f"{with_and(answered)} hold different answers. Which one counts?")

    def fitness(name: str) -> tuple[bool, int, bool]:
        written = sum(map(bool, prose[name].values()))
        return _is_handout(sources[name]), written, name.lower().endswith(".ipynb")

    return max(answered or candidates, key=fitness)


def _helpers(sources: dict[str, StudentSource]) -> set[str]:
    """Return the files that another one imports or runs, and the student's own tests."""
    used = {name: _used_by(source) for name, source in sources.items()}
    handouts = {name for name, source in sources.items() if _is_handout(source)}
    helpers = set()
    for name in sources:
        path = PurePosixPath(name)
        names = all_names(path.parent.name if path.stem == "__init__" else path.name)
        stems = {PurePosixPath(each).stem for each in names}
        users = {other for other in sources if other != name and stems & used[other]}
        # A script that tries the handout out does not take its place.
        if users & handouts if name in handouts else users or _TEST_FILE.fullmatch(names[-1]):
            helpers.add(name)
    return helpers


def _used_by(source: StudentSource) -> set[str]:
    """Return the words that may name a file which a script imports or runs."""
    imports = _IMPORT.findall("\n".join(statement.source for statement in source.statements))
    words = set(re.findall(r"\w+", " ".join(map(" ".join, imports))))
    for rest in _RUNS_A_FILE.findall(source.code):
        paths = [*re.findall(r"[^\s\"'(),]+", rest), *re.findall(r"[\"']([^\"']+)[\"']", rest)]
        words |= {PurePosixPath(path.replace("\\", "/")).stem for path in paths}
    return words


def _defined(source: StudentSource, expected: Collection[str]) -> set[str]:
    return {name for name in expected if name in source.names and source.definition(name)}


def _has_answers(source: StudentSource, expected: Collection[str]) -> bool:
    cells = source.cells
    marked = (name for name in expected if any(prose_marker(name) in c.source for c in cells))
    return bool(_defined(source, expected)) or any(any(written_for(name, cells)) for name in marked)


def _prose(source: StudentSource, expected: Collection[str]) -> dict[str, str]:
    """Return the letters and digits of each written answer, which an export leaves as they were."""
    texts = {name: "".join(written_for(name, source.cells)[0]) for name in expected}
    return {name: re.sub(r"!\[.*?]\(.*?\)|\W", "", text) for name, text in texts.items()}


def _is_prose(name: str, source: StudentSource) -> bool:
    is_text = bool(source.cells) and not name.lower().endswith(".py")
    return is_text and not source.code.strip()


def _substance(source: StudentSource) -> tuple[str, ...]:
    """Return what a notebook and its own export to `.py` have in common."""
    kept = (each for each in source.statements if not isinstance(each.node, ast.Expr | ast.Pass))
    return tuple(statement.source.strip() for statement in kept)


def _is_handout(source: StudentSource) -> bool:
    return any("etude-handout:" in cell.source for cell in source.cells)
