"""Symbols that carry their domains. One name gives a symbol, and several give a tuple."""

from typing import Any

from etude.formula import INDEX, declare


def _declare(names: str, domain: str) -> Any:
    symbols = tuple(declare(name, domain) for name in names.split())
    return symbols[0] if len(symbols) == 1 else symbols


def real(names: str) -> Any:
    return _declare(names, "real")


def positive(names: str) -> Any:
    return _declare(names, "positive")


def unit(names: str) -> Any:
    """Strictly between 0 and 1."""
    return _declare(names, "unit")


def natural(names: str) -> Any:
    """0, 1, 2 and so on."""
    return _declare(names, "natural")


def count(names: str) -> Any:
    """1, 2, 3 and so on."""
    return _declare(names, "count")


def greater_than(bound: float, names: str) -> Any:
    return _declare(names, f"greater than {bound}")


def vector(names: str, size: str | int) -> Any:
    return _declare(names, f"vector[{size}]")


def matrix(names: str, rows: str | int, columns: str | int) -> Any:
    return _declare(names, f"matrix[{rows},{columns}]")


def sample(name: str, domain: str, size: str = "n") -> Any:
    """Return x_i, one observation of the sample x_1 to x_n."""
    return declare(name, f"sample[{size}] {domain}")[INDEX]
