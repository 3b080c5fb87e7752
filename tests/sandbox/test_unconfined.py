import pytest

from etude.sandbox import Limits, Program, Sandbox, Statement, child, pack

SOURCES = (
    "import os, numpy as np; print('noise'); os.write(1, b'noise')",
    "text = open('notes.txt').read()",
    "import scipy; scipy.version()",
    "def f(x):\n    while x == 1: pass\n    return os._exit(0) if x == 2 else np.ones(x).sum()",
)


@pytest.fixture(scope="module")
def session():
    program = Program(tuple(Statement(source, "hw.py", 1) for source in SOURCES))
    with Sandbox(Limits(seconds=0.3), {"notes.txt": b"hello"}, confined=False) as sandbox:
        yield sandbox.session(program)


def test_a_program_behaves_as_it_would_when_graded(session):
    assert list(session.failures) == [2]
    assert session.value("text").value == "hello"
    assert session.remote("f")(3) == 3


@pytest.mark.parametrize(("argument", "kind"), [(1, "time"), (2, "crash")])
def test_it_recovers_from_a_death(session, argument, kind):
    first, second = session.call_each("f", [pack((3,)), pack((argument,))])
    assert (first.value, second.failure.kind) == (3, kind)
    assert session.value("text").value == "hello"


def test_elapsed_time_is_the_limit_where_the_system_shows_nothing_else(session, monkeypatch):
    monkeypatch.setattr(child, "cpu_seconds", lambda pid: 0.0)
    monkeypatch.setattr(child, "thread_states", lambda pid: [])
    assert session.call_each("f", [pack((1,))])[0].failure.kind == "time"
