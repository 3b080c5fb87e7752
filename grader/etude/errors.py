"""The errors that users see, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class EtudeError(Exception):
    """Bad input. The message names the file, the cause and what to do."""


class Missing(EtudeError):
    """What was asked for does not exist, or is somebody else's."""


class Closed(EtudeError):
    """What was asked for is no longer allowed, or is not yet."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the valid name nearest to a misspelt one."""
    nearest = get_close_matches(name.lower(), sorted(valid), n=1, cutoff=0)
    return f"Did you mean `{nearest[0]}`?" if nearest else "There are none yet."
