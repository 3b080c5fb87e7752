"""The names of topics and skills, as a page writes them."""

import re
import tomllib

from etude.assignment.bank import BUILT_IN

BUILT_IN_NAMES = tomllib.loads((BUILT_IN / "templates/layouts/practice.toml").read_text())


def label(name: str) -> str:
    """Write a topic or a skill for reading: "naive-bayes" is "Naive Bayes"."""
    first, *rest = re.split(r"[-_]", name)
    spellings = BUILT_IN_NAMES["spellings"]
    first = spellings.get(first, first[:1].upper() + first[1:])
    return " ".join([first, *(spellings.get(word, word) for word in rest)])
