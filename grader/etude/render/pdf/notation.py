"""The signs, accents and attributes of MathML that can be printed, with Typst's names for them."""

import re

INVISIBLE = {"\u2061", "\u2062", "\u2063", "\u2064"}
OPENING, CLOSING, BARS = set("([{⟨⌊⌈⟦"), set(")]}⟩⌋⌉⟧"), set("|‖∥")
FENCES = OPENING | CLOSING | BARS | {"\u2063"}
LARGE = set("∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆")
INTEGRALS = set("∫∬∭∮")
BREAKS = set(",;=<>≤≥≈≠∝+−⇒⟹⟺")
PRIMES = {"′": 1, "″": 2, "‴": 3}
ABOVE = {
    "ˆ": "hat",
    "\u0302": "hat",
    "˜": "tilde",
    "\u0303": "tilde",
    "¯": "macron",
    "\u0332": "overline",
    "\u20d7": "arrow",
    "→": "arrow",
    "←": "arrow.l",
    "˙": "dot",
    "¨": "dot.double",
    "ˇ": "caron",
    "˘": "breve",
    "´": "acute",
    "`": "grave",
    "⏞": "overbrace",
    "⎴": "overbracket",
}
BELOW = {"\u0332": "underline", "⏟": "underbrace", "⎵": "underbracket"}
SCRIPTS = {
    "msub": "b",
    "msup": "t",
    "msubsup": "bt",
    "munder": "b",
    "mover": "t",
    "munderover": "bt",
}
STRIKES = {
    "updiagonalstrike": "",
    "downdiagonalstrike": ", inverted: #true",
    "updiagonalstrike downdiagonalstrike": ", cross: #true",
}
FACES = {"b": "strong", "i": "emph", "code": "mono"}
SIZES = {"1": "script", "2": "sscript"}
ATTRIBUTES = {
    *("accent", "accentunder", "display", "displaystyle", "scriptlevel", "mathvariant", "style"),
    *("form", "largeop", "movablelimits", "stretchy", "symmetric", "minsize", "maxsize"),
    *("lspace", "rspace", "width", "height", "depth", "linethickness", "notation", "class"),
}
STYLES = re.compile(
    r"color|width|text-align|justify-items|margin-left|(padding|border)-(left|right|top|bottom)"
)
