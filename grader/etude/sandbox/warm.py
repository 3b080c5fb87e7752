"""The grader's handle on the warm interpreter, which forks the confined children."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from .launch import STARTUP_SECONDS, Interpreter
from .records import Limits, SandboxError
from .seccomp import compile_filter
from .wire import BURY, CONTROL, FORK, KILL


def cannot_confine(reason: str) -> SandboxError:
    return SandboxError(
        f"Student code cannot be confined here: {reason}. Grade on Linux 5.13 or later with "
        "Landlock and libseccomp; a virtual machine or a container on such a kernel will do. "
        "Without Landlock, grade as root, with TMPDIR on a disk that allows devices and programs. "
        "To run code that you trust, with all your own rights, pass --unconfined."
    )


class WarmInterpreter:
    """It is sent only descriptors and process ids, so no child inherits another's data."""

    def __init__(self, limits: Limits, files: Mapping[str, bytes]) -> None:
        if sys.platform != "linux":
            raise cannot_confine("this system is not Linux")
        try:
            seccomp = compile_filter()
        except (ImportError, OSError, RuntimeError) as error:
            raise cannot_confine(f"libseccomp does not work ({error})") from error
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(STARTUP_SECONDS)
        with theirs:
            try:
                self._interpreter = Interpreter(
                    limits, files, seccomp, stdin=theirs, stdout=subprocess.DEVNULL
                )
            except BaseException:
                self._control.close()
                raise
        self.folder = self._interpreter.folder

    @property
    def alive(self) -> bool:
        return self._interpreter.process.poll() is None

    def fork(self) -> "ForkedProcess":
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                return ForkedProcess(self.order(FORK, 0, theirs.fileno()), ours, self)
            except BaseException:
                ours.close()
                raise

    def order(self, code: bytes, number: int, *descriptors: int) -> int:
        try:
            socket.send_fds(self._control, [CONTROL.pack(code, number)], descriptors)
            if answer := self._control.recv(CONTROL.size):
                return CONTROL.unpack(answer)[1]
        except OSError:
            pass
        except BaseException:  # interrupted: the next order would get this one's answer
            self.close()
            raise
        reason = self.last_words()
        self.close()
        raise SandboxError(f"The sandbox's interpreter stopped: {reason}")

    def last_words(self) -> str:
        return self._interpreter.last_words()

    def close(self) -> None:
        self._interpreter.stop()  # the kernel then kills its children
        self._control.close()


@dataclass(frozen=True)
class ForkedProcess:
    """A confined child. Its id stays its own until it is killed or buried."""

    pid: int
    connection: socket.socket
    parent: WarmInterpreter

    def last_words(self) -> str:
        return self.parent.last_words()

    def kill(self) -> None:
        with self.connection:
            if self.parent.alive:
                self.parent.order(KILL, self.pid)

    def bury(self) -> int:
        with self.connection:
            return self.parent.order(BURY, self.pid)
