"""Auto-graded homework and exam practice for machine-learning courses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from etude.errors import EtudeError

if TYPE_CHECKING:
    from etude.course.api import Course
    from etude.formula import judge

__all__ = ["Course", "EtudeError", "judge"]
# Importing SymPy takes longer than `etude --help` may, and pytest loads us on every run.
_IMPORTED_ON_USE = {"Course": "etude.course.api", "judge": "etude.formula"}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'etude' has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_ON_USE[name]), name)
