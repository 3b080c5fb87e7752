"""What goes into the sandbox, and what comes out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from .wire import Difference

FailureKind = Literal["raised", "time", "memory", "crash", "scratch", "missing", "unsupported"]
OUT_OF_TIME = "The code did not finish within the time limit"

_PLOTTING = re.compile(r"plot|pylab|mpl_toolkits|seaborn|tqdm|\.hist\(|Display\b")
# What NumPy 1.26 allowed, and later versions refuse.
_REFUSED_BY_NEWER_NUMPY = re.compile(
    r"can be converted to Python scalars|setting an array element with a sequence\.$"
    r"|np\.sum\(generator\)|argument '(newshape|interpolation)'|Unable to avoid copy"
    r"|ndarray' object has no attribute '(ptp|tostring)'|`ptp` was removed"
)


@dataclass(frozen=True)
class Limits:
    """What a student's code may use. `seconds` is CPU time; `packages` come with dependencies."""

    seconds: float = 5.0
    memory_mb: int = 1024
    packages: tuple[str, ...] = ("numpy",)


NO_NEEDS = Limits(0, 0, ())  # of a problem that declares none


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
    """A student's statements, and their other files by relative path.

    With `older_numpy` the code is run as NumPy 1.26 would. A session turns that on when needed.
    """

    statements: tuple[Statement, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    older_numpy: bool = False

    @property
    def may_plot(self) -> bool:
        """Whether the code needs matplotlib or tqdm, which are slow to load."""
        helpers = (content for name, content in self.files.items() if name.endswith(".py"))
        sources = [each.source for each in self.statements]
        sources += [content.decode(errors="replace") for content in helpers]
        return bool(_PLOTTING.search("\n".join(sources)))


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

    @property
    def needs_older_numpy(self) -> bool:
        return bool(_REFUSED_BY_NEWER_NUMPY.search(self.message))


@dataclass(frozen=True)
class Outcome:
    """A plain value or a failure, and the start of what the code printed.

    `difference` says where the code met something that its author's machine does otherwise.
    """

    value: Any = None
    failure: Failure | None = None
    output: str = ""
    difference: Difference = ""


class SandboxError(Exception):
    """The sandbox itself does not work. This is never the student's fault."""


class Stopped(BaseException):
    """A remote call ran out of time or memory, or crashed.

    It is no `Exception`, so that `pytest.raises(Exception)` does not reward it.
    """

    time_outs: ClassVar[int] = 0  # so far in this process; a run that met one may not repeat

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        Stopped.time_outs += failure.kind == "time"
        self.failure = failure
