from collections.abc import Mapping
from typing import Any

from etude.problem import Part


def name_those_that_differ(part: Part, tempting: Mapping[str, Any]) -> None:
    """Name each tempting choice of letters, unless in this draw it is right or already named."""
    for name, value in tempting.items():
        if part.as_key(value) not in [part.key, *part.mistakes.values()]:
            part.mistake(name, value)
