"""What each LMS's "download all" says, in a file's name, of who handed it in and when."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import PurePosixPath

import yaml
from dateutil import parser

from etude.course.roster import Directory, name_key
from etude.course.times import spelt_time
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
    serial: int | None = None  # grows with time, where the LMS gives no time
    whole_team: bool = False  # whether the LMS knows of partners, and so lists any
    advice: str = "nobody on the roster fits its name"


Scheme = Callable[[str, bool], Claim | None]


def _one(ids: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    return (tuple(ids),)


def by_id(directory: Directory) -> Scheme:
    """`<student id>/...`, as `build` writes it, or `<student id>.<suffix>`."""

    def claim(top: str, is_file: bool) -> Claim | None:
        path = PurePosixPath(top)
        if is_file and path.suffix.lower() not in (".ipynb", ".py", ".zip", ".pdf"):
            return None
        ids = directory.find(path.stem if is_file else top, "id")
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
        # Only a short number can be the end of a group's name.
        first = next((k for k, number in enumerate(numbers[:-1]) if len(number) > 2), 0)
        found_ids = [
            (k, id) for k in range(first + 1) for id in directory.find(numbers[k], "canvas")
        ]
        ids, account = [id for _, id in found_ids], ""
        if not ids:  # the roster did not come from Canvas, or this is a stranger
            ids = [id for id in named if "canvas" not in directory.students[id].aliases]
            ids, account = [id for id in ids if id == numbers[first]] or ids, numbers[first]
        elif len(ids) > 1:
            ids = [id for id in ids if id in named] or ids
        attachment = numbers[(found_ids[-1][0] if found_ids else first) + 1]
        return Claim(
            f"{name}_{account or ids}",
            _one(ids),
            rest,
            account,
            late=bool(late),
            serial=int(attachment[:18]),
            advice="import Canvas's gradebook export with `etude roster`, so that its id is known",
        )

    return claim


def _squash(name: str) -> str:
    return name_key(re.sub(r"[\s_.,-]", "", name))


def moodle(directory: Directory, worksheet: Mapping[str, Participant]) -> Scheme:
    """`<full name>_<participant id>_assignsubmission_<plugin>[_][<file name>]`."""
    teams: dict[str, list[Participant]] = {}
    for participant in worksheet.values():
        if participant.group:
            teams.setdefault(_folder_name(participant.group), []).append(participant)

    def claim(top: str, is_file: bool) -> Claim | None:
        found = re.fullmatch(r"(.*)_(\d+)_assignsubmission_[a-z]+_?(.*)", top)
        if not found:
            return None
        name, number, rest = found.groups()
        team = teams.get(_folder_name(name), [])
        if len({each.group for each in team}) > 1:
            return Claim(number, (), rest, advice="two groups of the worksheet fit its name")
        if team:
            people = tuple(tuple(each.students(directory)) for each in team)
            return Claim(number, people, rest, submitted_at=team[0].submitted_at, whole_team=True)
        if listed := worksheet.get(number):
            # Another assignment's worksheet has other numbers, so the name must agree too.
            agrees = name_key(listed.name) == name_key(name)
            people = _one(listed.students(directory) if agrees else [])
            advice = f"the worksheet has `{listed.name}` under its number, or nobody on the roster"
            account = "" if listed.email else number
            return Claim(number, people, rest, account, listed.submitted_at, advice=advice)
        advice = "give Moodle's grading worksheet with --worksheet, which has its email address"
        return Claim(number, _one(directory.named(name)), rest, number, advice=advice)

    return claim


def _folder_name(name: str) -> str:
    """Return a group's name without what Moodle may strip from it."""
    return re.sub(r"""[\s_&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name)).casefold()


def gradescope(directory: Directory, metadata: Mapping[str, object]) -> Scheme:
    """`submission_<id>/...`, with the people and times in a YAML file beside it."""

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
            whole_team=True,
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


def gradescope_metadata(entries: Sequence[Entry]) -> dict[str, object]:
    listed = [each for each in entries if each.parts[-1] == GRADESCOPE_METADATA]
    if not listed:
        return {}
    entry = min(listed, key=lambda each: len(each.parts))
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
    usernames: dict[str, str] = {}
    for entry in entries:
        if found := pattern.fullmatch(entry.parts[-1]):
            usernames[found[1]] = usernames.get(found[1]) or ("" if found[3] else _receipt(entry))
    items = [prefix.removesuffix(name) for prefix, name in usernames.items() if name]
    words = zip(*(prefix.split("_")[:-1] for prefix in usernames), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, words)]
    item = items[0] if items else "".join(f"{word}_" for word in shared) * (len(usernames) > 1)

    def claim(top: str, is_file: bool) -> Claim | None:
        found = pattern.fullmatch(top) if is_file else None
        if not found:
            return None
        prefix, stamp, rest = found.groups()
        # With nothing to show where the item's name ends, it could be at any underscore.
        endings = [prefix[gap.end() :] for gap in re.finditer("_", prefix)]
        endings = [prefix.removeprefix(item)] if item and prefix.startswith(item) else endings
        names = [usernames[prefix]] if usernames.get(prefix) else endings
        ids = [id for name in names for id in directory.find(name, "login", "id", "mailbox")]
        moment = None
        with suppress(ValueError):
            moment = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S").isoformat()
        return Claim(prefix + stamp, _one(ids), rest or "receipt.txt", prefix, moment)

    return claim


def _receipt(entry: Entry) -> str:
    """Return the username in a receipt, if it can be read."""
    with suppress(*ZIP_FAULTS):
        text = entry.read().decode(errors="replace") if entry.read and entry.size < 100_000 else ""
        if found := re.search(r"^\W*Name:.*\((\S+)\)", text, re.MULTILINE):
            return found[1]
    return ""


def brightspace(directory: Directory) -> Scheme:
    """`<number>-<number> - <full name> - <time>/...`."""

    def claim(top: str, is_file: bool) -> Claim | None:
        found = None if is_file else re.fullmatch(r"(\d+)-\d+ - (.+) - (.+)", top)
        if not found:
            return None
        moment = spelt_time(re.sub(r"(?<=\d{4} )(\d\d?)(\d\d)( [AP]M)?$", r"\1:\2\3", found[3]))
        return Claim(top, _one(directory.named(found[2])), "", found[1], moment)

    return claim
