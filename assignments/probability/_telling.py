"""Rejecting draws in which an answer that takes no work would pass for a real one."""

import numpy as np

from etude.problem import Number, Part, Parts, require


def telling(**parts: Part) -> Parts:
    """Return the parts, unless a number's key or one of its mistakes is all 0 or all 1."""
    for part in parts.values():
        if isinstance(part, Number):
            for value in (part.key, *part.mistakes.values()):
                idle = (np.array(answer, float) for answer in part.trivial_answers())
                require(not any(part.near(each, value) for each in idle), "a value is 0 or 1")
    return parts
