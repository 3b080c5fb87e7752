"""Inert stand-ins for plots, progress bars and notebook tools, which no mark depends on."""

import opcode
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

PACKAGES = frozenset({"matplotlib", "mpl_toolkits", "seaborn", "IPython", "tqdm"})

_UNPACK = opcode.opmap["UNPACK_SEQUENCE"]
_PALETTES = ("cm", "get_cmap", "colormaps", "colors", "color_palette", "by_key")
_PALETTE_SIZE = 256


class Inert:
    """Accepts any use and does nothing. It is no plain value, so it never passes for an answer."""

    __array_ufunc__ = None  # arrays leave arithmetic to us

    def __init__(self, length: int = 0) -> None:
        self._length = length

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        if name == "subplots":
            return _figure_and_axes
        if name == "figure":
            return _Figure()
        if name in ("xlim", "ylim", "get_xlim", "get_ylim"):  # these end up in np.linspace
            return lambda *_, **__: (0.0, 1.0)
        # A loop over zip(models, colours) must still visit every model.
        return Inert(_PALETTE_SIZE if name in _PALETTES else vars(self).get("_length", 0))

    def __call__(self, *arguments: Any, **keywords: Any) -> "Inert":
        if self._length and arguments:
            last = arguments[-1]
            if isinstance(last, np.ndarray) and last.ndim:
                return Inert(len(last))
        return Inert(self._length)

    def __iter__(self) -> Iterator["Inert"]:
        # In `line, = plt.plot(x)` only the caller's instruction tells how many values are due.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([Inert() for _ in range(count if operation == _UNPACK else self._length)])

    def __len__(self) -> int:
        return self._length

    def __bool__(self) -> bool:
        return True

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<not shown while grading>"

    def __exit__(self, *_: object) -> None:
        """Let exceptions through."""

    def _absorb(self, *_: object) -> "Inert":
        return Inert(self._length)

    __getitem__ = __setitem__ = __enter__ = __neg__ = __abs__ = _absorb
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = _absorb
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _absorb


class _Figure(Inert):
    def __call__(self, *_: Any, **__: Any) -> "_Figure":
        return self

    def subplots(self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: object) -> Any:
        axes = np.empty((nrows, ncols), dtype=object)
        axes.fill(Inert())
        if squeeze:
            return Inert() if axes.size == 1 else axes.squeeze()
        return axes


def _figure_and_axes(*arguments: Any, **keywords: Any) -> tuple[_Figure, Any]:
    figure = _Figure()
    return figure, figure.subplots(*arguments, **keywords)


class _ProgressBar(Inert):
    write = pandas = Inert()

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **__: object) -> None:
        super().__init__()
        self.iterable = iterable
        self.n = 0

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def __len__(self) -> int:
        return len(self.iterable)  # type: ignore[arg-type]

    def __enter__(self, *_: object) -> "_ProgressBar":
        return self

    def update(self, n: int = 1) -> None:
        self.n += n


class _Tqdm(Inert):
    tqdm = tqdm_notebook = _ProgressBar

    def __getattr__(self, name: str) -> Any:
        if name in ("auto", "autonotebook", "notebook", "std"):
            return self
        return super().__getattr__(name)

    def trange(self, *bounds: int, **_: object) -> _ProgressBar:
        return _ProgressBar(range(*bounds))


def module(package: str) -> Inert:
    """What stands for a package of `PACKAGES` or for Colab, and for any module in it."""
    return _Tqdm() if package == "tqdm" else Inert()


def silence_pandas_plots() -> None:
    """Let `frame.plot()` and `frame.hist()` do nothing, where they would ask for matplotlib."""
    backend: Any = Inert()
    backend.__name__ = "_no_plots"
    sys.modules[backend.__name__] = backend
    sys.modules["pandas"].set_option("plotting.backend", backend.__name__)
