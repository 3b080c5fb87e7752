"""Lasting subprocesses that run calls, each of which can die without harm to the others.

`ProcessPoolExecutor` does not serve here. It runs the caller's `__main__` again, cannot be given a
hash seed, cannot start inside a Dask worker, and fails every call when one process is killed.
"""

import _thread
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from etude.parallel.executors import Executor, Opener
from etude.tuning import collect_garbage_rarely, with_room

T = TypeVar("T")
# A subprocess's main function is given `serve`. `serve(state)` answers calls until the end.
Serve = Callable[..., None]
Main = Callable[[Serve], object]
CLEANUP_SECONDS = 10


def serving(opener: Opener, idle_seconds: float | None = None) -> Main:
    """Return a main function that serves the opener's state, and ends if it is left idle."""
    return partial(_serve_opened, opener, idle_seconds)


def _serve_opened(opener: Opener, idle_seconds: float | None, serve: Serve) -> None:
    with opener() as state:
        serve(state, idle_seconds)


class Subprocess:
    """A fresh interpreter, which ends when it is closed or when its parent dies.

    With `preload`, it is instead forked from a helper process that has imported those modules
    and has no threads. That is quicker and shares memory, but needs a guarded `__main__`.
    `python` is the command that starts the interpreter, which may be in a container.
    """

    def __init__(
        self,
        main: Main,
        environment: Mapping[str, str] | None = None,
        preload: Sequence[str] = (),
        python: Sequence[str] = (sys.executable,),
        unpickler: type[pickle.Unpickler] = pickle.Unpickler,
    ) -> None:
        self._unpickler = unpickler
        self.is_new = True  # until its first reply
        self.is_alive: Callable[[], bool]
        self._wait: Callable[[], object]
        if preload:
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload(list(preload))
            (requests_in, requests), (replies, replies_out) = (context.Pipe(False) for _ in "12")
            with requests_in, replies_out:
                fork = context.Process(target=_forked, args=(requests_in, replies_out), daemon=True)
                fork.start()
            self._requests, self._replies = _as_file(requests, "wb"), _as_file(replies, "rb")
            self.is_alive, self._wait = fork.is_alive, fork.join
        else:
            # -P, since the folder that we run in may hold students' files.
            command = [*python, "-P", "-c", f"import {__name__} as m; m._fresh()"]
            fresh = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )
            assert fresh.stdin and fresh.stdout
            self._requests, self._replies = fresh.stdin, fresh.stdout
            self.is_alive, self._wait = lambda: fresh.poll() is None, fresh.wait
        with suppress(OSError):  # the first call will say that it died
            _send(self._requests, pickle.dumps(main))

    def call(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Return `function(state, ...)`. Raise `BrokenExecutor` if the process dies."""
        request = pickle.dumps((function, args, kwargs))
        try:
            _send(self._requests, request)
            # Safe to unpickle: the other end is our own code, and students' runs elsewhere.
            reply = self._unpickler(self._replies).load()
            error, result = self._unpickler(io.BytesIO(reply)).load()
        except BaseException as cause:
            self.close()
            if isinstance(cause, Exception):
                raise BrokenExecutor("A worker process stopped.") from cause
            raise
        self.is_new = False
        if error:
            raise error
        return result

    def close(self) -> None:
        with suppress(OSError):
            self._requests.close()
        self._wait()
        self._replies.close()


class SubprocessPool(Executor):
    """Up to `most` subprocesses, started as they are needed, and replaced if they die."""

    def __init__(self, main: Main, most: int, **options: Any) -> None:
        self._start, self.workers = partial(Subprocess, main, **options), most
        self.unpickler = options.get("unpickler", self.unpickler)
        self._places = threading.Semaphore(most)
        self._threads = ThreadPoolExecutor(most)
        self._lock = threading.Lock()
        self._idle: list[Subprocess] = []
        self._busy: set[Subprocess] = set()

    def processes(self) -> list[Subprocess]:
        with self._lock:
            return [each for each in (*self._idle, *self._busy) if each.is_alive()]

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self.call, function, *args, **kwargs)

    def call(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """As `submit`, but wait for the result."""
        with self._places:
            with self._lock:
                while self._idle and not self._idle[-1].is_alive():
                    self._idle.pop().close()
                process = self._idle.pop() if self._idle else None  # the last used is the warmest
                busy = self._busy
            busy.add(process := process or self._start())
            try:
                return process.call(function, *args, **kwargs)
            finally:
                with self._lock:
                    busy.remove(process)
                    if is_current := busy is self._busy:  # there has been no restart
                        self._idle.append(process)
                if not is_current:
                    process.close()

    def restart(self) -> None:
        """Let every process end after its call. Later calls get new ones."""
        with self._lock:
            idle, self._idle, self._busy = self._idle, [], set()
        for process in idle:
            process.close()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """End every process, also in the middle of a call."""
        self._threads.shutdown(wait=False, cancel_futures=cancel_futures)
        for process in self.processes():
            process.close()
        self.restart()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _as_file(pipe: "Connection[Any, Any]", mode: str) -> IO[bytes]:
    with pipe:
        return open(os.dup(pipe.fileno()), mode)


# What follows runs in the subprocess.


def _forked(requests: "Connection[Any, Any]", replies: "Connection[Any, Any]") -> None:
    _run(_as_file(requests, "rb"), _as_file(replies, "wb"))


def _fresh() -> None:
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        # Keep the pipes for ourselves. What a problem prints goes to the parent's log.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        _run(requests, replies)


def _run(requests: IO[bytes], replies: IO[bytes]) -> None:
    inbox = SimpleQueue[bytes]()

    def reply_with(error: Exception) -> None:
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        _send(replies, pickle.dumps((error, None)))

    def serve(state: Any, idle_seconds: float | None = None) -> None:
        with suppress(Empty):
            while request := inbox.get(timeout=idle_seconds):
                try:
                    function, args, kwargs = pickle.loads(request)
                    _send(replies, pickle.dumps((None, function(state, *args, **kwargs))))
                except Exception as error:
                    reply_with(error)

    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which closes us
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sandboxes are cleaned up
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
        try:
            with_room(pickle.loads(inbox.get()), serve)
        except Exception as error:  # the state could not be opened: tell the first call
            inbox.get()
            reply_with(error)
    os._exit(0)  # the listening thread may still hold its file's lock


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """Pass requests on. At their end the parent is done or dead, so interrupt any work."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    _thread.interrupt_main(signal.SIGTERM)
    inbox.put(b"")
    time.sleep(CLEANUP_SECONDS)
    os._exit(1)
