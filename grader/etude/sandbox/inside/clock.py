"""Waiting without delay: a sleep moves the clock on. Also the event loop for `await`."""

import os
import selectors
import socket
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cache, partial
from time import sleep as really_sleep
from typing import Any

# In one statement or call. Longer sleeps are real, so that an endless one meets the time limit.
_MOST_SKIPPED_SECONDS = 600.0

_skipped = 0.0
_skipped_before = 0.0


def skip_sleeps() -> None:
    vars(time)["sleep"] = partial(_sleep)  # unlike a function, it never becomes a method
    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, partial(_read, getattr(time, name)))
    if hasattr(selectors, "PollSelector"):  # a confined child has neither epoll nor sockets
        vars(selectors)["DefaultSelector"] = _Selector
        vars(socket)["socketpair"] = _pipe_ends


def begin() -> None:
    global _skipped_before
    _skipped_before = _skipped


def _read(clock: Callable[[], float]) -> float:
    return clock() + _skipped


def _skip(seconds: float) -> bool:
    """With other threads, a sleep may be there to let them finish."""
    global _skipped
    allowed = 0 < seconds <= _MOST_SKIPPED_SECONDS - (_skipped - _skipped_before)
    if allowed and threading.active_count() == 1:
        _skipped += seconds
        return True
    return False


def _sleep(seconds: float) -> None:
    if not _skip(seconds):
        really_sleep(seconds)


class _Selector(getattr(selectors, "PollSelector", object)):  # type: ignore[misc]
    def select(self, timeout: float | None = None) -> Any:
        ready = super().select(0)
        return ready if ready or (timeout and _skip(timeout)) else super().select(timeout)


class _PipeEnd:
    """As much of a socket as asyncio needs to wake its loop."""

    def __init__(self, descriptor: int) -> None:
        self.fileno = lambda: descriptor
        self.setblocking = partial(os.set_blocking, descriptor)
        self.send, self.recv = partial(os.write, descriptor), partial(os.read, descriptor)
        self.close = partial(os.close, descriptor)


def _pipe_ends() -> tuple[_PipeEnd, ...]:
    return tuple(map(_PipeEnd, os.pipe()))


@cache
def _loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def run_until_done(statement: Coroutine[Any, Any, Any]) -> None:
    """Run a statement with a top-level `await`. All of them share a loop, as in a notebook."""
    _loop().run_until_complete(statement)


def share_the_loop(asyncio: Any) -> None:
    """In a notebook a loop is always running, so any cell can make a task."""

    def current() -> Any:
        with suppress(RuntimeError):
            return asyncio.get_running_loop()
        return _loop()

    asyncio.get_event_loop = asyncio.events.get_event_loop = current
    asyncio.events._get_event_loop = lambda *_, **__: current()
    asyncio.create_task = lambda work, **how: current().create_task(work, **how)
