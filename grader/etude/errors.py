"""The errors that users see, and the wording that their messages share."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class EtudeError(Exception):
    """Bad input. The message names the file, the cause and what to do."""


class Missing(EtudeError):
    """What was asked for does not exist, or is somebody else's."""


class Closed(EtudeError):
    """What was asked for is no longer allowed, or is not yet."""


@contextmanager
def os_errors() -> Iterator[None]:
    """Report a file that cannot be read or written as bad input."""
    try:
        yield
    except OSError as error:
        raise EtudeError(f"{error.filename or 'error'}: {error.strerror or error}.") from error


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say in which file or cell an error was found."""
    try:
        yield
    except EtudeError as error:
        raise EtudeError(f"{place}: {error}") from error


def require_one_of(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise EtudeError(f"There is no {what} `{value}`. Choose from: {', '.join(choices)}.")


def counted(value: float, noun: str) -> str:
    return f"{round(value, 2):g} {noun}{'s' * (value != 1)}"


def with_and(words: Iterable[str]) -> str:
    """Write a list as a sentence does: "a, b and c"."""
    listed = list(words)
    return " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the valid name nearest to a misspelt one."""
    nearest = get_close_matches(name.lower(), sorted(valid), n=1, cutoff=0)
    return f"Did you mean `{nearest[0]}`?" if nearest else "There are none yet."
