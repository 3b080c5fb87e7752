"""Starting a problem from a copy of another."""

import keyword
import re
from pathlib import Path

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.gradebook.folder import STARTER, CourseFolder

EXAMPLE = "waiting-times"


def new_problem(course: CourseFolder, name: str, original: str | None = None) -> list[Path]:
    """Write a problem's files into the course, and return them."""
    stem = name.lower().replace("-", "_")
    if not re.fullmatch(r"(?!test_)[a-z][a-z0-9_]*", stem) or keyword.iskeyword(stem):
        raise EtudeError(
            f"`{name}` cannot name a problem. Use words and hyphens, as in `coin-mle`."
        )
    taken = stem.replace("_", "-")
    if taken in course.bank.problem_files or taken in course.bank.assignment_files:
        raise EtudeError(f"`{taken}` is taken. Choose another name.")
    bank = course.bank if original else ProblemBank(STARTER)
    source = bank.problem(original or EXAMPLE)
    relatives = [bank.problem_files[source.id].as_posix(), f"solutions/{source.path}.py"]
    copies = {}
    for relative in (*relatives, f"templates/{source.path}.md"):
        if path := bank.find(relative):
            text = path.read_text(encoding="utf-8")
            # Only where the stem names the module or the problem; it may also name a part.
            text = re.sub(
                rf"(?m)^(from \.[\w.]* import ){source.stem}$", rf"\1{stem} as {source.stem}", text
            )
            text = re.sub(
                rf"(?m)^(from \.[\w.]*(?: import |\.)){source.stem}\b", rf"\1{stem}", text
            )
            text = re.sub(rf"(?ms)^(@problem\b.*?^def ){source.stem}\b", rf"\1{stem}", text)
            if not original:  # so that two new problems fit into one handout
                text = text.replace("waiting_rate", f"{stem}_rate")
            target = Path(relative)
            copies[course.root / target.with_name(target.name.replace(source.stem, stem))] = text
    for target in copies:
        if target.exists():
            raise EtudeError(f"{target} already exists. Choose another name.")
    for target, text in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
    return list(copies)
