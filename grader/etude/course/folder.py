"""The course folder: finding it, making it, and its secret."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from etude.course.assignment import FORMAT, read_toml
from etude.course.gradebook import Gradebook
from etude.course.library import Library
from etude.course.papers import Setting
from etude.course.policy import Policy
from etude.course.roster import Student
from etude.course.store import Store
from etude.errors import EtudeError, suggestion

STARTER = Path(__file__).with_name("starter")
IGNORED = """\
# The secret decides every variant, and the rest is students' data.
.etude/
/*.csv
/*.tsv
/*.xlsx
/*.zip
/grades/
/handouts/
/solved/
/submissions/
__pycache__/
"""


class _Settings(Struct):
    title: str = ""
    timezone: str | None = None
    format: int = FORMAT


@dataclass(frozen=True)
class Course:
    root: Path
    title: str
    timezone: str | None

    @cached_property
    def library(self) -> Library:
        return Library(self.root)

    @cached_property
    def store(self) -> Store:
        (self.root / ".etude").mkdir(mode=0o700, exist_ok=True)
        return Store(self.root / ".etude" / "course.db")

    @cached_property
    def secret(self) -> bytes:
        path = self.root / ".etude" / "secret"
        if not path.is_file() or not (secret := path.read_bytes().strip()):
            raise EtudeError(
                f"{path} is missing. Restore .etude/ from a backup, or run `etude init .` to "
                "start afresh with this folder's problems."
            )
        return secret

    def students(self, only: Sequence[str] = ()) -> list[Student]:
        """Return the active students, or the students with these ids."""
        enrolled = {student.id.casefold(): student for student in self.store.students()}
        if not enrolled:
            raise EtudeError("The course has no students. Import them with `etude roster FILE`.")
        for id in only:
            if id.casefold() not in enrolled:
                raise EtudeError(f"`{id}` is not on the roster. {suggestion(id, enrolled)}")
        chosen = [enrolled[id] for id in dict.fromkeys(map(str.casefold, only))]
        return chosen or [student for student in enrolled.values() if student.active]

    def gradebook(self, assignment: str) -> Gradebook:
        return Gradebook(self.store, assignment)

    def policy(self, assignment: str) -> Policy:
        return Policy(self.gradebook(assignment).rulings(), self.timezone)

    def grades_folder(self, assignment: str) -> Path:
        return self.root / "grades" / assignment

    def setting(self, assignment: str) -> Setting:
        materials = self.store.materials(assignment)
        return Setting(self.library, self.library.assignment(assignment), materials)


def find_course(start: Path | None = None) -> Course | None:
    """Return the course in this folder or the nearest above it."""
    start = (start or Path.cwd()).resolve()
    for folder in (start, *start.parents):
        if (folder / "course.toml").is_file():
            settings = read_toml(folder / "course.toml", _Settings)
            return Course(folder, settings.title, settings.timezone)
    return None


def require_course(start: Path | None = None) -> Course:
    if course := find_course(start):
        return course
    raise EtudeError(
        "There is no course.toml here or in any folder above. Change to your course's folder, "
        "or make one with `etude init DIR`."
    )


def create_course(root: Path) -> Course:
    """Make a course, or give a cloned one its own secret. No existing file is replaced."""
    secret = root / ".etude" / "secret"
    if secret.exists():
        raise EtudeError(f"{root} is already a course. Choose another folder.")
    secret.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (root / "course.toml").exists():
        for source in STARTER.glob("**/*.*"):
            target = root / source.relative_to(STARTER)
            if source.suffix != ".pyc" and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
    ignore = root / ".gitignore"
    if not ignore.exists() or b".etude/" not in ignore.read_bytes():
        with ignore.open("a", encoding="utf-8") as file:
            file.write("\n" * bool(file.tell()) + IGNORED)
    secret.touch(mode=0o600)
    secret.write_text(secrets.token_hex(32) + "\n", encoding="ascii")
    return require_course(root)
