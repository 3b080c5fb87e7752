"""Room for Python's frames, which saves a tenth of the time that grading formulas takes.

CPython keeps frames in blocks of 16 KB. It asks the system for a block when a call needs one, and
gives it back when that call returns. A recursion that goes to and fro across the end of a block,
as parsing and SymPy do, pays for that every time.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_room(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function, in a block that has a megabyte free."""
    return function(*args, **kwargs)


# A frame of just over 1 MB gets a block of 2 MB. Only the pages that are used take any memory.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**17)
