"""The sandbox: where sessions get their processes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Self
from weakref import WeakSet

from .canary import prove_confinement
from .child import Child
from .records import Limits, Program, SandboxError
from .session import Session
from .unconfined import UnconfinedProcess
from .warm import WarmInterpreter


class Sandbox:
    """Runs programs under one set of limits. Use it from one thread at a time.

    `files` can be read by bare name in the working folder. With `confined=False`, code runs in
    an ordinary subprocess with all the user's rights.
    """

    def __init__(
        self,
        limits: Limits,
        files: Mapping[str, bytes] = MappingProxyType({}),
        confined: bool = True,
    ) -> None:
        if limits.seconds <= 0 or limits.memory_mb <= 0:
            raise SandboxError("The limits on time and memory must be positive.")
        self.limits = limits
        self.confined = confined
        self._files = dict(files)
        self._warm: WarmInterpreter | None = None
        self._sessions: WeakSet[Session] = WeakSet()

    def start(self) -> None:
        """Show now, and not on first use, that programs can run; or raise `SandboxError`."""
        self._spawn().close()

    def session(self, program: Program) -> Session:
        """Run a program's statements, and keep its process for questions."""
        session = Session(program, self.limits, self._spawn)
        self._sessions.add(session)
        return session

    def close(self) -> None:
        try:
            for session in list(self._sessions):
                session.close()
        finally:
            if self._warm:
                self._warm.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _spawn(self) -> Child:
        try:
            if self.confined:
                return Child(self._proven_interpreter().fork(), self.limits.memory_mb)
            return Child(UnconfinedProcess(self.limits, self._files), self.limits.memory_mb)
        except OSError as error:  # such as a full disk, or no descriptors left
            raise SandboxError(f"The sandbox could not start: {error}") from error

    def _proven_interpreter(self) -> WarmInterpreter:
        if self._warm:
            if self._warm.alive:
                return self._warm
            self._warm.close()
        self._warm = WarmInterpreter(self.limits, self._files)
        try:
            prove_confinement(self._warm, self.limits)
        except BaseException:
            self._warm.close()
            raise
        return self._warm
