"""The errors that users see, and the wording that their messages share."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MOST_OFFERED = 12
SEE_THE_LIST = "`etude list` shows them all."  # of problems and assignments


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


def suggestion(name: str, valid: Iterable[str], otherwise: str = "") -> str:
    """Return a sentence that offers the valid name that may have been meant.

    If none is close, it is `otherwise`, which says where to find them. By default it lists them.
    """
    names = sorted(valid)
    if meant := closest(name, names):
        return f"Did you mean `{meant}`?"
    if not names:
        return "There are none yet."
    more = f" and {len(names) - MOST_OFFERED} more" * (len(names) > MOST_OFFERED)
    return otherwise or f"Choose from: {', '.join(names[:MOST_OFFERED])}{more}."


def closest(name: str, valid: Iterable[str]) -> str | None:
    """Return the valid name that is spelt nearly so, or else the only one with these words."""
    by_spelling, typed = {each.casefold(): each for each in valid}, name.casefold()
    # One slip changes more of a short name.
    found = get_close_matches(typed, by_spelling, n=1, cutoff=0.65 if len(typed) < 5 else 0.75)
    if not found and (words := _words(typed)):
        found = [each for each in by_spelling if words <= _words(each)]
    return by_spelling[found[0]] if len(found) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name)) if re.search(r"[^\W\d_]", name) else set()
