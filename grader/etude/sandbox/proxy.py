"""An object that stays in the sandbox, as a test outside sees it."""

from collections.abc import Callable
from typing import Any


class Proxy:
    """Passes on calls, attributes, `len`, indexing and iteration.

    It equals only itself, is always true and has no arithmetic. Otherwise an object could pass
    `assert abs(result - expected) < 1e-6` without knowing the answer.
    """

    __slots__ = ("__operate", "__weakref__")
    __operate: Callable[..., Any]

    def __init__(self, operate: Callable[..., Any]) -> None:
        object.__setattr__(self, "_Proxy__operate", operate)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__operate("call", self, *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if _is_probe(name):
            raise AttributeError(name)
        return self.__operate("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__operate("setattr", self, name, value)

    def __len__(self) -> int:
        return self.__operate("len", self)

    def __getitem__(self, key: Any) -> Any:
        return self.__operate("getitem", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__operate("setitem", self, key, value)

    def __iter__(self) -> Any:
        return self.__operate("iter", self)

    def __next__(self) -> Any:
        return self.__operate("next", self)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return "<object in the sandbox>"


def _is_probe(name: str) -> bool:
    """Whether a library is asking for a protocol, such as NumPy's, which takes a raw address."""
    return name.startswith(("__", "_pytest", "_Proxy__")) and name != "__name__"
