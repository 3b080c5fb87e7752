"""A child that is an ordinary subprocess: it works on every system, and protects nothing."""

import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import IO

from .launch import Interpreter
from .records import Limits
from .scratch import Scratch
from .wire import OUT_OF_MEMORY, scratch_folder

_CHUNK = 2**16


class UnconfinedProcess:
    """Threads join its pipes to a socket, since Windows cannot wait on a pipe with a time limit."""

    def __init__(self, limits: Limits, files: Mapping[str, bytes], plots: bool) -> None:
        started: Future[Interpreter] = Future()
        self.connection, far_end = socket.socketpair()

        def run() -> None:
            # On Linux the child dies with the thread that started it, so this one must outlast it.
            with far_end:
                try:
                    pipe = subprocess.PIPE
                    interpreter = Interpreter(limits, {}, plots, b"", stdin=pipe, stdout=pipe)
                except Exception as error:
                    self.connection.close()
                    started.set_exception(error)
                    return
                started.set_result(interpreter)
                _relay(interpreter.process, far_end)

        threading.Thread(target=run, daemon=True).start()
        self._interpreter = started.result()
        self.pid = self._interpreter.process.pid
        self.scratch = Scratch(scratch_folder(self._interpreter.folder, 0))
        try:
            self.scratch.path.mkdir(parents=True, exist_ok=True)
            self.scratch.fill(files)
        except BaseException:
            self.kill()
            raise

    def stderr_tail(self) -> str:
        return self._interpreter.stderr_tail()

    def kill(self) -> None:
        self.reap()

    def reap(self) -> int:
        with self.connection:
            # Nothing stops this child from killing itself, so a signal shows no fault of ours.
            return OUT_OF_MEMORY if self._interpreter.stop() == OUT_OF_MEMORY else 1


def _relay(process: subprocess.Popen[bytes], far_end: socket.socket) -> None:
    def copy(read: Callable[[int], bytes], sink: IO[bytes]) -> None:
        with suppress(OSError), sink:
            while data := read(_CHUNK):
                sink.write(data)
                sink.flush()

    assert process.stdin and process.stdout
    inward = threading.Thread(target=copy, args=(far_end.recv, process.stdin), daemon=True)
    inward.start()
    with process.stdout:
        copy(process.stdout.read1, far_end.makefile("wb"))  # type: ignore[attr-defined]
    with suppress(OSError):
        far_end.shutdown(socket.SHUT_WR)
    inward.join()
