"""What each LMS's "download all" says, in a file's name, of who handed it in and when."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

import yaml
from dateutil import parser

from etude.course.roster import Directory, name_key
from etude.errors import EtudeError
from etude.lms.moodle import Participant
from etude.submissions.intake import ZIP_FAULTS, Entry

LARGEST_METADATA = 200_000_000
GRADESCOPE_METADATA = "submission_metadata.yml"


@dataclass(frozen=True)
class Claim:
    """Whose a file is. Files with the same `upload` were handed in together."""

    upload: str
    # For each person who handed it in, every student who could be meant.
    people: tuple[tuple[str, ...], ...]
    name: str  # the file's own name, or empty for a folder
    account: str = ""  # the LMS's own number for the person, where only their name was matched
    submitted_at: str | None = None
    late: bool = False
    advice: str = "nobody on the roster fits its name"


Scheme = Callable[[str, bool], Claim | None]


def _one(ids: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    return (tuple(ids),)


def by_id(directory: Directory) -> Scheme:
    """`<student id>/...`, as `build` writes it, or `<student id>.<suffix>`."""

    def claim(top: str, is_file: bool) -> Claim | None:
        ids = directory.find(PurePosixPath(top).stem if is_file else top, "id")
        return Claim(ids[0], _one(ids), top * is_file) if ids else None

    return claim


def canvas(directory: Directory) -> Scheme:
    """`<name>[_LATE]_<user id>_<attachment id>_<file name>`."""
    squashed: dict[str, list[str]] = {}
    for student in directory.students.values():
        words = student.name.split()
        spellings = {_squash("".join(words[k:] + words[:k])) for k in range(len(words))}
        for spelling in spellings:
            squashed.setdefault(spelling, []).append(student.id)

    def claim(top: str, is_file: bool) -> Claim | None:
        found = re.fullmatch(r"(.+?)(_LATE)?((?:_\d+)+)_(.+)", top) if is_file else None
        if not found:
            return None
        name, late, digits, rest = found.groups()
        # A group's name may end in digits, and a file's may start with them.
        numbers = digits.split("_")[1:] + ["0"] * (rest in ("text.html", "link.html"))
        if "LATE" in rest.split("_")[:1]:
            return claim(f"{name}{digits.replace('_', '')}_{rest}", is_file)
        if len(numbers) < 2:
            return None
        named = squashed.get(_squash(name), [])
        ids = [id for number in numbers[:-1] for id in directory.find(number, "canvas")]
        account = ""
        if not ids:  # the roster did not come from Canvas, or this is a stranger
            ids = [id for id in named if "canvas" not in directory.students[id].aliases]
            ids, account = [id for id in ids if id == numbers[0]] or ids, numbers[0]
        elif len(ids) > 1:
            ids = [id for id in ids if id in named] or ids
        advice = "import Canvas's gradebook export with `etude roster`, so that its id is known"
        return Claim(
            f"{name}_{account or ids}", _one(ids), rest, account, late=bool(late), advice=advice
        )

    return claim


def _squash(name: str) -> str:
    return name_key(re.sub(r"[\s_.,-]", "", name))


def moodle(directory: Directory, worksheet: Mapping[str, Participant]) -> Scheme:
    """`<full name>_<participant id>_assignsubmission_<plugin>[_][<file name>]`."""

    def claim(top: str, is_file: bool) -> Claim | None:
        found = re.fullmatch(r"(.*)_(\d+)_assignsubmission_[a-z]+_?(.*)", top)
        if not found:
            return None
        name, number, rest = found.groups()
        team = [
            each
            for each in worksheet.values()
            if each.group and name_key(each.group) == name_key(name)
        ]
        listed = team or ([worksheet[number]] if number in worksheet else [])
        if any(each.email for each in listed):
            people = tuple(tuple(each.students(directory)) for each in listed)
            return Claim(number, people, rest, submitted_at=listed[0].submitted_at)
        advice = (
            "give Moodle's grading worksheet with --worksheet, which maps it to an email address"
        )
        return Claim(number, _one(directory.named(name)), rest, number, advice=advice)

    return claim


def gradescope(directory: Directory, entries: Sequence[Entry]) -> Scheme:
    """`submission_<id>/...`, with the people and times in a YAML file beside it."""
    listed = [each for each in entries if each.parts[-1] == GRADESCOPE_METADATA]
    metadata = _metadata(min(listed, key=lambda each: len(each.parts))) if listed else {}

    def claim(top: str, is_file: bool) -> Claim | None:
        record = metadata.get(top)
        if not isinstance(record, dict):
            return None
        people = [
            identify(directory, person.get(":sid", ""), person.get(":email", ""))
            for person in record.get(":submitters") or ()
        ]
        moment = None
        with suppress(ValueError):
            created = parser.parse(record.get(":created_at", ""))
            moment = created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC).isoformat()
        advice = "nobody on the roster has its submitter's id or email address"
        return Claim(
            top,
            tuple(people),
            top * is_file,
            submitted_at=moment,
            advice=advice,
        )

    return claim


def identify(directory: Directory, sid: str, email: str) -> tuple[str, ...]:
    """Return who has this student id or email address: two students, if those disagree."""
    by_sid, by_email = (
        directory.find(sid, "id", "sid"),
        directory.find(email, "email", "login", "id"),
    )
    return tuple(id for id in by_sid if id in by_email) or (*by_sid, *by_email)


def _metadata(entry: Entry) -> dict[str, object]:
    try:
        if entry.read is None or entry.size > LARGEST_METADATA:
            raise ValueError("it is too large")
        # Every value as text: an unquoted id such as 0123 must not become an octal number.
        metadata = yaml.load(entry.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, *ZIP_FAULTS) as error:
        raise EtudeError(f"{entry.name} cannot be read ({error}). Export it again.") from error
    return metadata if isinstance(metadata, dict) else {}


def blackboard(directory: Directory, entries: Sequence[Entry]) -> Scheme:
    """`<item>_<username>_attempt_<time>_<file name>`, with a receipt that ends in `.txt`."""
    pattern = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
    usernames = {}
    for entry in entries:
        found = pattern.fullmatch(entry.parts[-1])
        if found and not found[3] and entry.read and entry.size < 100_000:
            receipt = re.search(
                r"^\W*Name:.*\((\S+)\)", entry.read().decode(errors="replace"), re.M
            )
            usernames[found[1]] = receipt[1] if receipt else ""

    def claim(top: str, is_file: bool) -> Claim | None:
        found = pattern.fullmatch(top) if is_file else None
        if not found:
            return None
        prefix, stamp, rest = found.groups()
        # Without a receipt, any underscore could be the one before the username.
        endings = [prefix[gap.end() :] for gap in re.finditer("_", prefix)]
        names = [usernames[prefix]] if usernames.get(prefix) else endings
        ids = [id for name in names for id in directory.find(name, "login", "id", "mailbox")]
        moment = None
        with suppress(ValueError):
            moment = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S").isoformat()
        return Claim(prefix + stamp, _one(ids), rest or "receipt.txt", prefix, moment)

    return claim


def brightspace(directory: Directory) -> Scheme:
    """`<number>-<number> - <full name> - <time>/...`."""

    def claim(top: str, is_file: bool) -> Claim | None:
        found = None if is_file else re.fullmatch(r"(\d+)-\d+ - (.+) - (.+)", top)
        if not found:
            return None
        moment = None
        with suppress(ValueError):  # a date in another language leaves the time unknown
            stamp = re.sub(r"(\d\d) ([AP]M)$", r":\1 \2", found[3])
            moment = datetime.strptime(stamp, "%b %d, %Y %I:%M %p").isoformat()
        return Claim(top, _one(directory.named(found[2])), "", found[1], moment)

    return claim
