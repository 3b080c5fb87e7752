"""The few shell commands that notebooks use on files, done in Python since no program can run."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from glob import glob

from . import differences, paths

# They show or install something. What they would print is not known.
_HARMLESS = re.compile(r"pip3?|conda|uv|apt|apt-get|nvidia-smi|lscpu|which|df|du|free|tree|chmod")
_REDIRECTIONS = ("<", ">", ">>")

RunScript = Callable[[list[str]], None]


def words_of(line: str) -> list[str]:
    """Split a line as a shell does, but for the backslashes of Windows paths."""
    lexer = shlex.shlex(re.sub(r"\\(?=\w)", "/", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        return list(lexer)
    return line.split()


def run(commands: str, run_script: RunScript) -> str | None:
    """Return what the commands print, or None where that is not known."""
    printed: list[str | None] = []
    for pipeline in re.split(r"&&|;|\n", re.sub(r"2>(&1|\S+)", "", commands)):
        text: str | None = ""
        for command in pipeline.split("|"):
            try:
                text = _redirected(words_of(command), text, run_script)
            except (OSError, ValueError, shutil.Error):  # a failed command does not stop its cell
                differences.note("command")
                text = None
        printed.append(text)
    return None if None in printed else "".join(filter(None, printed))


def _redirected(words: list[str], stdin: str | None, run_script: RunScript) -> str | None:
    files = {}
    while len(words) > 1 and words[-2] in _REDIRECTIONS:
        *words, sign, files[sign] = words
    text = _command(words, _read(files["<"]) if "<" in files else stdin, run_script)
    if (target := files.get(">") or files.get(">>")) is None:
        return text
    if text is None and target != os.devnull:
        differences.note("command")
    with open(target, "a" if ">>" in files else "w") as file:
        file.write(text or "")
    return ""


def _command(words: list[str], stdin: str | None, run_script: RunScript) -> str | None:
    if words[:1] == ["echo"]:
        return " ".join(words[1:]) + "\n" if "-e" not in words else None
    options = " ".join(word for word in words if re.fullmatch(r"-.*|\+?\d+", word))
    plain = (word for word in words if word not in options.split())
    match [path for word in plain for path in sorted(glob(word)) or [word]]:
        case ["cat" | "head" | "tail" | "wc" as name, *files]:
            text = "".join(map(_read, files)) if files else stdin
            return None if text is None else _filtered(name, options, text, files)
        case ["ls", *places]:
            names = (_listing(place) for place in places or ["."])
            return None if options else "".join(f"{name}\n" for some in names for name in some)
        case ["pwd"]:
            return os.getcwd() + "\n"
        case ["mkdir", *folders]:
            for folder in folders:
                os.makedirs(folder, exist_ok=True)
        case ["touch", *files]:
            for path in files:
                open(path, "a").close()
        case ["cp" | "mv" as how, *sources, target]:
            for source in sources:
                (shutil.copy if how == "cp" else shutil.move)(source, target)
        case ["rm", *files]:
            for path in filter(None, map(paths.existing, files)):
                (shutil.rmtree if paths.is_folder(path) else os.remove)(path)
        case ["python" | "python3", script, *_] if script.endswith(".py"):
            run_script(words[words.index(script) :])
            return None
        case [name, *rest]:
            if not _HARMLESS.fullmatch(name) and "pip" not in rest and "--version" not in options:
                differences.note("command")
            return None
    return ""


def _filtered(name: str, options: str, text: str, files: list[str]) -> str | None:
    lines = text.splitlines(keepends=True)
    count = re.fullmatch(r"(?:-n ?|-)(\+?\d+)", options or "-10")
    if name == "wc":
        return " ".join([str(text.count("\n")), *files]) + "\n" if options == "-l" else None
    if name == "cat":
        return None if options else text
    if not count or len(files) > 1:
        return None
    number = int(count[1])
    if name == "head":
        return "".join(lines[:number])
    return "".join(lines[number - 1 :] if count[1][0] == "+" else lines[len(lines) - number :])


def _listing(place: str) -> list[str]:
    names = os.listdir(place) if os.path.isdir(place) else [place] * os.path.exists(place)
    return sorted(name for name in names if name == place or name[0] != ".")


def _read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()
