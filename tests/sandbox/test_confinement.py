import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import etude
from etude.sandbox import Limits, Program, Sandbox, SandboxError, warm

ESCAPES = Path(__file__).with_name("escapes.py")
NOBODY = 65534


def assert_confined(done, user):
    assert done.returncode == 0, done.stderr.decode()
    expected = {"user": user, "not denied": [], "files": ["public", "key = 42"]}
    assert json.loads(done.stdout) == expected


def test_nothing_gets_out():
    assert_confined(subprocess.run([sys.executable, ESCAPES], capture_output=True), os.getuid())


def test_nothing_gets_out_as_an_ordinary_user():
    if os.getuid() != 0:
        pytest.skip("the test above ran as one")
    # Root's checkout and Python may be private, so use a copy and perhaps the system's Python.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(Path(etude.__file__).parent, Path(folder, "etude"))
        options = {
            "env": {"PYTHONPATH": f"{folder}:{Path(np.__file__).parents[1]}"},
            "cwd": folder,
            "group": NOBODY,
            "extra_groups": [],
        }

        def run_as_nobody(python, *arguments):
            return subprocess.run([python, *arguments], user=NOBODY, capture_output=True, **options)

        for python in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
            with suppress(OSError):
                if run_as_nobody(python, "-c", "import numpy").returncode == 0:
                    break
        else:
            pytest.skip("an ordinary user can run no Python that has these packages")
        done = run_as_nobody(python, shutil.copy(ESCAPES, folder))
    assert_confined(done, NOBODY)


def test_a_child_inherits_nothing_of_the_grader_or_of_other_students(load, monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "marker-of-the-grader")
    with Sandbox(Limits()) as sandbox:
        load("answer = 'marker-of-a-student'", within=sandbox).value("answer")
        session = load("import os; pid = os.getpid()  # marker-of-its-own", within=sandbox)
        memory = writable_memory(session.value("pid").value)
    assert b"marker-of-its-own" in memory
    assert b"marker-of-the-grader" not in memory
    assert b"marker-of-a-student" not in memory


def writable_memory(pid):
    regions = []
    with open(f"/proc/{pid}/mem", "rb") as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, rights, *_ = line.split()
            start, end = (int(address, 16) for address in span.split("-"))
            if rights.startswith("rw"):
                regions.append(os.pread(memory.fileno(), end - start, start))
    return b"".join(regions)


def test_the_self_test_notices_a_filter_that_allows_everything(monkeypatch):
    monkeypatch.setattr(warm, "compile_filter", lambda: bytes.fromhex("060000000000ff7f"))
    with pytest.raises(SandboxError, match=r"not denied.*--unconfined"):
        Sandbox(Limits()).start()


def test_it_refuses_on_other_systems(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(SandboxError, match=r"not Linux.*--unconfined"):
        Sandbox(Limits()).session(Program(()))


def test_a_public_file_cannot_be_put_elsewhere():
    with pytest.raises(SandboxError, match="bare name"):
        Sandbox(Limits(), {"../data.csv": b""}).start()


def wait_until_gone(pid):
    """Whether a process ends, or is a zombie, within a generous time."""
    for _ in range(3000):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("victim", ["getpid", "getppid"])
def test_a_kill_from_outside_is_not_blamed_on_the_student(load, victim):
    with Sandbox(Limits()) as sandbox:
        session = load(f"import os; pids = os.{victim}(), os.getpid()", within=sandbox)
        target, child = session.value("pids").value
        os.kill(target, signal.SIGKILL)
        assert wait_until_gone(child)
        with pytest.raises(SandboxError):
            session.value("pids")
        assert load("x = 1", within=sandbox).value("x").value == 1


OWNER = """
from etude.sandbox import *
source = "import os; facts = os.getpid(), os.getppid(); f = lambda g: (g(), 10 ** 10 ** 9)"
sandbox = Sandbox(Limits(seconds=60), confined={confined})
session = sandbox.session(Program((Statement(source, "hw.py", 1),)))
facts = session.value("facts").value
session.remote("f")(lambda: print(*facts, flush=True))
"""


@pytest.mark.parametrize("confined", [True, False])
def test_nothing_outlives_an_owner_that_is_killed(confined, tmp_path):
    command = [sys.executable, "-c", OWNER.format(confined=confined)]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as owner:
        child, parent = map(int, owner.stdout.readline().split())
        owner.kill()
    assert wait_until_gone(child)
    assert wait_until_gone(parent)
    assert not confined or not list(tmp_path.iterdir())
