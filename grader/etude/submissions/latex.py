r"""LaTeX in an ordinary string, where Python would make a form feed of the `\f` in `\frac`."""

import io
import re
import tokenize

# The commands whose first letter is also one of Python's escapes. The others survive unaided.
_COMMANDS = """
    alpha approx arccos arcsin arctan arg argmax argmin ast bar begin beta bf big Big bigg bigl bigr
    binom bm boldsymbol boxed frac forall nabla ne neq norm not nu rangle rbrace rbrack rceil rfloor
    rho right rightarrow rm rvert rVert tan tanh tau tbinom text textbf textrm textstyle tfrac
    therefore theta tilde times to top tr underbrace underline upsilon varepsilon varphi varrho
    vartheta vec vert xi
"""
_COMMAND = re.compile(rf"(?<!\\)(?:\\\\)*\\(?:{'|'.join(_COMMANDS.split())})(?![A-Za-z])")


def keep_backslashes(source: str) -> str:
    """Make each string that holds a LaTeX command raw. Line numbers do not move."""
    if not _COMMAND.search(source):
        return source
    lines = source.split("\n")
    starts = []
    try:
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.STRING and token.string[0] in "'\"":
                starts += [token.start] if _COMMAND.search(token.string) else []
    except (tokenize.TokenError, SyntaxError):
        pass  # the statements are split apart next, and each comes back here alone
    for row, column in reversed(starts):
        line = lines[row - 1]
        gap = " " if line[column - 1 : column].isalnum() else ""
        lines[row - 1] = f"{line[:column]}{gap}r{line[column:]}"
    return "\n".join(lines)
