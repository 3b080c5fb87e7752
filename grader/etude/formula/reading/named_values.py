"""Declared symbols whose names stand for a whole expression: `dL_dw`, `P_A_given_B`, `len_y`."""

import re
from functools import partial

from ..domains import Scope
from ..vocabulary import CONSTANTS, FUNCTIONS, SLOPE
from .names import ACCENT, SUBSCRIPT, label_name
from .normalise import NAME_BREAK, Rewritten

_BRACED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})"
_RAISED = r"\^\{\s*[(\[]\w[)\]]\s*\}"
_WORD = rf"(?:\\[a-z]+\s*\{{\s*\w+\s*\}}|[A-Za-z]+)(?:\x1f*{SUBSCRIPT})?(?:{_RAISED})?"
# With no arithmetic or number in them, these only say what a function depends on.
_ARGUMENTS = rf"(?:\x1f*\((?P<at>(?:[A-Za-z\s,;_{{}}\\]|{_RAISED})+)\))"
_MEMBER = r"(?:_\{?([a-z])\}?|\^\{?\(?([a-z])\)?\}?)"  # The i of L_i or L^{(i)}.
_D = r"\s*(?:\\partial|d)\s*"
_BY = rf"\s*\{{{_D}(?P<by>{_BRACED}{{1,40}})\}}"
_SLOPES = (
    rf"\\frac\s*\{{{_D}(?P<top>{_BRACED}{{1,40}}?){_ARGUMENTS}?\s*\}}{_BY}",
    rf"\\frac\s*\{{{_D}\}}{_BY}\s*(?P<top>{_WORD}){_ARGUMENTS}?",
    rf"(?<![A-Za-z])(?=\S){_D}(?P<top>{_WORD}){_ARGUMENTS}?\s*/{_D}(?P<by>{_WORD})",
    rf"\\(?:nabla|partial)\s*_\s*(?P<by>\{{{_BRACED}{{1,40}}\}}|[A-Za-z]+)\s*(?P<top>{_WORD}){_ARGUMENTS}?",
)


def _spelt(name: str, place: str = "") -> str:
    return NAME_BREAK + name + NAME_BREAK + (place and f"_{{{place.strip('_{}')}}}")


def _letters(typed: str) -> str:
    accent = re.search(ACCENT, typed)
    bare = label_name(re.sub(rf"{ACCENT}|[_^()\[\]]", "", typed))
    return bare + (accent[1] if accent else "")


def _is_elsewhere(arguments: str | None, by: str, scope: Scope) -> bool:
    """Whether a derivative by w is taken neither at w nor at the only declared `w_t`."""
    points, variable = list(map(_letters, re.split("[,;]", arguments or ""))), _letters(by)
    if own := {point for point in points if point.startswith(variable)}:
        declared = {_letters(name) for name in scope if name.partition("_")[0] == variable}
        return own != {variable} and own != declared
    return len(points) == 1 and points[0] in map(_letters, scope)


def with_slope_names(source: Rewritten, scope: Scope) -> Rewritten:
    """The text with `∂L/∂y` and `∇_y L` as `dL_dy`, if that is declared."""
    names = {name.replace("_", ""): name for name in scope if re.fullmatch(SLOPE, name)}
    if not names:
        return source

    def declared(top: str, by: str) -> str:
        return names.get(f"d{_letters(top)}d{_letters(by)}", "")

    def named(match: re.Match[str]) -> str:
        top, by = match["top"], match["by"]
        if _is_elsewhere(match["at"], by, scope):
            return match[0]
        if name := declared(top, by):
            return _spelt(name)
        member = re.fullmatch(rf"(.+?){_MEMBER}\s*", top)  # The gradient of one example's loss.
        if member and scope.kind(name := declared(member[1], by)) == "sample":
            return _spelt(name, member[2] or member[3])
        whole, _, place = by.rpartition("_")
        if labelled := re.fullmatch(r"(\{[^{}]*\}|\w)\s*(\^.*)", place):  # As in W_{ij}^{[1]}.
            whole, place = whole + labelled[2], labelled[1]
        is_entry = scope.is_array(name := declared(top, whole))
        return _spelt(name, place) if is_entry and not scope.is_array(_letters(top)) else match[0]

    def gradient(match: re.Match[str]) -> str:
        found = [name for name in names.values() if name.startswith(f"d{_letters(match[1])}_d")]
        if len(found) != 1 or _is_elsewhere(match["at"], found[0].partition("_d")[2], scope):
            return match[0]
        return _spelt(found[0])

    for form in _SLOPES:
        source = source.rewrite(form, named)
    return source.rewrite(rf"\\nabla\s*({_WORD})(?:{_ARGUMENTS}|(?!\s*\())", gradient)


def with_called_names(source: Rewritten, scope: Scope) -> Rewritten:
    """The text with `P(rain | wet)` as a declared `P_rain_given_wet`, if `P` means nothing."""

    def named(match: re.Match[str]) -> str:
        stem, inside, place = match[1], match[2], match[3] or ""
        words = re.findall(r"[A-Za-z0-9]+", inside.replace("|", " given ").replace("¬", " not "))
        if stem in scope or stem in FUNCTIONS or stem in CONSTANTS:
            return match[0]
        name = "_".join([stem, *words])
        if place and name + place in scope:
            return _spelt(name + place)
        is_declared = scope.is_array(name) if place else name in scope
        return _spelt(name, place) if is_declared else match[0]

    inside = r"((?:[A-Za-z0-9\s|,=¬\"]|_(?=\w+[\s|,=]+\w))+?)"
    return source.rewrite(rf"(?<![A-Za-z_^])([A-Za-z]+)\x1f*\({inside}({SUBSCRIPT})?\s*\)", named)


def with_length_names(source: Rewritten, scope: Scope) -> Rewritten:
    """The text with `|V|` as a declared `len_V`, and `|y_i|` as member i of a sample `len_y`."""
    for name in (name for name in scope if name.startswith("len_")):
        stem = r"\s*_\{?\s*".join(name.split("_")[1:]) + r"\s*\}?" * (name.count("_") > 1)
        place = _MEMBER if scope.is_array(name) else "()()"
        for form in (rf"[|⟦]\s*{stem}\s*{place}\s*[|⟧]", rf"\\?#\s*{stem}{place}(?![\w(])"):
            source = source.rewrite(form, partial(_length, name))
    return source


def _length(name: str, match: re.Match[str]) -> str:
    return _spelt(name, match[1] or match[2] or "")
