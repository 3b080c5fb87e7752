"""LaTeX as Typst mathematics, by way of the MathML that the screen shows.

Whatever is not known here raises ValueError, so that no formula is printed with a piece missing.
"""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring

from etude.render.markup import mathml
from etude.render.pdf import notation as known
from etude.render.pdf.literals import escape, literal, string

# Typst would print a space beside text and bars, so an empty comment parts the terms.
_APART = "/**/"
_LAST_SPACE = re.compile(r"/\*\*/#h\([\d.]+em\)$")
_DOTS = re.compile(r"(<mo[^>]*>\.</mo>){3}")


@lru_cache(maxsize=8192)
def pieces(tex: str, display: bool = False) -> tuple[str, ...]:
    """Return a formula in the pieces between which a line may break."""
    markup = _DOTS.sub('<mo rspace="0.1667em">…</mo>', str(mathml(tex, display)))
    root = fromstring(markup.replace("&ApplyFunction;", "\u2061"))
    lines: list[list[str]] = [[]]
    is_after_equals = False
    try:
        for node in root.iter():
            _require_known(node)
        # \displaystyle at the start wraps all that follows, which must still be able to break.
        large = len(root) == 1 and root[0].tag == "mrow" and root[0].get("displaystyle") == "true"
        for node in root[0] if large else root:
            if is_after_equals and list(node.iter("mtable")):
                lines.pop()  # a matrix stays with its name
            is_after_equals = False
            lines[-1].append(_convert(node))
            if node.tag == "mo" and node.text in known.BREAKS and node.get("rspace") != "0":
                lines.append([])
                is_after_equals = node.text == "="
    except ValueError as error:
        raise ValueError(f"cannot print ${tex}$: {error}. Write it another way") from error
    joined = [_APART.join(line) for line in lines if line]
    return tuple(f"display({piece})" if large else piece for piece in joined)


def _require_known(node: Element) -> None:
    styles = [name for name in _style(node) if not known.STYLES.fullmatch(name)]
    if unknown := [*(node.attrib.keys() - known.ATTRIBUTES), *styles]:
        raise ValueError(f"`{unknown[0]}` of <{node.tag}> has no counterpart on paper")


def _style(node: Element) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+):\s*([^;]*)", node.get("style", "")))


def _convert(node: Element) -> str:
    body, style = _element(node), _style(node)
    if "color" in style:
        body = f"#text(fill: rgb({string(style['color'])}), ${body}$)"
    if size := known.SIZES.get(node.get("scriptlevel", "")):
        return f"{size}({body})"
    if "displaystyle" in node.attrib and node.tag != "mtable":
        return f"{'display' if node.get('displaystyle') == 'true' else 'inline'}({body})"
    return body


def _element(node: Element) -> str:
    match node.tag:
        case "mi":
            return _identifier(node)
        case "mn":
            return string(node.text or "")
        case "mo":
            return _operator(node)
        case "mtext":
            return f"#words[{_words(node)}]" if len(node) else string(node.text or "")
        case "mspace":
            return _space(node.get("width") or _style(node).get("margin-left")) or '""'
        case "mrow" | "mstyle":
            return _fenced(node) if _is_fenced(node) else _row(node)
        case "mpadded":
            left, right = (_space(_style(node).get(f"padding-{s}")) for s in ("left", "right"))
            return _APART.join([left, _row(node), right])
        case "mfrac" if re.fullmatch(r"0[a-z]*", node.get("linethickness", "")):
            return f"vec(delim: #none, {_convert(node[0])}, {_convert(node[1])})"
        case "mfrac":
            return f"frac({_convert(node[0])}, {_convert(node[1])})"
        case "msqrt":
            return f"sqrt({_row(node)})"
        case "mroot":
            return f"root({_convert(node[1])}, {_convert(node[0])})"
        case "mover" if node.get("accent") == "true":
            return _accent(node, known.ABOVE)
        case "munder" if node.get("accentunder") == "true":
            return _accent(node, known.BELOW)
        case tag if tag in known.SCRIPTS:
            return _scripted(node)
        case "mtable":
            return _table(node)
        case "mphantom":
            return f"#hide(${_row(node)}$)"
        case "menclose" if node.get("notation") == "box":
            return f"#boxed(${_row(node)}$)"
        case "menclose" if (notation := node.get("notation", "")) in known.STRIKES:
            return f"cancel({_row(node)}{known.STRIKES[notation]})"
    raise ValueError(f"<{node.tag}> has no counterpart on paper")


def _row(node: Element) -> str:
    # An empty <mspace/> only keeps browsers from spacing the name that follows it.
    terms = [_convert(child) for child in node if child.tag != "mspace" or child.attrib]
    return _APART.join(terms) or '""'


def _glyphs(text: str) -> str:
    """Escape all but letters and digits, which defuses Typst's own `, ; / # $ &`."""
    return _APART.join(each if each.isascii() and each.isalnum() else escape(each) for each in text)


def _identifier(node: Element) -> str:
    name = re.sub("[\ufe00\ufe01]", "", node.text or "")
    if len(name) != 1:
        return string(name) if name.isascii() else f"upright({_glyphs(name)})"
    if node.get("mathvariant") == "normal":
        return f'class("normal", upright({_glyphs(name)}))'
    return _glyphs(name) if name.isalpha() else f'class("normal", {_glyphs(name)})'


def _operator(node: Element) -> str:
    sign = node.text or ""
    glyph = _glyphs(sign)
    if sign in known.PRIMES:
        return f"primes(#{known.PRIMES[sign]})"
    if sign in known.LARGE | known.INTEGRALS:
        return glyph
    if size := node.get("minsize"):
        glyph = f"stretch({glyph}, size: #{_length(size)})"
    if sign in known.FENCES | known.INVISIBLE:
        side = "opening" if sign in known.OPENING or node.get("form") == "prefix" else "normal"
        side = "closing" if sign in known.CLOSING or node.get("form") == "postfix" else side
        return _spaced(node, "" if sign in known.INVISIBLE else f'class("{side}", {glyph})')
    if sign in ("…", "⋯"):
        return _spaced(node, f'class("normal", {glyph})')
    tight = node.get("rspace") == "0" and (node.get("lspace") == "0" or sign in ",;")
    return f'class("normal", {glyph})' if tight else glyph


def _spaced(node: Element, body: str, last: Element | None = None) -> str:
    after = (node if last is None else last).get("rspace")
    return _APART.join(filter(None, [_space(node.get("lspace")), body, _space(after)])) or '""'


def _space(width: str | None) -> str:
    return f"#h({_length(width)})" if width and width != "0" else ""


def _length(text: str) -> str:
    found = re.fullmatch(r"(-?[\d.]+)(em|rem|ex|pt|mm|cm|in)", text)
    if not found:
        raise ValueError(f"the length {text} has no counterpart on paper")
    if found[2] == "ex":
        return f"{float(found[1]) * 0.43:.3f}em"
    return text.replace("rem", "em")


def _words(node: Element) -> str:
    """Return text in which some words are bold, italic or monospaced."""
    pieces = [f"#{string(node.text or '')};"]
    for child in node:
        if child.tag not in known.FACES:
            raise ValueError(f"<{child.tag}> has no counterpart on paper")
        pieces.append(f"#{known.FACES[child.tag]}[{_words(child)}];#{string(child.tail or '')};")
    return "".join(pieces)


def _is_fenced(row: Element) -> bool:
    """Say whether a row came from \\left and \\right."""
    return len(row) > 1 and all(
        end.tag == "mo"
        and end.text in known.FENCES
        and end.get("stretchy") != "false"
        and "minsize" not in end.attrib
        for end in (row[0], row[-1])
    )


def _fenced(row: Element) -> str:
    first, *inner, last = row
    terms = [
        f'class("normal", mid({_glyphs(node.text or "")}))'
        if node.tag == "mo" and node.get("stretchy") == "true"
        else _convert(node)
        for node in inner
    ]
    left, right = (
        '""' if end.text in known.INVISIBLE else f'class("{side}", {_glyphs(end.text or "")})'
        for end, side in ((first, "opening"), (last, "closing"))
    )
    return _spaced(first, f"lr({_APART.join([left, *terms, right])})", last)


def _accent(node: Element, accents: dict[str, str]) -> str:
    base, mark = node
    if mark.text not in accents:
        raise ValueError(f"the accent {mark.text!r} has no counterpart on paper")
    return f"{accents[mark.text]}({_convert(base)})"


def _scripted(node: Element) -> str:
    base, *scripts = node
    # The space that follows a closing bracket belongs after the scripts.
    body = _LAST_SPACE.sub("", whole := _convert(base))
    after = whole.removeprefix(body)
    if node.tag == "msup" and scripts[0].text in known.PRIMES:
        return f"attach({body}, tr: {_convert(scripts[0])}){after}"
    if node.tag.startswith("ms"):
        body = f"scripts({body})"
    elif base.text in ("→", "←"):
        body = f"limits(stretch({body}))"
    elif base.text not in known.LARGE:  # a sum moves its limits aside within a line
        body = f"limits({body})"
    places = zip(known.SCRIPTS[node.tag], scripts, strict=True)
    attached = ", ".join(f"{side}: {_convert(each)}" for side, each in places)
    return f"attach({body}, {attached}){after}"


def _table(node: Element) -> str:
    rows = [list(row) for row in node]
    width = max(map(len, rows), default=0)
    if not width:
        return '""'
    across = _rules([_style(row[0]) if row else {} for row in rows], "top", "bottom")
    if len(rows) > 1 and not any(map(len, rows[-1])):  # it only carries the last rule
        rows.pop()
    size = "display" if node.get("displaystyle") == "true" else "inline"
    size = known.SIZES.get(node.get("scriptlevel", ""), size)
    cells = [
        [f"{size}({_row(cell)})" for cell in row] + ['""'] * (width - len(row)) for row in rows
    ]
    styles = [_style(cell) for cell in max(rows, key=len)]
    sides = [style.get("text-align", "center") for style in styles]
    if size == "display" and "right" in sides:
        return _aligned(cells, sides)
    # In a matrix, an alignment point at one end of every cell pushes its column that way.
    marked = {"left": "&{}", "right": "{}&", "center": "{}"}
    lines = [", ".join(map(str.format, map(marked.__getitem__, sides), row)) for row in cells]
    rules = f"#(hline: {across}, vline: {_rules(styles, 'left', 'right')}, stroke: 0.5pt)"
    gap = "1em" if "left" in sides else "0.8em"
    return f"mat(delim: #none, column-gap: #{gap}, augment: {rules}, {'; '.join(lines)})"


def _aligned(cells: list[list[str]], sides: list[str]) -> str:
    """Set `aligned` and its kin: pairs of columns that meet at a relation."""
    joints = ["&" if side == "right" else f"{_APART}quad, " for side in sides[:-1]] + [""]
    lines = ["".join(map(str.__add__, row, joints)) for row in cells]
    return f"mat(delim: #none, row-gap: #0.6em, {'; '.join(lines)})"


def _rules(styles: list[dict[str, str]], before: str, after: str) -> str:
    places = {k for k, style in enumerate(styles) if f"border-{before}" in style}
    places |= {k for k, style in enumerate(styles, 1) if f"border-{after}" in style}
    return literal(sorted(places))
