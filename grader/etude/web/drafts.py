"""The routes that a page calls while a student types, in practice and in a course alike."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, get_template_attribute, request

from etude.formula import Unreadable
from etude.gradebook.work_sessions import require_short
from etude.problem.part import Answer

Reply = dict[str, Any]


def add_draft_routes(
    pages: Blueprint,
    part_url: str,
    save_draft: Callable[[str, str, str], None],
    read_draft: Callable[[str, str, str], Answer | None],
) -> None:
    """Add `save` and `read` under a part's URL, which has an `<id>` and a `<field>`.

    Both functions take those two and the draft, and refuse what the student may not do.
    """

    @pages.post(f"{part_url}/save")
    def save(id: str, field: str) -> Reply:
        save_draft(id, field, request.form["draft"])
        return {}

    @pages.post(f"{part_url}/read")
    def preview(id: str, field: str) -> Reply:
        require_short(draft := request.form["draft"])
        show = get_template_attribute("marks.html", "reading")
        try:
            return {"reading": show(read_draft(id, field, draft), "")}
        except Unreadable as cause:
            return {"reading": show(None, str(cause))}
