"""Time each command and page of one homework, for a small class and for one ten times as large.

    python benchmarks/scaling.py [--assignment homework-6] [--students 20] [--container]

The classes are simulated. A command's time is CPU, children included, and a page's is elapsed.
So is that of grading in containers, whose processes are not our children.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from classes import fill_in, make_course, review_work
from timing import cpu_of_children, signed_in

from etude.gradebook.folder import CourseFolder, require_course
from etude.web.server.app import course_app
from etude.web.server.state import Server

COMMANDS = """
    etude grade {name}
    etude review {name}
    etude similar {name}
    etude export {name} --to csv
    etude export {name} --to feedback
    etude export {name} --to report
    etude export {name} --to gradescope
    etude show {name} --student s00001
    etude override {name} s00001 --points 50 --comment Agreed
    etude partners {name} s00002 s00003
    etude withdraw {name} s00004
    etude void {name} {part}
    etude history {name}
    etude gradebook
    etude links
    etude open {name}
    etude release {name} grades
    etude backup backup.zip
    etude restore backup.zip ../restored
"""
ON_CLUSTER = shlex.quote(str(Path(__file__).with_name("on_cluster.py")))
# Each of these grades the whole class, with no marks kept from before.
GRADING = {
    "etude grade": "-m etude grade {name} in",
    "pytest --grade": "-m pytest -q --grade {name}=in --tb=no",
    "Course.grade": '-c \'import etude; etude.Course().assignment("{name}").grade("in")\'',
    "etude grade --scheduler": f"{ON_CLUSTER} grade {{name}} in",
}
STAFF_PAGES = """
    /staff /staff/{name} /staff/{name}/review /staff/{name}/report /staff/{name}/similar
    /staff/{name}/history /staff/{name}/students/s00005 /staff/gradebook /staff/gradebook/trends
"""
STUDENT_PAGES = "/ /grades /assignments/{name} /assignments/{name}/attempts/1/feedback"
Times = Iterator[tuple[str, float]]  # a row's name, and its seconds


def cpu_of(command: str, folder: Path) -> float:
    before = cpu_of_children()
    done = subprocess.run(
        [sys.executable, *shlex.split(command)], cwd=folder, capture_output=True, text=True
    )
    if done.returncode > command.startswith("-m pytest"):  # which exits with 1 for a wrong answer
        sys.exit(f"{command}\n{done.stderr}")
    return cpu_of_children() - before


def on_gradescope(root: Path, name: str, student: str) -> float:
    """Time one submission, as in a new container from the image that setup.sh would make."""
    with tempfile.TemporaryDirectory() as folder:
        layout = Path(folder)
        zipfile.ZipFile(root / "grades" / name / "autograder.zip").extractall(layout / "source")
        (layout / "environment").symlink_to(sys.prefix)
        shutil.copytree(root / "in" / student, layout / "submission")
        about = {"users": [{"email": f"{student}@example.edu"}]}
        (layout / "submission_metadata.json").write_text(json.dumps(about))
        own = {"PYTHONPATH": f"{layout}/source/engine", "ETUDE_CACHE": f"{layout}/cache"}
        run = partial(subprocess.run, env=os.environ | own, check=True, capture_output=True)
        run([sys.executable, "-P", "-m", "etude.lms.gradescope.runner", "check", layout])
        before = cpu_of_children()
        run(["bash", layout / "source/run_autograder"])
        if len(json.loads((layout / "results/results.json").read_bytes())["tests"]) < 2:
            sys.exit("The autograder marked nothing.")
        return cpu_of_children() - before


def commands(course: CourseFolder, name: str, in_containers: bool) -> Times:
    os.environ["ETUDE_CACHE"] = str(course.root.parent / "cache")  # empty, as on a first use
    yield f"etude build {name}", cpu_of(f"-m etude build {name} --out in", course.root)
    context, variants = course.context(name), course.store.variants(name)
    for number, student in enumerate(course.students()):
        work = review_work(number, context.for_student(student, variants[student.id]))
        fill_in(course.root / "in" / student.id / f"{name}.ipynb", work)
    for interface, command in GRADING.items():
        shutil.rmtree(course.root / ".etude/cache", ignore_errors=True)
        yield interface, cpu_of(command.format(name=name), course.root)
    if in_containers:
        for _ in range(2):  # the first run builds the image
            start = time.perf_counter()
            cpu_of(f"-m etude grade {name} in --container", course.root)
        yield "etude grade --container", time.perf_counter() - start
    cpu_of(f"-m etude grade {name}", course.root)  # which keeps the marks again
    for command in COMMANDS.format(name=name, part=next(iter(work))).strip().splitlines():
        yield command.strip(), cpu_of(f"-m {command}", course.root)
    yield "a submission on Gradescope", on_gradescope(course.root, name, "s00005")


def pages(root: Path, name: str) -> Times:
    """Time each page's first load, through the server's application and without a socket."""
    server = Server(require_course(root))
    with server.running():
        app = course_app(server)
        for who, paths in {"Prof": STAFF_PAGES, "s00005": STUDENT_PAGES}.items():
            client = signed_in(app, server.course, who, who == "Prof")
            for path in paths.format(name=name).split():
                start = time.perf_counter()
                status = client.get(path, follow_redirects=True).status_code
                if status != 200:
                    sys.exit(f"{path}: {status}")
                yield path, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="homework-6")
    parser.add_argument("--students", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it for profiling")
    parser.add_argument("--container", action="store_true", help="also in Docker or Podman")
    options = parser.parse_args()
    sizes = options.students, 10 * options.students
    print(f"| Step | {sizes[0]} students (s) | {sizes[1]} students (s) |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        courses = [make_course(Path(options.keep or folder, str(n), "course"), n) for n in sizes]
        for runs in (
            [commands(each, options.assignment, options.container) for each in courses],
            [pages(each.root, options.assignment) for each in courses],
        ):
            for (step, small), (_, large) in zip(*runs, strict=True):
                print(f"| `{step}` | {small:.2f} | {large:.2f} |", flush=True)


if __name__ == "__main__":
    main()
