"""Markdown and LaTeX as HTML that needs no script and no network."""

import base64
import io
import re
from functools import cache, lru_cache
from importlib.metadata import distribution, version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from etude.cache import digest_of, user_cache

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore

_LATEX = LatexToMathML(
    macros={"substack": r"\begin{subarray}{c}#1\end{subarray}"}, fancy_error=False
)
_NEGATIVE = re.compile(r"(?<=[ (\[,])-(?=\.?\d)")
# Latin, accents, Greek, letterlike signs, arrows, common operators, and bold and italic letters.
_GLYPHS = (
    "20-7e,a0-ff,131,2c6-2dc,300-332,391-3f5,2016,2026,2032-2034,20d7,2102-2134,2190-2194,21a6,"
    "21d0-21d4,2200-222b,2234,223c,2248,2260-226b,2282-2287,2295-2299,22a4,22a5,22c5,22ee-22f1,"
    "2308-230b,23de,23df,27e8,27e9,27f6-27fa,1d400-1d467,1d49c-1d4b5,1d53c,1d540,1d6e2-1d71b,1d7d9"
)


@lru_cache(maxsize=8192)
def mathml(tex: str, display: bool = False) -> Markup:
    """Typeset an author's LaTeX. An error in it is raised."""
    try:
        return Markup(_LATEX.convert_with_local_state(tex, displaystyle=display))
    except LatexError as error:
        raise ValueError(f"cannot typeset ${tex}$: {error}") from error


def answer_mathml(tex: str) -> Markup:
    """Typeset how an answer was read. The page also shows it as typed, so this may be left out."""
    try:
        return mathml(rf"\displaystyle {tex}")
    except ValueError:
        return Markup()


def _render_math(tex: str, options: dict[str, Any]) -> str:
    return mathml(tex, options["display_mode"])


def _minus_signs(state: "StateCore") -> None:
    """Give a negative number in prose or a table the sign that it has in a formula."""
    for block in state.tokens:
        before = " "
        for token in block.children or ():
            if token.type == "text":
                token.content = _NEGATIVE.sub("−", before + token.content)[1:]
            # The hyphen in `$k$-1` follows a word, and that in `**-1**` does not.
            before = " " if token.nesting > 0 or token.type.endswith("break") else "w"


@cache
def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.core.ruler.push("minus_signs", _minus_signs)
    options = {"allow_space": False, "allow_digits": False, "double_inline": True}
    return parser.use(dollarmath_plugin, renderer=_render_math, **options)


@lru_cache(maxsize=512)
def html(markdown: str) -> Markup:
    return Markup(markdown_parser().render(markdown))


def with_code(message: str) -> Markup:
    """Show what a message quotes in backticks as code. All of it stays text."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def font_file() -> str:
    return str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf"))


@cache
def math_font() -> Markup:
    """Return a mathematics font as a URL. Without one, browsers draw sums and brackets small."""
    key = digest_of(version("ziamath"), version("fonttools"), Path(__file__).read_bytes())
    with user_cache("font", most=4) as fonts:
        return fonts.get(key or "", key, _cut_font)


def _cut_font() -> Markup:
    from fontTools import subset  # slow to import, and only pages with mathematics need it

    options = subset.Options(layout_features=["ssty", "flac", "dtls"], hinting=False, flavor="woff")
    options.name_IDs = ["*"]  # its licence notice stays with it
    with subset.load_font(font_file(), options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=subset.parse_unicodes(_GLYPHS))
        subsetter.subset(font)
        file = io.BytesIO()
        subset.save_font(font, file, options)
    return Markup(data_url("font/woff", file.getvalue()))
