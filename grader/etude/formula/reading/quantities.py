"""A number with the words around it, as in `480 tosses`."""

import re

from ..errors import MAX_LENGTH
from ..vocabulary import FUNCTIONS, GREEK_NAMES

_PLAIN = r"(-?[\d.]+(?:/[\d.]+)?\s?%?)"
_RESTATED = re.compile(
    rf"(\s*{_PLAIN})(?: \(\s*[=≈~]?\s*{_PLAIN}\)|,? (?:or|i\.e\.,?) {_PLAIN})[.\s]*"
)
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTED = re.compile(
    r"(?<=[\d)])(?: [A-Za-z][a-z-]+){0,2} [A-Za-z][a-z-]+s(?: (?:in )?total)?[.\s]*$"
)
# A word that starts so changes a number, takes part in a formula, or is one unit among several.
_NOT_COUNTED = re.compile(
    r"(?i)(?:hundred|thousand|[a-z]+illion|dozen|lakh|crore|score\b|pairs|per|times|plus|minus|less"
    r"|fewer|more|over|under|or\b|and\b|to\b|not?\b|square|cube|factorial|hal[fv]|third|quarter"
    r"|[a-z]*(?<!leng)(?<!pa)ths\b|neg|degree|radian|[a-z]*(?:second|byte|bit|met(?:er|re)|gram)s?\b"
    r"|min(?:ute)?s\b|secs|hours|hrs|days|weeks|months|years|cents|ms\b|kilo|mega|giga|tera|[mgt]flop)"
)


def _changes_number(word: str) -> bool:
    return word in FUNCTIONS or word in GREEK_NAMES or bool(_NOT_COUNTED.match(word))


def is_counted(word: str) -> bool:
    """Whether a word is a plural that only says what a number counts."""
    return bool(re.fullmatch("[a-z]{2,}[^aisu]s", word)) and not _changes_number(word)


def bare_number(text: str) -> str:
    """The text without the plural that says what it counts, and with `1/4 (25%)` as an equation."""
    if len(text) > MAX_LENGTH:
        return text
    if (word := text.strip(" .").lower()) in _WORDS:
        return str(_WORDS.index(word))
    if restated := _RESTATED.fullmatch(text):
        first, second = restated[1], restated[3] or restated[4]
        # Two decimals are two answers, or a product.
        if any((mark in first) != (mark in second) for mark in "/%"):
            return f"{first} = {second}"
    if counted := _COUNTED.search(text):
        words = re.findall(r"[A-Za-z]+", counted[0])
        if not any(map(_changes_number, words)):
            text = text[: counted.start()]
    return text
