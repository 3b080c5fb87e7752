"""The grader's handle on the warm interpreter, which forks the confined children."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from .launch import STARTUP_SECONDS, Interpreter
from .records import Limits, SandboxError
from .scratch import Scratch
from .seccomp import compile_filter
from .wire import CONTROL, FORK, KILL, REAP, scratch_folder


def cannot_confine(reason: str) -> SandboxError:
    return SandboxError(
        f"Student code cannot be confined here: {reason}. Grade on Linux 5.13 or later with "
        "Landlock and libseccomp; a virtual machine or a container on such a kernel will do. "
        "Without Landlock, grade as root, with TMPDIR on a disk that allows devices and programs. "
        "To run code that you trust, with all your own rights, pass --unconfined."
    )


class WarmInterpreter(Interpreter):
    """It is sent only descriptors and process ids, so no child inherits another's data."""

    def __init__(self, limits: Limits, files: Mapping[str, bytes], plots: bool) -> None:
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
                super().__init__(
                    limits, files, plots, seccomp, stdin=theirs, stdout=subprocess.DEVNULL
                )
            except BaseException:
                self._control.close()
                raise
        self._scratch_in_use: set[int] = set()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def fork(self, files: Mapping[str, bytes]) -> "ForkedProcess":
        """Start a child, with the student's files in its scratch folder."""
        number = next(each for each in count() if each not in self._scratch_in_use)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                pid = self.command(FORK, number, theirs.fileno())
            except BaseException:
                ours.close()
                raise
        self._scratch_in_use.add(number)
        process = ForkedProcess(pid, ours, self, Scratch(scratch_folder(self.folder, number)))
        try:
            process.scratch.fill(files, self.public_files)
        except BaseException:
            process.kill()
            raise
        return process

    def end(self, process: "ForkedProcess", code: bytes) -> int:
        """Kill or reap a child, and empty its scratch folder for the next one."""
        status = self.command(code, process.pid)
        try:
            process.scratch.empty()
        except OSError as error:
            raise SandboxError(f"A scratch folder could not be emptied: {error}") from error
        self._scratch_in_use.remove(int(process.scratch.path.name))
        return status

    def command(self, code: bytes, number: int, *descriptors: int) -> int:
        try:
            socket.send_fds(self._control, [CONTROL.pack(code, number)], descriptors)
            if answer := self._control.recv(CONTROL.size):
                return CONTROL.unpack(answer)[1]
        except OSError:
            pass
        except BaseException:  # interrupted: the next command would get this one's answer
            self.close()
            raise
        reason = self.stderr_tail()
        self.close()
        raise SandboxError(f"The sandbox's interpreter stopped: {reason}")

    def close(self) -> None:
        self.stop()  # the kernel then kills its children
        self._control.close()


@dataclass
class ForkedProcess:
    """A confined child. Its id stays its own until it is killed or reaped."""

    pid: int
    connection: socket.socket
    parent: WarmInterpreter
    scratch: Scratch

    def stderr_tail(self) -> str:
        return self.parent.stderr_tail()

    def kill(self) -> None:
        with self.connection:
            if self.parent.alive:
                self.parent.end(self, KILL)

    def reap(self) -> int:
        with self.connection:
            return self.parent.end(self, REAP)
