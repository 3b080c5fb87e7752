"""Markdown as Typst content. Whatever is not known here raises ValueError."""

import re
from collections.abc import Callable

from markdown_it.tree import SyntaxTreeNode as Node

from etude.render.markup import markdown_parser
from etude.render.pdf.literals import Code, literal, string
from etude.render.pdf.mathematics import pieces

# From a figure's address and its description to Typst code.
Figures = Callable[[str, str], str]
# So few characters of LaTeX cannot fill a line, which spares measuring most formulas.
SHORT_FORMULA = 24
WRAPPING_CELL = 24


def content(markdown: str, figures: Figures) -> Code:
    return _children(Node(markdown_parser().parse(markdown)), figures)


def _children(node: Node, figures: Figures) -> Code:
    return Code(f"[{''.join(f'#{_convert(child, figures)};' for child in node.children)}]")


def _convert(node: Node, figures: Figures) -> str:
    match node.type:
        case "text":
            return string(_breakable(_typographic(node.content)))
        case "softbreak":
            return "[ ]"
        case "hardbreak":
            return "linebreak()"
        case "inline" | "list_item":
            return _children(node, figures)
        case "paragraph":
            return f"[#{_children(node, figures)};{'' if node.hidden else '#parbreak()'}]"
        case "strong" | "em":
            return f"{'emph' if node.type == 'em' else 'strong'}{_children(node, figures)}"
        case "heading":
            return f"block(sticky: true, strong{_children(node, figures)})"
        case "blockquote":
            return f"quote(block: true, {_children(node, figures)})"
        case "hr":
            return "line(length: 100%, stroke: 0.5pt)"
        case "code_inline":
            return f"raw({string(_breakable(node.content))})"
        case "fence" | "code_block":
            return f"raw(block: true, {string(_breakable(node.content.rstrip()))})"
        case "math_inline":
            return _formula(node.content, display=False)
        case "math_block" | "math_inline_double":
            return _formula(node.content, display=True)
        case "math_block_label":
            return _formula(rf"{node.content} \qquad \text{{({node.info})}}", display=True)
        case "bullet_list" | "ordered_list":
            items = ", ".join(_convert(item, figures) for item in node.children)
            if node.type == "bullet_list":
                return f"list({items})"
            return f"enum(start: {int(node.attrs.get('start', 1))}, {items})"
        case "table":
            return _table(node, figures)
        case "image":
            return figures(str(node.attrs["src"]), node.content)
        case "link":
            address = "" if node.markup == "autolink" else f" ({node.attrs['href']})"
            return f"[#{_children(node, figures)};#{string(_breakable(address))}]"
    raise ValueError(f"Markdown's `{node.type}` has no counterpart on paper")


def _typographic(text: str) -> str:
    """Curl apostrophes and pairs of quotation marks."""
    return re.sub(r'"([^"]+)"', r"“\1”", re.sub(r"(?<=\w)'|^'(?=s\b)", "’", text))


def _breakable(text: str) -> str:
    """Let a line break inside a run that would otherwise reach past the margin."""
    return re.sub(r"\S{40}(?=\S{8})", "\\g<0>\u200b", text)


def _formula(tex: str, display: bool) -> str:
    parts = pieces(tex, display)
    if not display and len(tex) <= SHORT_FORMULA:
        return f"box(${'/**/'.join(parts)}$)"
    return f"formula({literal(display)}, {', '.join(f'${part}$' for part in parts)})"


def _table(node: Node, figures: Figures) -> str:
    rows = [row.children for section in node.children for row in section.children]
    columns = [
        {
            "side": Code(str(cells[0].attrs.get("style", "left")).removeprefix("text-align:")),
            "wraps": any(_letters(cell) > WRAPPING_CELL for cell in cells),
            "named": any(each.isalpha() for each in cells[0].children[0].content),
        }
        for cells in zip(*rows, strict=True)
    ]
    cells = [[_children(cell, figures) for cell in row] for row in rows]
    return f"tabular({literal(columns)}, {literal(cells)})"


def _letters(cell: Node) -> int:
    return sum(len(node.content) for node in cell.walk() if node.type == "text")
