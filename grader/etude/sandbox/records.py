"""What goes into the sandbox, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, Literal

FailureKind = Literal["raised", "time", "memory", "crash", "missing", "unsupported"]


@dataclass(frozen=True)
class Limits:
    """What a student's code may use. `seconds` is CPU time; `packages` come with dependencies."""

    seconds: float = 5.0
    memory_mb: int = 1024
    packages: tuple[str, ...] = ("numpy",)


@dataclass(frozen=True)
class Statement:
    """A top-level statement that starts at `line` of `origin`, such as "cell 3" or "hw.py".

    With `retry`, one that fails with NameError is run once more, after all the others.
    """

    source: str
    origin: str
    line: int
    retry: bool = False


@dataclass(frozen=True)
class Program:
    """A student's statements, and the source of their helper modules by import name."""

    statements: tuple[Statement, ...]
    modules: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    """Why a student's code gave no value.

    Only the kinds "raised" and "unsupported" carry text that the student could have chosen.
    `exception` names the nearest built-in class of what was raised.
    """

    kind: FailureKind
    message: str
    traceback: str = ""
    exception: str = ""


@dataclass(frozen=True)
class Outcome:
    """A plain value or a failure, and the start of what the code printed."""

    value: Any = None
    failure: Failure | None = None
    output: str = ""


class SandboxError(Exception):
    """The sandbox itself does not work. This is never the student's fault."""


class Stopped(BaseException):
    """A remote call ran out of time or memory, or crashed.

    It is no `Exception`, so that `pytest.raises(Exception)` does not reward it.
    """

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure
