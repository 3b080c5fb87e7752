"""Deadline night: a simulated class uploads `midterm-review` to `etude serve`, on loopback.

    python benchmarks/deadline.py [--students 1000] [--seconds 60] [--kill]

Students sign in beforehand. Each then opens the assignment's page, uploads and reads the receipt,
at a random moment. With ETUDE_DATABASE_URL set to an empty database, it runs on PostgreSQL.
"""

import argparse
import http.client
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import sqlalchemy as sa
from classes import fill_in, make_course, review_work

from etude.gradebook import jobs, schema
from etude.gradebook.folder import CourseFolder
from etude.gradebook.links import last_port, links_for
from etude.roster import NOBODY

NAME = "midterm-review"
ETUDE = [sys.executable, "-m", "etude"]


@dataclass
class Student:
    id: str
    port: int
    notebook: bytes
    cookie: str = ""
    token: str = ""

    def ask(self, path: str, body: bytes | None = None, kind: str = "text/plain") -> str:
        """Return the page, or where the server sends us."""
        headers = {"Cookie": self.cookie, "X-CSRFToken": self.token, "Content-Type": kind}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            page = reply.read().decode()
        if reply.status >= 400:
            raise http.client.HTTPException(f"{path}: {reply.status}")
        self.cookie = reply.getheader("Set-Cookie", self.cookie).partition(";")[0]
        return reply.getheader("Location", page)

    def sign_in(self, link: str) -> None:
        path = urlsplit(link).path
        self.token = re.findall(r'name="csrf-token" content="(.+?)"', self.ask(path))[0]
        self.ask(path, b"")

    def hand_in(self, moment: float) -> float | None:
        """Return the seconds from when the student meant to begin until the receipt is read."""
        time.sleep(max(0, moment - time.monotonic()))
        edge = secrets.token_hex(16)
        head = (
            f'--{edge}\r\nContent-Disposition: form-data; name="file"; filename="a.ipynb"\r\n\r\n'
        )
        body = head.encode() + self.notebook + f"\r\n--{edge}--\r\n".encode()
        try:
            self.ask(f"/assignments/{NAME}")
            kind = f"multipart/form-data; boundary={edge}"
            self.ask(self.ask(f"/assignments/{NAME}/upload", body, kind))
        except (OSError, http.client.HTTPException):
            return None
        return time.monotonic() - moment


def notebooks(course: CourseFolder) -> dict[str, bytes]:
    for command in (["build", NAME, "--out", "in"], ["open", NAME]):
        subprocess.run([*ETUDE, *command], cwd=course.root, check=True, capture_output=True)
    context, filled = course.context(NAME), {}
    for number, (id, stored_variants) in enumerate(course.store.variants(NAME).items()):
        path = course.root / "in" / id / f"{NAME}.ipynb"
        fill_in(path, review_work(number, context.for_student(NOBODY, stored_variants)))
        filled[id] = path.read_bytes()
    return filled


@contextmanager
def serving(course: CourseFolder, port: int) -> Iterator[subprocess.Popen[bytes]]:
    command = [*ETUDE, "serve", "--port", str(port)]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                sys.exit("The server did not start.")
            yield process
        finally:
            process.terminate()


def wait_for_marks(course: CourseFolder) -> float:
    start = time.monotonic()
    while jobs.waiting(course.store, NAME):
        time.sleep(0.5)
    return time.monotonic() - start


def cpu_seconds(pid: int) -> np.ndarray:
    """Return the time used by the server, by its workers and their sandboxes, and by us."""
    server = psutil.Process(pid)
    workers = sum(sum(each.cpu_times()[:4]) for each in server.children(recursive=True))
    return np.array([sum(server.cpu_times()[:2]), workers, time.process_time()])


def night(course: CourseFolder, seconds: float, kill: bool) -> None:
    work, chance = notebooks(course), random.Random(1)
    with serving(course, 0) as process, ThreadPoolExecutor(100) as pool:
        port, links = last_port(course), links_for(course, list(work))
        students = [Student(id, port, notebook) for id, notebook in work.items()]
        for student in students:
            student.sign_in(links[student.id])
        start, cpu = time.monotonic(), cpu_seconds(process.pid)
        moments = sorted(start + chance.uniform(0, seconds) for _ in students)
        replies = pool.map(Student.hand_in, students, moments)
        if kill:
            time.sleep(seconds / 2)
            process.kill()
            with serving(course, port):
                waits, backlog = list(replies), wait_for_marks(course)
        else:
            waits, backlog = list(replies), wait_for_marks(course)
            each = 1000 * (cpu_seconds(process.pid) - cpu) / len(students)
            print("CPU a student: server {:.0f} ms, marking {:.0f}, students {:.0f}".format(*each))

    receipts = {each.id: wait for each, wait in zip(students, waits, strict=True) if wait}
    median, high, worst = np.percentile(list(receipts.values()), [50, 95, 100])
    stored, results = course.gradebook(NAME).attempts(), course.gradebook(NAME).results()
    with course.store.reading() as db:
        rows = db.scalar(sa.select(sa.func.count()).select_from(schema.results))
    size = np.mean(list(map(len, work.values()))) / 1000
    print(f"Uploads: {len(work)} of {size:.0f} kB in {seconds:g} s; {waits.count(None)} failed")
    print(f"Receipt: median {median:.3f} s, 95th percentile {high:.3f} s, slowest {worst:.3f} s")
    print(f"All graded {backlog:.1f} s after the last receipt")
    print(f"Acknowledged and lost: {len(receipts.keys() - stored.keys())}")
    marked = sum(bool(result.parts) for result in results.values())
    print(f"Stored: {len(stored)}; marked: {marked}; results written: {rows}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--kill", action="store_true", help="kill -9 half way, and restart")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        night(make_course(Path(folder, "course"), options.students), options.seconds, options.kill)


if __name__ == "__main__":
    main()
