"""Self-contained HTML pages."""

from typing import Any

from markupsafe import Markup

from etude.assignment.bank import ProblemBank
from etude.render.markup import answer_mathml, data_url, html, math_font, with_code
from etude.render.texts import environment
from etude.render.written_answers import comment_html, written_html

# The functions that templates/layouts/ may call.
LAYOUT_HELPERS: dict[str, Any] = {
    "html": html,
    "typeset": answer_mathml,
    "with_code": with_code,
    "written_html": written_html,
    "comment_html": comment_html,
    "data_url": data_url,
}


def page(bank: ProblemBank, layout: str, title: str, **variables: Any) -> str:
    templates = environment(bank)
    body = templates.get_template(f"layouts/{layout}.html").render(
        LAYOUT_HELPERS | variables, title=title
    )
    font = math_font() if "<math" in body else None
    return templates.get_template("layouts/page.html").render(
        title=title, body=Markup(body), font=font
    )
