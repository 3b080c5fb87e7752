"""Time the everyday commands, in this checkout and in another, on the same problems.

    python benchmarks/commands.py [OTHER_CHECKOUT]

Each checkout gets a course with a simulated class and a copy of the other's problems. Times are
CPU, children included. That of a quick command is the least of three runs.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from classes import fill_in, review_work, warm_up_work
from timing import cpu_of_children

from etude.assignment.bank import AUTHOR_FOLDERS
from etude.gradebook.folder import require_course

HERE = Path(__file__).resolve().parent.parent
HOMEWORK, PROBLEM = "homework-1", "poisson-mle"
PRACTISED = "poisson-mle gaussian-mle coin-mle categorical-mle laplace-location common-densities"
Times = Iterator[tuple[str, float]]  # a row's name, and its seconds


@dataclass(frozen=True)
class Checkout:
    source: Path
    scratch: Path

    def python(self, folder: Path, *arguments: str) -> tuple[float, str]:
        """Run Python with this checkout's engine. Return its CPU time, and what it printed."""
        variables = os.environ | {"PYTHONPATH": str(self.source / "grader")}
        variables["ETUDE_CACHE"] = str(self.scratch / "cache")  # empty, as on a first use
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        before = cpu_of_children()
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        # `check` and the practice benchmark exit with 1 for what they find, and print no error.
        if done.returncode and ("Traceback" in done.stderr or "etude: " in done.stderr):
            sys.exit(f"{self.source}: {' '.join(arguments)}\n{done.stderr}")
        return cpu_of_children() - before, done.stdout

    def etude(self, folder: Path, command: str, runs: int = 1) -> float:
        return min(self.python(folder, "-m", "etude", *command.split())[0] for _ in range(runs))

    def course(self, name: str, students: int, problems: Path | None) -> Path:
        self.etude(self.scratch, f"init {name}")
        root = self.scratch / name
        (root / ".etude/secret").write_text("benchmark")
        rows = (f"s{n:05d},Student {n},s{n:05d}@example.edu\n" for n in range(students))
        (root / "roster.csv").write_text("id,name,email\n" + "".join(rows))
        self.etude(root, "roster roster.csv")
        for folder in AUTHOR_FOLDERS if problems else ():
            left_out = shutil.ignore_patterns("layouts", "__pycache__")
            shutil.copytree(
                f"{problems}/{folder}", root / folder, ignore=left_out, dirs_exist_ok=True
            )
        return root


def answer_homework(root: Path) -> None:
    """Fill in the handouts. The keys come from a copy, since opening a course may upgrade it."""
    with tempfile.TemporaryDirectory() as scratch:
        course = require_course(shutil.copytree(root, Path(scratch, "course")))
        context, variants = course.context(HOMEWORK), course.store.variants(HOMEWORK)
        for number, student in enumerate(course.students()):
            work = review_work(number, context.for_student(student, variants[student.id]))
            fill_in(root / "in" / student.id / f"{HOMEWORK}.ipynb", work)


def homework(checkout: Checkout, problems: Path, options: argparse.Namespace) -> Times:
    root = checkout.course("homework", options.students, problems)
    yield f"build {HOMEWORK}", checkout.etude(root, f"build {HOMEWORK} --out in")
    answer_homework(root)
    yield f"grade {HOMEWORK}", checkout.etude(root, f"grade {HOMEWORK} in")
    yield "grade again, the same files", checkout.etude(root, f"grade {HOMEWORK} in")
    yield "grade again, what is stored", checkout.etude(root, f"grade {HOMEWORK}")
    with next(root.glob(f"solutions/*/{PROBLEM.replace('-', '_')}.py")).open("a") as solution:
        solution.write("\nIS_CORRECTED = True\n")
    yield "grade again, one solution edited", checkout.etude(root, f"grade {HOMEWORK}")
    yield "policy", checkout.etude(root, f"policy {HOMEWORK}", 3)
    due = f"policy {HOMEWORK} --due 2030-02-05T23:59 --timezone UTC"
    yield "policy --due", checkout.etude(root, due)
    for verb, rest in {"excuse": "", "extend": "--days 2"}.items():
        runs = (checkout.etude(root, f"{verb} {HOMEWORK} s0000{n} {rest}") for n in range(3))
        yield verb, min(runs)
    yield "export", checkout.etude(root, f"export {HOMEWORK} --to canvas", 3)
    yield "check", checkout.etude(root / "in/s00000", f"check {HOMEWORK}.ipynb", 3)
    yield f"audit {PROBLEM}", checkout.etude(root, f"audit {PROBLEM}")


def listing(checkout: Checkout, problems: Path, options: argparse.Namespace) -> Times:
    """Each checkout lists its own built-in problems."""
    root = checkout.course("listing", 1, None)
    yield "list, the first time", checkout.etude(root, "list")
    yield "list", checkout.etude(root, "list", 2)


def warm_up(checkout: Checkout, problems: Path, options: argparse.Namespace) -> Times:
    root = checkout.course("warmup", options.warmup_students, problems)
    checkout.etude(root, "build warmup --out in")
    for number, handout in enumerate(sorted(root.glob("in/*/warmup.ipynb"))):
        fill_in(handout, warm_up_work(number))
    yield "grade warmup", checkout.etude(root, "grade warmup in")
    yield "check, of warmup", checkout.etude(root / "in/s00000", "check warmup.ipynb", 3)


def practice(checkout: Checkout, problems: Path, options: argparse.Namespace) -> Times:
    """This one is elapsed time, by each checkout's own benchmark and built-in problems."""
    printed = checkout.python(checkout.source, "benchmarks/practice.py", *PRACTISED.split())[1]
    row = next(line.split() for line in printed.splitlines() if line.startswith("formula"))
    yield "a formula in practice, 95th percentile", float(row[3]) / 1000


GROUPS: dict[str, Callable[[Checkout, Path, argparse.Namespace], Times]] = {
    "homework": homework,
    "list": listing,
    "warmup": warm_up,
    "practice": practice,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="a checkout to compare with")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--warmup-students", type=int, default=300)
    parser.add_argument("--only", choices=GROUPS, action="append")
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it for profiling")
    options = parser.parse_args()
    sources = [HERE, options.other.resolve()] if options.other else [HERE]
    print("| Command | This checkout (s) | The other (s) | Share |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(options.keep or folder).resolve()
        checkouts = [Checkout(source, scratch / str(n)) for n, source in enumerate(sources)]
        for each in checkouts:
            each.scratch.mkdir(parents=True)
            each.python(each.source, "-m", "compileall", "-q", "grader")
        for name in options.only or GROUPS:
            runs = [GROUPS[name](each, sources[-1], options) for each in checkouts]
            for (row, ours), *others in zip(*runs, strict=True):  # in turn, so under the same load
                theirs = "".join(f"{each:.3f} | {ours / each:.2f}" for _, each in others) or " | "
                print(f"| {row} | {ours:.3f} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
