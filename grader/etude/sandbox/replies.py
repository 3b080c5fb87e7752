"""Check what a child replied, and put its failures into words."""

from dataclasses import dataclass, replace

from .exceptions import BUILT_IN
from .records import OUT_OF_TIME, Failure, Outcome
from .values import Malformed, Reader
from .wire import (
    DIFFERENCES,
    MAX_OUTPUT,
    MAX_SCRATCH_BYTES,
    MAX_SCRATCH_FILES,
    SEPARATOR,
    Difference,
)

_MAX_MESSAGE = 500
_MAX_ITEMS = 20  # in a failure, so that a false one is refused at once


CRASHED = Failure("crash", "The code ended or crashed the Python process.")
GARBLED = Failure("crash", "The code disturbed its connection to the grader.")
UNREADABLE = Failure("unsupported", "The result cannot be used: it is too large or malformed.")
SCRATCH_IS_FULL = Failure(
    "scratch",
    f"The code wrote more than {MAX_SCRATCH_BYTES // 2**20} MB or {MAX_SCRATCH_FILES:,} files.",
)


@dataclass(frozen=True)
class Reply:
    kind: str
    output: str
    body: bytes = b""  # a packed value, still unchecked
    failure: Failure | None = None
    raised: tuple[str, str] = ("", "")  # an exception's class and text
    difference: Difference = ""

    def outcome(self, name: str, reader: Reader) -> Outcome:
        if self.kind == "missing":
            return Outcome(None, missing(name))
        if self.failure:
            return Outcome(None, self.failure, self.output, self.difference)
        try:
            return Outcome(reader.unpack(self.body), None, self.output, self.difference)
        except Malformed:
            return Outcome(None, UNREADABLE, self.output)


def read_reply(message: bytes) -> Reply:
    *head, body = message.split(SEPARATOR, 3)
    match [each.decode(errors="replace") for each in head]:
        case kind, difference, output if difference in DIFFERENCES:
            return _with_failure(Reply(kind, output[:MAX_OUTPUT], body, difference=difference))
    raise Malformed("not a reply")


def _with_failure(reply: Reply) -> Reply:
    if reply.kind in ("value", "callback", "effects", "exhausted"):
        return reply
    match reply.kind, Reader(max_items=_MAX_ITEMS).unpack(reply.body):
        case "raised", (str(base), str(name), str(text), str(traceback)) if base in BUILT_IN:
            line = _one_line(f"{name}: {text}" if text else name)
            built_in = "ValueError" if base == "LinAlgError" else base
            failure = Failure("raised", line, traceback[:MAX_OUTPUT], built_in)
            return replace(reply, failure=failure, raised=(base, text[:MAX_OUTPUT]))
        case "unsupported", str(reason):
            line = _one_line(f"The result cannot be used: {reason}.")
            return replace(reply, failure=Failure("unsupported", line))
        case "missing", None:
            return replace(reply, failure=Failure("missing", "It is not defined."))
    raise Malformed("not a reply")


def _one_line(text: str) -> str:
    line = " ".join(text[:_MAX_MESSAGE].split())
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)


def missing(name: str) -> Failure:
    return Failure("missing", f"`{name}` is not defined.")


def out_of_time(seconds: float) -> Failure:
    return Failure("time", f"{OUT_OF_TIME} of {seconds:g} s.")
