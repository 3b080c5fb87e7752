r"""LaTeX in an ordinary string, where Python would make a form feed of the `\f` in `\frac`."""

import re

# The commands whose first letter is also one of Python's escapes. The others survive unaided.
_COMMANDS = """
    alpha approx arccos arcsin arctan arg argmax argmin ast bar begin beta bf big Big bigg bigl bigr
    binom bm boldsymbol boxed frac forall nabla ne neq norm not nu rangle rbrace rbrack rceil rfloor
    rho right rightarrow rm rvert rVert tan tanh tau tbinom text textbf textrm textstyle tfrac
    therefore theta tilde times to top tr underbrace underline upsilon varepsilon varphi varrho
    vartheta vec vert xi
"""
_COMMAND = re.compile(rf"(?<!\\)(?:\\\\)*\\(?:{'|'.join(_COMMANDS.split())})(?![A-Za-z])")
# A comment, or a string. The tokenizer will not do: this runs on code with syntax errors too.
_STRING = re.compile(
    r"""\#.*|(?P<prefix>\b[rRbBuUfF]{1,2})?(?P<body>(?P<long>"{3}|'{3})(?s:\\.|[^\\])*?(?:(?P=long)|\Z)"""
    r"""|(?P<short>["'])(?:\\(?s:.)|[^\\\n])*?(?:(?P=short)|$))""",
    re.MULTILINE,
)


def keep_backslashes(source: str) -> str:
    """Make each string that holds a LaTeX command raw. Line numbers do not move."""
    if not _COMMAND.search(source):
        return source
    return _STRING.sub(_made_raw, source)


def _made_raw(found: re.Match[str]) -> str:
    prefix, body = (found["prefix"] or "").lower(), found["body"]
    if not body or "r" in prefix or "b" in prefix or not _COMMAND.search(body):
        return found[0]
    line_start = found.string.rfind("\n", 0, found.start()) + 1
    if "get_ipython()" in found.string[line_start : found.start()]:  # a cell's code, as a string
        return found[0]
    after_a_word = found.string[found.start() - 1 : found.start()].isalnum()  # as in `else"..."`
    return f"{' ' * after_a_word}r{prefix.replace('u', '')}{body}"
