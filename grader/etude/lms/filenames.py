"""Reading who handed a file in, and when, from its name in each LMS's "download all"."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import takewhile

from dateutil import parser

from etude.errors import EtudeError
from etude.lms.moodle import Participant
from etude.roster import RosterIndex, name_key
from etude.submissions.intake import RECEIPT, ZIP_FAULTS, FileEntry
from etude.times import spelt_time

LARGEST_METADATA = 200_000_000
GRADESCOPE_METADATA = "submission_metadata.yml"
INDEXES = (GRADESCOPE_METADATA, "index.html")
# Only these, since the end of an id such as `ann.lee` looks like a suffix too.
_WORK_SUFFIX = re.compile(
    r"( ?\(\d+\))?(\.(ipynb|py|zip|json|txt|md|html|pdf|docx?|odt|rtf|pages|png|jpe?g|heic|csv"
    r"|xlsx|rar|7z|tar|gz))+\Z",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FilenameMatch:
    """Whose a file is. Files with the same `upload` were handed in together."""

    upload: str
    # For each person who handed it in, every student who could be meant.
    people: Sequence[Sequence[str]]
    name: str  # the file's own name, or empty for a folder
    account: str = ""  # the LMS's own number for the person, where only their name was matched
    submitted_at: str | None = None
    late: bool = False
    serial: int | None = None  # grows with time, where the LMS gives no time
    whole_team: bool = False  # whether the LMS knows of partners, and so lists any
    advice: str = ""  # for when it fits nobody, or more than one student
    is_guess: bool = False  # whether another LMS's name could look like this by chance
    adds: bool = False  # whether an upload adds to the student's earlier ones


# Takes the name of a file or folder at the top of a download, and whether it is a file.
FilenameParser = Callable[[str, bool], FilenameMatch | None]


def by_id(roster: RosterIndex) -> FilenameParser:
    """`<student id>/...`, as `build` writes it, or `<student id>.<suffix>`."""

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        if is_file and top in INDEXES:
            return None
        stems = [top]
        if is_file and (suffix := _WORK_SUFFIX.search(top)):
            stems = [top.rpartition(".")[0], top[: suffix.start()]]
        ids = next(filter(None, (roster.find(stem, "file", "typed") for stem in stems)), [])
        advice = "write `~` for each slash of the id"
        match = FilenameMatch(" ".join(ids), [ids], top * is_file, advice=advice)
        return match if ids else None

    return parse


def canvas(roster: RosterIndex) -> FilenameParser:
    """`<name>[_LATE]_<user id>_<attachment id>_<file name>`."""
    knows_canvas = any("canvas" in student.aliases for student in roster.students.values())
    by_name: dict[str, list[str]] = {}
    for student in roster.students.values():
        words = student.name.split()
        spellings = {_letters_of("".join(words[k:] + words[:k])) for k in range(len(words))}
        for spelling in spellings:
            by_name.setdefault(spelling, []).append(student.id)

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        if not is_file or not (candidates := list(_canvas_names(top, by_name))):
            return None
        known = [(each, id) for each in candidates for id in roster.find(each.account, "canvas")]
        found, ids, account = known[-1][0] if known else candidates[-1], [id for _, id in known], ""
        named = by_name.get(_letters_of(found.upload), [])
        if not ids:  # the roster did not come from Canvas, or does not list this person
            ids = [id for id in named if "canvas" not in roster.students[id].aliases]
            ids, account = [id for id in ids if id == found.account] or ids, found.account
        elif len(ids) > 1:
            ids = [id for id in ids if id in named] or ids
        upload = f"{found.upload}_{account or ids}"
        advice = "import Canvas's gradebook export with `etude roster`, so that its id is known"
        if knows_canvas:
            advice = (
                f"Canvas's user {found.account} is not in the gradebook export that you imported. "
                "If they have joined since, import a new one with `etude roster`"
            )
        found = replace(found, advice="" if known else advice)
        return replace(found, upload=upload, people=[ids], account=account, is_guess=not ids)

    return parse


def _canvas_names(top: str, students: Container[str]) -> Iterator[FilenameMatch]:
    """Yield each way to read a name, from the left. A group's name may hold numbers too."""
    for found in re.finditer(r"(?<=.)_(?=(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html)\Z))", top):
        name = re.sub(r"_(LATE|late)\Z", "", top[: found.start()])
        user, serial, file = found[1], int((found[2] or "0")[:18]), found[3] or found[4]
        late = len(name) < found.start()
        yield FilenameMatch(name, [], file, user, late=late, serial=serial)
        # Only a short number can be the end of a group's name. What follows the first other one
        # is the student's own choice, whatever numbers it has.
        if len(user) > 2 or late or _letters_of(name) in students:
            return


def _letters_of(name: str) -> str:
    return name_key(re.sub(r"[\s_.,-]", "", name))


def moodle(
    roster: RosterIndex, worksheet: Mapping[str, Participant], entries: Sequence[FileEntry]
) -> FilenameParser:
    """`<full name>_<participant id>_assignsubmission_<plugin>[_][<file name>]`.

    A group's work starts with `<group>_<group id>`. Older versions repeat it for each member,
    under `<group>-<full name>_<participant id>`.
    """
    pattern = re.compile(r"(.*?)_(\d+)_assignsubmission_[a-z]+_?(.*)")
    teams: dict[str, list[Participant]] = {}
    for participant in worksheet.values():
        if participant.group:
            teams.setdefault(_folder_name(participant.group), []).append(participant)
    matches = filter(None, map(pattern.fullmatch, {p for each in entries for p in each.parts}))
    members = _group_members(roster, {found[1] for found in matches})

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        if not (found := pattern.fullmatch(top)):
            return None
        name, number, rest = found.groups()
        listed = worksheet.get(number)
        team = teams.get(_folder_name(name), [])
        if listed and listed.group and _is_member_folder(name, listed):
            team = teams[_folder_name(listed.group)]
        if len({each.group for each in team}) > 1:
            return FilenameMatch(
                number, [], rest, advice="two groups of the worksheet fit its name"
            )
        if team:
            people = [each.students(roster) for each in team]
            return FilenameMatch(
                number, people, rest, submitted_at=team[0].submitted_at, whole_team=True
            )
        if listed:
            # Another assignment's worksheet has other numbers, so the name must agree too.
            agrees = name_key(listed.name) == name_key(name) or _is_member_folder(name, listed)
            people = [listed.students(roster) if agrees else []]
            advice = f"the worksheet has `{listed.name}` under its number, or nobody on the roster"
            account = "" if listed.email else number
            return FilenameMatch(number, people, rest, account, listed.submitted_at, advice=advice)
        advice = "give Moodle's grading worksheet with --worksheet, which has its email address"
        if name in members:
            return FilenameMatch(number, members[name], rest, advice=advice)
        return FilenameMatch(number, [roster.named(name)], rest, number, advice=advice)

    return parse


def _after_hyphens(name: str) -> list[tuple[str, str]]:
    return [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer("-", name)]


def _is_member_folder(name: str, member: Participant) -> bool:
    return any(
        name_key(person) == name_key(member.name)
        and (not member.group or _folder_name(group) == _folder_name(member.group))
        for group, person in _after_hyphens(name)
    )


def _group_members(roster: RosterIndex, names: set[str]) -> dict[str, list[list[str]]]:
    """Return the group of each folder named `<group>-<full name>`, when there is no worksheet."""
    groups: dict[str, dict[str, list[str]]] = {}
    for name in sorted(each for each in names if not roster.named(each)):
        fits = ((group, roster.named(person)) for group, person in _after_hyphens(name))
        if found := next(((group, ids) for group, ids in fits if ids), None):
            groups.setdefault(found[0], {})[name] = found[1]
    # `Mary-Ann Lee` is not Ann Lee of a group called Mary.
    return {
        name: list(own.values())
        for group, own in groups.items()
        if len(own) > 1 or re.search(r"\d|\b(team|gr(ou|u|oe)p|[eé]quip)", group, re.IGNORECASE)
        for name in own
    }


def _folder_name(name: str) -> str:
    """Return a group's name without what Moodle may strip from it."""
    return re.sub(r"""[\s_&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name)).casefold()


def gradescope(roster: RosterIndex, metadata: Mapping[str, object]) -> FilenameParser:
    """`submission_<id>/...`, with the people and times in a YAML file beside it."""

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        if not isinstance(record := metadata.get(top), dict):
            return None
        people = [
            identify(roster, person.get(":sid", ""), person.get(":email", ""))
            for person in record.get(":submitters") or ()
        ]
        moment = None
        with suppress(ValueError):
            created = parser.parse(record.get(":created_at", ""))
            moment = created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC).isoformat()
        advice = "nobody on the roster has its submitter's id or email address"
        return FilenameMatch(
            top, people, top * is_file, submitted_at=moment, whole_team=True, advice=advice
        )

    return parse


def identify(roster: RosterIndex, sid: str, email: str) -> tuple[str, ...]:
    """Return who has this student id or email address: two students, if those disagree."""
    by_sid, by_email = roster.find(sid, "id", "sid"), roster.find(email, "email", "login", "id")
    return tuple(id for id in by_sid if id in by_email) or (*by_sid, *by_email)


def gradescope_metadata(entries: Sequence[FileEntry]) -> dict[str, object]:
    if not (listed := [each for each in entries if each.parts[-1] == GRADESCOPE_METADATA]):
        return {}
    entry = min(listed, key=lambda each: len(each.parts))
    import yaml  # slow to import

    try:
        if entry.read is None or entry.size > LARGEST_METADATA:
            raise ValueError("it is too large")
        # Every value as text: an unquoted id such as 0123 must not become an octal number.
        metadata = yaml.load(entry.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, *ZIP_FAULTS) as error:
        raise EtudeError(f"{entry.name} cannot be read ({error}). Export it again.") from error
    return metadata if isinstance(metadata, dict) else {}


def blackboard(roster: RosterIndex, entries: Sequence[FileEntry]) -> FilenameParser:
    """`<item>_<username>_attempt_<time>_<file name>`, with a receipt that ends in `.txt`."""
    pattern = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
    usernames: dict[str, str] = {}
    originals: dict[str, str] = {}  # Blackboard shortens some names, and replaces letters in others
    for entry in entries:
        if found := pattern.fullmatch(entry.parts[-1]):
            receipt = "" if found[3] else _receipt(entry)
            username = re.search(r"^\W*Name:.*\((\S+)\)", receipt, re.MULTILINE)
            usernames[found[1]] = usernames.get(found[1]) or (username[1] if username else "")
            renamed = re.findall(r"Original filename: ([^/\\\n]+)\n\s*Filename: (.+)", receipt)
            originals |= {new.strip(): old.strip() for old, new in renamed}
    items = [prefix.removesuffix(name) for prefix, name in usernames.items() if name]
    words = zip(*(prefix.split("_")[:-1] for prefix in usernames), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, words)]
    item = items[0] if items else "".join(f"{word}_" for word in shared) * (len(usernames) > 1)

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        if not is_file or not (found := pattern.fullmatch(top)):
            return None
        prefix, time, rest = found.groups()
        # With nothing to show where the item's name ends, it could be at any underscore.
        endings = [prefix[gap.end() :] for gap in re.finditer("_", prefix)]
        endings = [prefix.removeprefix(item)] if item and prefix.startswith(item) else endings
        names = [usernames[prefix]] if usernames.get(prefix) else endings
        ids = [id for name in names for id in roster.find(name, "login", "id", "mailbox", "typed")]
        moment = None
        with suppress(ValueError):
            moment = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S").isoformat()
        return FilenameMatch(
            prefix + time, [ids], originals.get(top, rest or RECEIPT), prefix, moment
        )

    return parse


def _receipt(entry: FileEntry) -> str:
    """Return the text of a receipt, if it can be read."""
    with suppress(*ZIP_FAULTS):
        return entry.read().decode(errors="replace") if entry.read and entry.size < 100_000 else ""
    return ""


def brightspace(roster: RosterIndex) -> FilenameParser:
    """`<number>-<number> - <full name> - <time>`, then `/...` or ` - <file name>`."""
    time = r"(?:(?! - ).)*?\d{4}(?:(?! - ).)+?\d\d(?:(?! - ).)*"
    flat = re.compile(rf"(\d+)-\d+ - (.+?)(?: -|-) ({time}) - (.+)")
    folder = re.compile(r"(\d+)-\d+ - (.+)- (.+)()")
    untimed = re.compile(r"(\d+)-\d+ - (.+?) - ()(.+)")

    def parse(top: str, is_file: bool) -> FilenameMatch | None:
        found = flat.fullmatch(top) or (untimed if is_file else folder).fullmatch(top)
        if not found:
            return None
        number, name, when, file = found.groups()
        # A group's name comes before that of the member who handed in.
        ids = roster.named(name) or roster.named(name.rpartition(" - ")[2])
        clock = re.sub(r"(\d{4},? )(\d\d?)(\d\d)(?=( \D+)?$)", r"\1\2:\3", when)
        return FilenameMatch(
            f"{number} {when}", [ids], file * is_file, number, spelt_time(clock), adds=True
        )

    return parse
