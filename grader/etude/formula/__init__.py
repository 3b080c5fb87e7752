"""Typed mathematics: read it, compare it with a key, and say what is wrong.

Text goes through our own grammar into a tree, and is never run. Trees are compared by their
values at seeded points, so every verdict can be repeated.
"""

from .declared import INDEX, declare, describe, symbols_of
from .errors import Unreadable
from .judging import Judgement, agrees, depends_on, judge
from .reading import Reading, read
from .writing import typeset, write

__all__ = [
    "INDEX",
    "Judgement",
    "Reading",
    "Unreadable",
    "agrees",
    "declare",
    "depends_on",
    "describe",
    "judge",
    "read",
    "symbols_of",
    "typeset",
    "write",
]
