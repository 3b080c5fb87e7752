"""Check what a child replied, and put its failures into words."""

import builtins
from dataclasses import dataclass

import numpy as np

from .records import Failure, Outcome
from .values import Malformed, Reader
from .wire import MAX_MESSAGE, MAX_OUTPUT

_MAX_ENVELOPE_ITEMS = 20
_EXCEPTIONS: dict[str, type[BaseException]] = {
    name: value
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
} | {"LinAlgError": np.linalg.LinAlgError}
# These would end a loop or the test run, or cannot be built from a message.
_NEVER_RAISED = (StopIteration, StopAsyncIteration, MemoryError, BaseExceptionGroup)


@dataclass(frozen=True)
class Reply:
    kind: str
    output: str
    body: bytes = b""  # a packed value, still unchecked
    failure: Failure | None = None
    raised: tuple[str, str] = ("", "")  # an exception's class and text

    def outcome(self, reader: Reader) -> Outcome:
        if self.failure:
            return Outcome(None, self.failure, self.output)
        try:
            return Outcome(reader.unpack(self.body), None, self.output)
        except Malformed:
            return Outcome(None, unreadable(), self.output)

    def exception(self) -> Exception:
        """The student's exception, in a form that is safe to raise in the grader."""
        name, text = self.raised
        base = _EXCEPTIONS.get(name, RuntimeError)
        if not issubclass(base, Exception) or issubclass(base, _NEVER_RAISED):
            base = RuntimeError
        error = UnicodeError(text) if issubclass(base, UnicodeError) else base(text)
        vars(error)["failure"] = self.failure
        return error


def read_reply(message: bytes) -> Reply:
    match Reader(max_items=_MAX_ENVELOPE_ITEMS).unpack(message):
        case (str(kind), str(output), body):
            return _reply(kind, output[:MAX_OUTPUT], body)
    raise Malformed("not a reply")


def _reply(kind: str, output: str, body: object) -> Reply:
    match kind, body:
        case "value" | "callback" | "exhausted", bytes(packed):
            return Reply(kind, output, packed)
        case "raised", (str(base), str(name), str(text), str(traceback)) if base in _EXCEPTIONS:
            message = _one_line(f"{name}: {text}" if text else name)
            built_in = "ValueError" if base == "LinAlgError" else base
            failure = Failure("raised", message, traceback[:MAX_OUTPUT], built_in)
            return Reply(kind, output, failure=failure, raised=(base, text[:MAX_OUTPUT]))
        case "unsupported", str(reason):
            message = _one_line(f"The result cannot be used: {reason}.")
            return Reply(kind, output, failure=Failure("unsupported", message))
        case "missing", None:
            return Reply(kind, output, failure=Failure("missing", "It is not defined."))
    raise Malformed("not a reply")


def _one_line(text: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text[:MAX_MESSAGE])
    return " ".join(printable.split())


def missing(name: str) -> Failure:
    return Failure("missing", f"`{name}` is not defined.")


def out_of_time(seconds: float) -> Failure:
    return Failure("time", f"The code did not finish within the time limit of {seconds:g} s.")


def out_of_memory(megabytes: int) -> Failure:
    return Failure("memory", f"The code needed more than the memory limit of {megabytes} MB.")


def crashed() -> Failure:
    return Failure("crash", "The code ended or crashed the Python process.")


def garbled() -> Failure:
    return Failure("crash", "The code disturbed its connection to the grader.")


def unreadable() -> Failure:
    return Failure("unsupported", "The result cannot be used: it is too large or malformed.")
