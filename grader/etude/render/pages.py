"""Self-contained HTML pages."""

from typing import Any

from markupsafe import Markup

from etude.assignment.bank import ProblemBank
from etude.render.markup import LAYOUT_HELPERS, math_font
from etude.render.texts import environment


def page(bank: ProblemBank, layout: str, title: str, **variables: Any) -> str:
    templates = environment(bank)
    body = templates.get_template(f"layouts/{layout}.html").render(
        LAYOUT_HELPERS | variables, title=title
    )
    font = math_font() if "<math" in body else None
    return templates.get_template("layouts/page.html").render(
        title=title, body=Markup(body), font=font
    )
