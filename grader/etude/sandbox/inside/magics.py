"""What `get_ipython()` returns: the magics and shell commands that can change a value."""

import importlib
import io
import os
import re
import sys
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..wire import NOTEBOOK_AS_PYTHON
from . import commands, differences, paths
from .commands import words_of
from .helpers import Helpers
from .standins import StandIn

# These show or configure something. `reset` is here so that it cannot erase an answer.
_HARMLESS = re.compile(
    r"aimport|clear|config|debug|hist(ory)?|html|HTML|javascript|js|latex|ll|load(_ext)?|lsmagic"
    r"|markdown|matplotlib|pdb|pinfo|precision|reload_ext|reset\w*|svg|whos?|xdel|xmode|ipytest"
    r"|watermark|tensorboard|tensorflow_version"
)
_PROFILERS = ("timeit", "memit", "lprun", "mprun")
_PYLAB = """
import numpy, matplotlib
from matplotlib import pylab, mlab, pyplot
np, plt = numpy, pyplot
from pylab import *
from numpy import *
figsize = lambda *size: None
"""
_TIMING_OPTIONS = re.compile(r"^(\s*-(?:[nrpslTf]\s*\S+|[toqc]+\b))*\s*")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_][\w.]*)\}?|\{([^{}]+)\}")


class Shell:
    def __init__(
        self,
        variables: dict[str, Any],
        helpers: Helpers,
        execute: Callable[[str, str, dict[str, Any]], None],
    ) -> None:
        self.user_ns = variables
        self._helpers = helpers
        self._execute = execute
        self._shown: dict[str, object] = {}
        self._stored: dict[str, object] = {}
        self._folders: list[str] = []
        self._reloads = False

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(), name)

    def show(self, value: object) -> None:
        """Keep a cell's result as `_`, unless the student has used that name."""
        names = ("_", "__", "___")
        if value is not None and all(self.user_ns.get(n) is self._shown.get(n) for n in names):
            self._shown = dict(zip(names, (value, *self._shown.values()), strict=False))
            self.user_ns.update(self._shown)

    def start_capture(self) -> SimpleNamespace:
        self._streams = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self._buffers = io.StringIO(), io.StringIO()
        self._captured = SimpleNamespace(stdout="", stderr="", outputs=[], show=StandIn())
        return self._captured

    def end_capture(self) -> None:
        self._captured.stdout, self._captured.stderr = (each.getvalue() for each in self._buffers)
        sys.stdout, sys.stderr = self._streams

    def magic(self, line: str) -> Any:
        name, _, rest = line.lstrip("%").partition(" ")
        return self.run_line_magic(name, rest)

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in ("time", "prun", *_PROFILERS):
            return self._time(name, _TIMING_OPTIONS.sub("", line), self._scope())
        match name, words_of(line := self._expand(line)):
            case "run", words:
                return self._run(words, keep=True)
            case "env" | "set_env", [_, *_] if setting := re.match(r"(\w+)\s*[= ]\s*(.*)", line):
                os.environ[setting[1]] = setting[2].strip()
            case "env", words:
                return os.environ[words[0]] if words else dict(os.environ)
            case "pylab", _:
                self._execute(_PYLAB, "%pylab", self.user_ns)
            case "popd", _:
                os.chdir(self._folders.pop())
            case "cd" | "pushd", words:
                self._folders += [os.getcwd()] * (name == "pushd")
                os.chdir(os.path.expanduser(" ".join(w for w in words if w[0] != "-") or "~"))
            case "pwd", _:
                return os.getcwd()
            case "autoreload", _:
                self._reloads = True
            case "store", ["-r", *names] if self._stored.keys() >= {*names}:
                self.user_ns.update({each: self._stored[each] for each in names or self._stored})
            case "store", names if "-r" not in names:
                self._stored |= {each: self.user_ns[each] for each in self.user_ns.keys() & names}
            case _:
                return StandIn() if _HARMLESS.fullmatch(name) else self.getoutput(f"{name} {line}")
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        if name in ("writefile", "file"):
            *options, path = words_of(self._expand(line))
            with open(path, "a" if {"-a", "--append"} & {*options} else "w") as file:
                file.write(cell)
            module = sys.modules.get(path.removesuffix(".py").replace("/", "."))
            if self._reloads and module:
                importlib.reload(module)
        elif name in _PROFILERS:
            return self._time(name, f"{_TIMING_OPTIONS.sub('', line)}\n{cell}", self._scope())
        elif name in ("time", "capture", "prun"):
            self._execute(cell, f"%%{name}", self.user_ns)
        elif name in ("bash", "sh", "shell"):
            self.system(cell)
        elif not _HARMLESS.fullmatch(name) and (name, line.split()[:1]) != ("script", ["false"]):
            differences.note("command")
        return None

    def system(self, line: str) -> int:
        self.getoutput(line)
        return 0

    def getoutput(self, line: str) -> Any:
        printed = commands.run(self._expand(line), partial(self._run, keep=False))
        return StandIn() if printed is None else _Lines(printed.splitlines())

    def _run(self, words: list[str], keep: bool) -> None:
        """Run a script by itself, and with `keep` take over the names that it defines."""
        start = next(place for place, word in enumerate(words) if not word.startswith("-"))
        options, name = words[:start], words[start]
        stem = name.removesuffix(".py").removesuffix(".ipynb")
        ends = [NOTEBOOK_AS_PYTHON] if name.endswith(".ipynb") else [".py", NOTEBOOK_AS_PYTHON]
        path = next(filter(None, (paths.find_file(stem + end) for end in ends)), name)
        is_shared = keep and ("-i" in options or path.endswith(NOTEBOOK_AS_PYTHON))
        own = self.user_ns if is_shared else {"__name__": stem if "-n" in options else "__main__"}
        before, sys.argv = sys.argv, words[start:]
        try:
            with suppress(SystemExit):
                self._helpers.run_file(path, own)
        finally:
            sys.argv = before
            if keep:
                self.user_ns.update({k: v for k, v in own.items() if not k.startswith("__")})

    def _time(self, name: str, code: str, scope: ChainMap[str, Any]) -> Any:
        """Run the code once. What `%timeit` assigns does not last."""
        if name in _PROFILERS:
            self._execute(code, f"%{name}", dict(scope))
            return StandIn()
        try:
            expression = compile(code, "%time", "eval")
        except SyntaxError:
            return exec(code, self.user_ns, scope.maps[0])
        return eval(expression, dict(scope))

    def _scope(self) -> ChainMap[str, Any]:
        frame: Any = sys._getframe()
        while frame.f_globals is globals():
            frame = frame.f_back
        return ChainMap(frame.f_locals, frame.f_globals)

    def _expand(self, line: str) -> str:
        """Fill in `$name` and `{expression}`. As in IPython, one that fails stays as it is."""

        def value(found: re.Match[str]) -> str:
            with suppress(Exception):
                return str(eval(found[1] or found[2], scope))
            return found[0]

        scope = dict(self._scope())
        return _VARIABLE.sub(value, line)


class _Lines(list[str]):
    """What `lines = !command` gives."""

    s = property(" ".join)
    n = property("\n".join)
