"""The module in which a student's statements run, with the built-ins that a notebook has."""

import __future__

import builtins
import sys
from types import ModuleType
from typing import Any, NoReturn

from ..wire import Settings
from . import standins
from .imports import Helpers, not_allowed, origin_of
from .output import Capture

_NAME = "__submission__"
# Annotations are never evaluated, so that naming a package which is not allowed costs nothing.
_FLAGS = __future__.annotations.compiler_flag


class Namespace:
    def __init__(self, settings: Settings, capture: Capture) -> None:
        self._settings = settings
        self._statements: list[tuple[str, str, int]] = []
        # A copy, so that libraries keep the real ones and never mistake a stand-in for a package.
        built_ins = vars(builtins) | {
            "__import__": self._import,
            "print": capture.print,
            "input": _no_input,
            "exit": sys.exit,
            "quit": sys.exit,
            **dict.fromkeys(("display", "get_ipython", "help", "breakpoint"), standins.Inert()),
        }
        self._helpers = Helpers(settings, built_ins)
        sys.meta_path.insert(0, self._helpers)
        sys.modules[_NAME] = ModuleType(_NAME)  # dataclasses look their module up
        self.variables = vars(sys.modules[_NAME])
        self.variables.update(__builtins__=built_ins, __file__="submission.py")

    def add_helpers(self, sources: dict[str, str]) -> None:
        self._helpers.sources.update(sources)

    def run(self, source: str, origin: str, line: int) -> None:
        self._statements.append((source, origin, line))
        code = compile("\n" * (line - 1) + source, origin, "exec", _FLAGS, dont_inherit=True)
        exec(code, self.variables)

    def source_line(self, origin: str, number: int) -> str | None:
        """The text of a line, or None if the student did not write it."""
        helpers = [(source, origin_of(name), 1) for name, source in self._helpers.sources.items()]
        for source, its_origin, first in reversed(helpers + self._statements):
            if its_origin == origin and first <= number <= first + source.count("\n"):
                return source.split("\n")[number - first].strip()
        return None

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        top = name.partition(".")[0]
        # C code imports through the frame that called it, and passes an empty list.
        if level == 0 and fromlist != [] and top not in sys.stdlib_module_names:
            allowed = top in self._settings.locations
            colab = name.startswith("google.colab") or (name, fromlist) == ("google", ("colab",))
            if colab or (top in standins.PACKAGES and not allowed):
                return standins.module(top)
            if top == "numpy":
                allowed = self._settings.numpy_allowed
            if not (allowed or top == "__main__" or self._helpers.provides(top)):
                raise not_allowed(top)
        return builtins.__import__(name, globals, locals, fromlist, level)


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nobody to ask while your work is being graded")
