"""Names, numbers and times as the pages write them."""

from datetime import datetime
from typing import Any

from etude.errors import counted
from etude.render import feedback
from etude.render.markup import answer_mathml, with_code
from etude.render.names import label
from etude.render.pages import LAYOUT_HELPERS
from etude.web.context import student

# In practice, the student is the person who marks what etude cannot.
VERDICTS = feedback.VERDICTS | {"follows": "Follows from your earlier answer"}
VERDICTS["review"] = "Yours to judge"
SLIPS = {
    "sign": "A wrong sign.",
    "rounded": "Rounding too early or too far.",
    "reciprocal": "Dividing the wrong way round.",
    "transpose": "Swapping rows and columns.",
    "shape": "An answer of the wrong shape.",
    "constant-factor": "Losing or gaining a constant factor.",
    "constant-term": "Losing or gaining a constant term.",
    "matrix-entry": "A wrong entry among right ones.",
    "missing-symbol": "Leaving out something that the answer depends on.",
    "missing-term": "Leaving out a term.",
    "extra-term": "A term too many.",
    "missing-factor": "Leaving out a factor.",
    "extra-factor": "A factor too many.",
    "no-working": "Giving the result without the steps.",
    "unevaluated": "Stopping before the calculation is done.",
}


def number(value: float) -> str:
    return f"{round(value, 2):g}"


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times} times")


def day(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, student.zone)
    return f"{moment.day} {moment:%b}"


def hour(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, student.zone):%H:%M}"


FILTERS: dict[str, Any] = {
    **{each.__name__: each for each in (label, number, counted, how_often, day, hour, with_code)},
    "percent": "{:.0%}".format,
    "typeset": answer_mathml,
}
GLOBALS = LAYOUT_HELPERS | {"VERDICTS": VERDICTS, "SLIPS": SLIPS}
