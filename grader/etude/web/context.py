"""What every page needs of the request."""

from io import BytesIO

from flask import current_app, request, send_file
from werkzeug import Response

from etude.errors import EtudeError
from etude.practice.student import PracticeStudent

PRACTICE_STUDENT = "etude.practice_student"


def current_student() -> PracticeStudent:
    """Return the student who is asking."""
    return current_app.extensions[PRACTICE_STUDENT]()


def whole_number(name: str) -> int | None:
    text = request.form.get(name, "").strip()
    if text and not (text.isdecimal() and len(text) < 10):
        raise EtudeError(f"Give the {name} as a whole number.")
    return int(text) if text else None


def download(name: str, content: bytes) -> Response:
    """Send a file that no browser will show as a page."""
    name = "".join(filter(str.isprintable, name)) or "file"
    return send_file(BytesIO(content), "application/octet-stream", True, name)
