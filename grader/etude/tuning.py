"""Settings that make Python quicker at etude's work. They are for processes that etude starts."""

import gc
import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def use_one_blas_thread() -> None:
    """Etude uses a process for each core, so more only get in the way. Call this before NumPy."""
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def collect_garbage_rarely() -> None:
    """Imports and caches make many objects and little garbage, so a quick command never looks."""
    gc.set_threshold(250_000)
    # After that it looks more often, or figures and sandboxes would pile up.
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))


def keep_freed_memory() -> None:
    """After freeing a large block, glibc stops returning the memory of every feedback page."""
    bytes(2_000_000)


def with_room(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function with a megabyte free for frames, which saves a tenth on judging formulas.

    CPython keeps frames in blocks of 16 KB. It asks the system for a block when a call needs one,
    and gives it back when that call returns. A recursion that goes to and fro across the end of a
    block, as parsing and SymPy do, pays for that every time.
    """
    return function(*args, **kwargs)


# A frame of just over 1 MB gets a block of 2 MB. Only the pages that are used take any memory.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**17)
