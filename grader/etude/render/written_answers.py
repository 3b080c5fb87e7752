"""A student's written answer or a comment by staff, with its Markdown and LaTeX rendered.

Their HTML, links and images stay text, so the result runs nothing and fetches nothing.
"""

import ast
import re
import warnings
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from etude.render.markup import mathml

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

LONGEST_ANSWER = 20_000  # characters
LONGEST_FORMULA = 2000  # the typesetter crashes its process on very deep brackets
# Each would hide some of what was written, or get round the limit on length.
_NOT_TYPESET = re.compile(
    r"(?<!\\)%|\\([hv]?phantom|(re)?newcommand|providecommand|[gex]?def|let)(?![a-zA-Z])"
)
_WITHOUT_DOLLARS = re.compile(
    r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<display>.{1,2000}?)\\\]"
    r"|(?P<whole>\\begin\{(?P<name>\w+\*?)\}.{1,2000}?\\end\{(?P=name)\})",
    re.DOTALL,
)
_TIMES = re.compile(r"(?<=[\w)\]'])\*+(?=[\w(\[]|[-.]\d)")
# A formula has a space inside both of its dollars or inside neither, unlike `$5 | $x$`.
_ON_ONE_LINE = re.compile(
    r"(?<![\d\\])\$(?:(?! )[^$`\n]+(?<! )| [^$`\n]+ )\$(?!\d)|\\\(.{1,2000}?\\\)"
)
_BAR = "\ufdd0"  # no character of any text. It stands for a formula's `|`, which would end a cell
_PLAIN = {"paragraph_open", "paragraph_close", "inline", "text", "softbreak"}


def written_html(text: str) -> Markup:
    """Return an answer as HTML, or nothing if it is best shown as it was typed."""
    if len(text) > LONGEST_ANSWER:
        return Markup()
    parser = _parser()
    tokens = parser.parse(_ON_ONE_LINE.sub(lambda found: found[0].replace("|", _BAR), text))
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    if kinds <= _PLAIN or _is_python(text):
        return Markup()
    for token in tokens:
        if token.type.startswith("heading_"):  # it is no part of the page's own outline
            token.tag, token.attrs = "p", {"class": "heading"} if token.nesting > 0 else {}
    return Markup(parser.renderer.render(tokens, parser.options, {}).replace(_BAR, "|"))


def comment_html(text: str) -> Markup:
    """Return a comment as HTML for within a paragraph, which keeps its line breaks itself."""
    if len(text) > LONGEST_ANSWER:
        return Markup.escape(text)
    return Markup(_parser().renderInline(text).replace("<br />\n", "\n"))


def _is_python(text: str) -> bool:
    """In imported homework, a person may mark a cell of code."""
    unreadable = suppress(SyntaxError, ValueError, RecursionError, MemoryError)
    with unreadable, warnings.catch_warnings(action="ignore"):
        return bool(ast.parse(text).body)
    return False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    # A line of `=` or `-` under a formula is no heading.
    parser.disable(["link", "image", "autolink", "reference", "lheading"])
    options = {"allow_labels": False, "allow_digits": False, "double_inline": True}
    parser.use(dollarmath_plugin, renderer=_formula, **options)
    parser.inline.ruler.before("escape", "without_dollars", _formula_without_dollars)
    parser.inline.ruler.before("emphasis", "times", _times_sign)
    return parser


def _formula(tex: str, options: dict[str, Any]) -> str:
    """What cannot be typeset is shown as its source."""
    tex = tex.replace(_BAR, "|")
    if len(tex) <= LONGEST_FORMULA and not _NOT_TYPESET.search(tex):
        with suppress(ValueError):
            return mathml(tex, options["display_mode"])
    return Markup("<code>{0}{1}{0}</code>").format("$$" if options["display_mode"] else "$", tex)


def _formula_without_dollars(state: "StateInline", silent: bool) -> bool:
    if not (found := _WITHOUT_DOLLARS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("math_inline" if found["inline"] else "math_inline_double", "math", 0)
        token.content = found["inline"] or found["display"] or found["whole"]
    state.pos = found.end()
    return True


def _times_sign(state: "StateInline", silent: bool) -> bool:
    """Keep the stars of 2*3*4, which Markdown would show as 234 with a slanted 3."""
    if not (found := _TIMES.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True
