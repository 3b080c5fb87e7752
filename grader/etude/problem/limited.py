"""Running our own code on a student's formula, where SymPy may never come back."""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import NoReturn, TypeVar

T = TypeVar("T")
SPARE_MEMORY = 1 << 30


class GaveUp(Exception):
    """The work ran out of time or memory, or failed."""


def run_limited(work: Callable[[], T], seconds: float) -> T:
    """Return what `work` returns, from a forked copy of this process that can be killed."""
    if sys.platform != "linux":  # forking is missing on Windows and unsafe on macOS
        return _in_thread(work, seconds)
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        # Python warns of forking beside threads; the child takes no lock of theirs.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if not child:
        _in_child(work, seconds, writer)
    os.close(writer)
    with open(reader, "rb") as pipe:
        reply = pipe.read()
    if os.waitpid(child, 0)[1]:
        raise GaveUp(f"stopped at the limit of {seconds:g} s")
    # Safe to unpickle: no code of a student's runs in the child.
    failure, result = pickle.loads(reply)
    if failure:
        raise GaveUp(failure)
    return result


def _in_child(work: Callable[[], T], seconds: float, writer: int) -> NoReturn:
    import resource

    status = 1
    try:
        # CPU time, so that a busy machine changes no mark; the alarm is only a backstop.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, 20 * seconds)
        with open("/proc/self/statm") as usage:
            size = int(usage.read().split()[0]) * resource.getpagesize() + SPARE_MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > size:
            resource.setrlimit(resource.RLIMIT_AS, (size, hard))
        try:
            reply = pickle.dumps((None, work()))
        except Exception as error:
            reply = pickle.dumps((f"{type(error).__name__}: {error}", None))
        with open(writer, "wb") as pipe:
            pipe.write(reply)
        status = 0
    finally:
        os._exit(status)


def _in_thread(work: Callable[[], T], seconds: float) -> T:
    """Stop waiting at the limit. The thread ends with the process."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    try:
        return future.result(seconds)
    except Exception as error:
        raise GaveUp(f"{type(error).__name__}: {error}") from error
