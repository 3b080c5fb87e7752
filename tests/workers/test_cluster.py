"""A real Dask scheduler and worker processes, all on loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

import warmup_work
from etude.course.class_state import open_class
from etude.errors import EtudeError
from etude.gradebook.folder import require_course
from etude.grading.grader import open_grader
from etude.scoring.policy import Policy
from etude.workers import cluster
from etude.workers.options import RunOptions
from etude.workers.run import grade_tasks, open_executor
from etude.workers.tasks import Task, grade_task
from support import ROOT, documented_files, etude, grade, make_course, write

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

STUDENTS = [f"s{number:02}" for number in range(6)]
FILES = {
    "assignments/hw.toml": 'problems = ["rayleigh-mle", "five-functions"]',
    **{k: v for k, v in documented_files("writing-problems.md").items() if "rayleigh" in k},
}
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextmanager
def dask(folder, *arguments, **environment):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    folder.mkdir(exist_ok=True)
    environment = os.environ | {"TMPDIR": str(folder)} | environment
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(folder, address, threads=1, **environment):
    options = ["--no-nanny", "--nthreads", str(threads)]
    return dask(folder, "worker", address, *options, **environment)


def eventually(condition):
    for _ in range(2400):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    file = str(folder / "scheduler.json")
    with (
        dask(folder, "scheduler", "--port", "0", "--scheduler-file", file),
        distributed.Client(scheduler_file=file, set_as_default=False, timeout=120) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("cluster") / "course", STUDENTS, FILES)
    etude(course, "build", "hw", "--solved", "--format", "py", "--out", "in")
    mistakes = ["", warmup_work.mle("return 1 / 0"), "rayleigh_mle_estimator = 'sum(x_i^2)'"]
    for number, student in enumerate(STUDENTS):
        path = course / "in" / student / "hw.py"
        path.write_text(f"{path.read_text()}\n{mistakes[number % 3]}\n")
    return course


@pytest.fixture(scope="module")
def local(course):
    return grade(course, "hw", "in", "--jobs", "1")


def leftovers(folder):
    return list(folder.glob("*/etude-*"))


@pytest.mark.slow
def test_the_marks_are_a_local_runs_also_when_a_worker_is_killed(course, local, client, tmp_path):
    address = client.scheduler.address
    with worker(tmp_path / "a", address) as victim, worker(tmp_path / "b", address, threads=2):
        client.wait_for_workers(2, timeout=120)
        state = open_class(require_course(course), "hw")
        attempts = [each for own in state.gradebook.attempts().values() for each in own]
        stored = state.stored_attempts(attempts)
        tasks = [state.task(each.attempt.student, [each]) for each in stored]
        with open_grader(state.context) as grader:
            expected = [grade_task(grader, task) for task in tasks]

        def with_the_course_hidden():
            course.rename(tmp_path / "hidden")
            yield from tasks * 3

        done = []
        try:
            with open_executor(state.context, RunOptions(scheduler=address), 0) as executor:
                for each in executor.imap(grade_task, with_the_course_hidden()):
                    done.append(each)
                    if len(done) == len(tasks):
                        assert eventually(lambda: list(tmp_path.glob("a/etude-bundle-*")))
                        victim.kill()
        finally:
            (tmp_path / "hidden").rename(course)
        assert done == 3 * expected
        assert eventually(lambda: not leftovers(tmp_path))

        shutil.rmtree(course / "grades")
        assert grade(course, "hw", "in", "--scheduler", address) == local
        assert len({each["points"] for each in local.values()}) == 3
        assert len(list(course.glob("grades/hw/feedback/*.html"))) == len(STUDENTS)
    assert eventually(lambda: not client.nthreads())


@pytest.mark.slow
def test_a_worker_with_another_etude_is_refused_whenever_it_joins(course, local, client, tmp_path):
    copy = shutil.copytree(ROOT / "grader", tmp_path / "other")
    write(copy, {"etude/more.py": ""})
    address = client.scheduler.address
    context = open_class(require_course(course), "hw").context
    with ExitStack() as stack:

        def tasks():  # first asked for when the run has begun
            stack.enter_context(worker(tmp_path / "a", address, PYTHONPATH=str(copy)))
            yield Task((), (), {}, Policy())

        with pytest.raises(EtudeError, match="says: It has etude"):
            list(grade_tasks(context, tasks(), 1, RunOptions(scheduler=address), tmp_path))
        refusal = etude(course, "grade", "hw", "--scheduler", address, ok=False).err
        assert re.search("The worker .* has etude .* Install the same", refusal)
    assert eventually(lambda: not client.nthreads())


@pytest.mark.slow
def test_a_worker_that_cannot_confine_is_refused(course, local, client, tmp_path):
    write(tmp_path, {"broken/pyseccomp.py": "raise ImportError('no libseccomp')"})
    address = client.scheduler.address
    path = os.pathsep.join([str(tmp_path / "broken"), str(ROOT / "grader")])
    with worker(tmp_path / "a", address, PYTHONPATH=path):
        refusal = etude(course, "grade", "hw", "--scheduler", address, ok=False).err
    assert "the worker tcp://127.0.0.1" in refusal
    assert "cannot be confined" in refusal
    assert eventually(lambda: not client.nthreads())


@pytest.mark.slow
def test_a_run_stops_when_the_scheduler_dies(course, local, tmp_path):
    file, context = tmp_path / "scheduler.json", open_class(require_course(course), "hw").context
    with dask(tmp_path, "scheduler", "--port", "0", "--scheduler-file", file) as scheduler:
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            options = RunOptions(scheduler=client.scheduler.address)

        def tasks():
            yield Task((), (), {}, Policy())
            scheduler.kill()

        with pytest.raises(EtudeError, match="the scheduler is gone"):
            list(grade_tasks(context, tasks(), 1, options, tmp_path))


def test_without_a_scheduler_or_without_dask(course, local, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        arguments = ["grade", "hw", "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}"]
        assert "No Dask scheduler answers" in etude(course, *arguments, ok=False).err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert '".[dask]"' in etude(course, *arguments, ok=False).err
