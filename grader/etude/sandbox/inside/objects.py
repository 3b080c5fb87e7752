"""The child's end of the proxies: the objects behind them, and what can be done to those."""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from ..exchange import rebuild_argument
from ..values import Unsupported, pack, unpack
from ..wire import MAX_VALUE_BYTES

OPERATIONS: dict[str, Callable[..., object]] = {
    "call": operator.call,
    "getattr": getattr,
    "setattr": setattr,
    "len": len,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "iter": iter,
    "next": next,
}


class Objects:
    def __init__(self, variables: dict[str, Any], call_back: Callable[..., object]) -> None:
        self._variables = variables
        self._call_back = call_back
        self._by_number: dict[int, object] = {}
        self._numbers: dict[int, int] = {}  # by id()
        self._unused = count()

    def pack(self, value: object) -> bytes:
        """Plain data as such, and anything else as its number."""
        with suppress(Unsupported):
            if len(packed := pack(value, _leave_iterators)) <= MAX_VALUE_BYTES:
                return packed
        if id(value) not in self._numbers:
            self._numbers[id(value)] = next(self._unused)
        number = self._numbers[id(value)]
        self._by_number[number] = value
        return pack(object(), lambda _: number)

    def unpack(self, data: bytes) -> Any:
        return unpack(data, self._resolve)

    def release(self, numbers: list[int]) -> None:
        for number in self._by_number.keys() & numbers:
            del self._numbers[id(self._by_number.pop(number))]

    def _resolve(self, description: tuple[Any, ...]) -> object:
        match description:
            case "object", number:
                return self._by_number[number]
            case "variable", name:
                return self._variables[name]
            case "callback", number:
                return lambda *arguments, **keywords: self._call_back(number, arguments, keywords)
        return rebuild_argument(description)


def _leave_iterators(value: object) -> None:
    """Packing would use an iterator up, and it may have no end."""
    if isinstance(value, Iterator):
        raise Unsupported("an iterator stays in the sandbox")
