"""Reading times as instructors type them and as an LMS writes them."""

import re
from contextlib import suppress
from datetime import datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from dateutil import parser

from etude.errors import EtudeError, suggestion


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        hint = suggestion(name, available_timezones(), "Write it as in Europe/London.")
        raise EtudeError(f"There is no time zone `{name}`. {hint}") from error


def read_time(text: str, local: tzinfo | None, deadline: bool = False) -> datetime:
    """Read an ISO date and time. A deadline lasts to the end of the day or minute that it names."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError as error:
        raise EtudeError(f"`{text}` is not a time. Write it as in 2027-02-05 23:59.") from error
    if not 2000 <= moment.year < 2200:
        raise EtudeError(f"`{text}` is not in this century or the next. Check its year.")
    if deadline and ":" not in text:
        moment = datetime.combine(moment, time.max)
    elif deadline and not re.search(r"\d:\d\d:\d\d", text):
        moment = moment.replace(second=59, microsecond=999_999)
    if moment.tzinfo:
        return moment
    if local is None:
        raise EtudeError(
            f"`{text}` has no time zone. Set `timezone` in course.toml, as in "
            '"America/New_York", or add an offset, as in 2027-02-05 23:59-05:00.'
        )
    moment = moment.replace(tzinfo=local)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise EtudeError(f"The clocks change at `{text}`. Add an offset, as in -05:00.")
    return moment


def spelt_time(text: str) -> str | None:
    """Convert a time in any language to ISO. None if it is unreadable or ambiguous, as 02/03 is."""
    if len(text) > 100 or not re.search(r"\d{4}.*\d[:.h]\d\d", text):
        return None
    if re.search(r"(?<![\d./-])\d\d?([./-]) ?\d\d?\1 ?\d{4}", text):
        return None
    with suppress(ValueError, OverflowError):
        if re.search(r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec).*\d:\d\d", text):
            return parser.parse(text).isoformat()
    import dateparser  # slow to import, and English does not need it

    moment = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return moment.isoformat() if moment else None


def show_time(moment: datetime, local: tzinfo | None) -> str:
    return f"{moment.astimezone(local or moment.tzinfo):%Y-%m-%d %H:%M %Z}"
