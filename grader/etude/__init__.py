"""Auto-graded homework and exam practice for machine-learning courses."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etude.formula import judge

__all__ = ["judge"]


def __getattr__(name: str) -> Any:
    # Importing SymPy takes longer than `etude --help` may, and pytest loads us on every run.
    if name == "judge":
        from etude.formula import judge

        return judge
    raise AttributeError(f"module 'etude' has no attribute {name!r}")
