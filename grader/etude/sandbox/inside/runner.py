"""A child's loop: run what the grader asks for, and reply once for each statement or call.

Student code shares this process and can change all of it. Nothing here is a defence.
"""

import builtins
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from ..values import Unsupported, pack, unpack
from ..wire import HEADER, MAX_VALUE_BYTES, OUT_OF_MEMORY, REPLY, REPLY_KINDS, Settings, frame
from . import standins
from .errors import describe_error, path_pattern
from .namespace import Namespace
from .objects import OPERATIONS, Objects
from .output import Capture
from .seeds import reseed, take_over_entropy

Result = tuple[str, bytes]  # a reply's kind and packed value

_REHEARSALS = 30
_NOTHING: Result = ("value", pack(None))
_MISSING: Result = ("missing", pack(None))


def prepare(settings: Settings) -> "Runner":
    """Do, before any fork, what every child would otherwise repeat."""
    take_over_entropy()
    warnings.simplefilter("ignore")
    if "pandas" in settings.locations and "matplotlib" not in settings.locations:
        standins.silence_pandas_plots()
    if "threadpoolctl" in settings.locations:
        # scikit-learn calls it, and it has a way to find libraries that does not read /proc.
        vars(import_module("threadpoolctl"))["_HAS_PROCFS"] = False
    sys.argv[:] = ["submission.py"]  # argparse would stumble over ours
    _rehearse()
    return Runner(settings, path_pattern(settings))


def _rehearse() -> None:
    """Fill Python's and NumPy's caches, and let BLAS take its buffer outside the memory limit."""
    np.linalg.solve(np.eye(200) @ np.eye(200), np.ones(200))
    for _ in range(_REHEARSALS):
        table, *_others = unpack(pack((np.eye(3), 1.0, "a", [1], b"a", {})))
        summary = _define("def f(x): return x.std(axis=0) + 2 * x.mean()", "f")(table)
        pack((summary, summary.sum()))
        reseed(0)


class Runner:
    def __init__(self, settings: Settings, paths: re.Pattern[str]) -> None:
        self._paths = paths
        self._capture = Capture()
        self._namespace = Namespace(settings, self._capture)
        self._variables = self._namespace.variables
        self._objects = Objects(self._variables, self._call_back)
        self._callback_lock = threading.RLock()
        self._serial = 0

    def serve(self, requests: int, replies: int) -> NoReturn:
        self._requests, self._replies = requests, replies
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        os.close(nowhere)
        os.write(replies, b".")
        try:
            while True:
                self._obey(self._receive())
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        finally:
            os._exit(1)

    def _obey(self, request: tuple[Any, ...]) -> None:
        match request:
            case "load", statements, helpers:
                self._namespace.add_helpers(helpers)
                reseed(0)
                for statement in statements:
                    self._attempt(partial(self._run, statement))
            case "value", name:
                self._attempt(partial(self._value, name))
            case "call", name, inputs, harness:
                driver = harness and _define(*harness)
                for arguments in inputs:
                    self._attempt(partial(self._call, name, arguments, driver))
            case "remote", operation, packed, seed, released:
                self._objects.release(released)
                if seed is not None:
                    reseed(seed)
                self._attempt(partial(self._operate, operation, packed))

    def _attempt(self, action: Callable[[], Result]) -> None:
        self._capture.begin()
        try:
            kind, body = action()
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        except BaseException as error:
            description = describe_error(error, self._namespace.source_line, self._paths)
            kind, body = "raised", pack(description)
        output = self._capture.take()
        self._send(kind, output and self._paths.sub("...", output), body)

    def _run(self, statement: tuple[str, str, int]) -> Result:
        self._namespace.run(*statement)
        return _NOTHING

    def _value(self, name: str) -> Result:
        reseed(0)
        return _plain(self._variables[name]) if name in self._variables else _MISSING

    def _call(self, name: str, packed: bytes, driver: Callable[..., object] | None) -> Result:
        if name not in self._variables:
            return _MISSING
        subject, arguments = self._variables[name], unpack(packed)
        reseed(0)
        return _plain(driver(subject, *arguments) if driver else subject(*arguments))

    def _operate(self, operation: str, packed: bytes) -> Result:
        arguments, keywords = self._objects.unpack(packed)
        if operation == "fetch":
            if arguments[0] not in self._variables:
                return _MISSING
            return "value", self._objects.pack(self._variables[arguments[0]])
        try:
            return "value", self._objects.pack(OPERATIONS[operation](*arguments, **keywords))
        except StopIteration:
            if operation == "next":
                return "exhausted", b""
            raise

    def _call_back(self, *call: object) -> Any:
        with self._callback_lock:
            self._send("callback", "", pack(call))
            while True:
                match self._receive():
                    case "return", packed:
                        return unpack(packed)
                    case "raise", name, text:
                        raise getattr(builtins, name, np.linalg.LinAlgError)(text)
                    case request:  # the callback is using a proxy
                        self._obey(request)

    def _receive(self) -> tuple[Any, ...]:
        _, self._serial, size = HEADER.unpack(self._read(HEADER.size))
        return unpack(self._read(size))

    def _read(self, size: int) -> bytes:
        pieces = []
        while size:
            if not (piece := os.read(self._requests, min(size, 2**20))):
                os._exit(0)
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _send(self, kind: str, output: str, body: bytes) -> None:
        text = output.encode()
        reply = REPLY.pack(REPLY_KINDS.index(kind), len(text)) + text + body
        unsent = memoryview(frame(self._serial, reply))
        while unsent:
            unsent = unsent[os.write(self._replies, unsent) :]


def _define(source: str, name: str) -> Any:
    namespace = {"np": np, "__name__": "__harness__"}
    exec(compile(source, "<harness>", "exec"), namespace)
    return namespace[name]


def _plain(value: object) -> Result:
    try:
        packed = pack(value)
    except Unsupported as error:
        return "unsupported", pack(str(error))
    if len(packed) > MAX_VALUE_BYTES:
        return "unsupported", pack("the value is too large")
    return "value", packed
