"""Importing on first use. SymPy alone takes longer to import than most commands take to run."""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any


def exports_of(package: str) -> Callable[[str], Any]:
    """Return a `__getattr__` that makes a package's imports under `if TYPE_CHECKING` when used."""

    def export(name: str) -> Any:
        if name not in sys.modules[package].__all__:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(_origins(package)[name], package), name)
        setattr(sys.modules[package], name, value)
        return value

    return export


def modules_for(module: str) -> dict[str, object]:
    """Return stand-ins for the modules that a file imports under `if TYPE_CHECKING`."""
    return {name: _Module(f"{package}.{name}") for name, package in _origins(module).items()}


@cache
def _origins(module: str) -> dict[str, str]:
    """Return where each name that is imported under an `if` comes from."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    guarded = (line for node in tree.body if isinstance(node, ast.If) for line in node.body)
    imports = (line for line in guarded if isinstance(line, ast.ImportFrom))
    return {a.name: "." * each.level + (each.module or "") for each in imports for a in each.names}


class _Module:
    """Stands for a module. Unlike `importlib.util.LazyLoader`, it is safe among threads."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        setattr(self, attribute, value := getattr(import_module(self.__name__), attribute))
        return value


if TYPE_CHECKING:
    import sympy as sympy
else:
    sympy = _Module("sympy")


def is_symbolic(value: object) -> bool:
    """Say whether a value is one of SymPy's, without importing it."""
    return "sympy" in sys.modules and isinstance(value, sympy.Basic | sympy.MatrixBase)
