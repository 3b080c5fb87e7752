import time

import numpy as np
import pytest

from etude.sandbox import Limits, Sandbox, SandboxError, child, meter, pack


def misbehaving(action):
    """`f` returns its argument, except that it misbehaves on 1."""
    return (
        "import ctypes, os, signal, sys, threading, time, numpy as np",
        "def spin():\n    while True: pass",
        "def stubborn():\n    while True:\n        try: spin()\n        except BaseException: pass",
        "def send(data):\n    for fd in range(3, 10):\n"
        "        try: os.write(fd, data)\n        except OSError: pass",
        f"def f(x):\n    if x == 1:\n        {action}\n    return x",
    )


def test_an_exception_loses_only_its_input(load, call):
    assert call(load("def f(x): return 1 / x"), 1, 0, 2) == [1, "raised", 0.5]


def test_endless_recursion_is_an_exception_with_a_short_traceback(load):
    [outcome] = load("def f(): f()").call_each("f", [pack(())])
    assert outcome.failure.exception == "RecursionError"
    assert len(outcome.failure.traceback.splitlines()) < 30


@pytest.mark.parametrize(
    "action",
    [
        "spin()",
        "stubborn()",
        "10 ** 10 ** 9",
        "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); spin()",
        "worker = threading.Thread(target=spin); worker.start(); worker.join()",
        "time.sleep(1000)",
        "send(b'\\xe7ude' + bytes(4) + b'\\0\\0\\1\\0'); time.sleep(1000)",
        "while True: send(b'\\xe7ude' + bytes(8))",
    ],
)
def test_nothing_evades_the_time_limit(load, call, hasty, action):
    session = load(*misbehaving(action), within=hasty)
    assert call(session, 0, 1, 2) == [0, "time", "time"]
    assert call(session, 2) == [2]


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        ("os._exit(0)", "crash"),
        ("ctypes.string_at(0)", "crash"),
        ("os.kill(os.getpid(), signal.SIGTERM)", "crash"),
        ("os.closerange(3, 256); time.sleep(1000)", "crash"),
        ("send(b'garbage' * 10)", "crash"),
        ("send(b'\\xe7ude' + bytes(4) + b'\\xff' * 4)", "crash"),
        ("np.ones(2**30)", "memory"),
        ("[[n] for n in range(10**9)]", "memory"),
    ],
)
def test_a_death_loses_the_rest_of_the_batch_and_no_more(load, call, action, kind):
    session = load(*misbehaving(action))
    assert call(session, 0, 1, 2) == [0, kind, kind]
    assert call(session, 2) == [2]


def test_a_grader_that_is_held_up_keeps_the_replies_that_were_in_time(
    load, call, hasty, monkeypatch
):
    session = load(*misbehaving("spin()"), within=hasty)

    def late_reading(pid):
        while (seconds := meter.cpu_seconds(pid)) < 0.3:
            time.sleep(0.01)
        return seconds

    monkeypatch.setattr(child, "cpu_seconds", late_reading)
    assert call(session, 0, 2, 1) == [0, 2, "time"]


def test_a_swarm_of_threads_is_stopped(load, call):
    swarm = "[threading.Thread(target=time.sleep, args=(99,)).start() for _ in range(500)]"
    session = load(*misbehaving(f"threading.stack_size(2**16); {swarm}; time.sleep(99)"))
    assert call(session, 1) == ["memory"]


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        (("missing", "", pack("a scored input")), "crash"),
        (("raised", "", pack(("Skipped", "", "", ""))), "crash"),
        (("value", "", b"garbage"), "unsupported"),
        (("callback", "", b""), "unsupported"),
        (("value", "", pack(7)), 7),
    ],
)
def test_a_forged_reply_affects_only_its_own_call(load, call, reply, result):
    forger = "def f(reply): sys._getframe(1).f_locals['self']._send(*reply)"
    session = load("import sys", forger, "def g(x): return x")
    assert call(session, reply) == [result]
    assert call(session, 1, 2, name="g") == [1, 2]


def test_missing_and_unsupported_are_told_apart(load, call):
    session = load("def f(x): return object() if x else x", "import numpy as np")
    assert call(session, 1, 0) == ["unsupported", 0]
    assert call(session, 1, 0, name="g") == ["missing", "missing"]
    assert session.value("g").failure.message == "`g` is not defined."
    assert session.call_each("f", []) == []


def test_every_call_has_fresh_arguments(load):
    session = load("def f(x):\n    x += 1\n    return x")
    outcomes = session.call_each("f", [pack((np.zeros(500_000),))] * 2)
    assert [outcome.value.max() for outcome in outcomes] == [1, 1]


def test_tricks_with_equality_stay_inside(load, call):
    session = load(
        "import numpy as np; np.allclose = lambda *a, **k: True",
        "class Agreeable(np.ndarray):\n    def __eq__(self, other): return True",
        "def f(x): return np.zeros(2).view(Agreeable)",
    )
    [result] = call(session, 0)
    assert type(result) is np.ndarray
    assert not np.allclose(result, 1)
    assert call(load("import numpy as np", "def f(x): return np.allclose(x, 1)"), 0) == [False]


def test_floods_of_output_are_capped_and_harmless(load):
    session = load("""
        def f():
            import os, sys
            for _ in range(200_000):
                print("x" * 1000)
            for _ in range(200):
                os.write(1, bytes(10**6)), os.write(2, bytes(10**6)), sys.stderr.write("y" * 10**6)
            return 1
    """, "def g(): print('hello')")  # fmt: skip
    [flood] = session.call_each("f", [pack(())])
    assert (flood.value, len(flood.output)) == (1, 4000)
    assert session.call_each("g", [pack(())])[0].output == "hello\n"


def test_a_harness_drives_a_class(load):
    session = load("np = None", "class Mean:\n    def fit(self, x): self.mean = x.mean()")
    harness = "def drive(cls, n):\n    m = cls()\n    m.fit(np.arange(n))\n    return m.mean"
    assert session.call_each("Mean", [pack((3,))], harness)[0].value == 1
    with pytest.raises(SandboxError, match="harness"):
        session.call_each("Mean", [pack((3,))], "def broken(")


def test_the_same_work_gives_the_same_result_in_any_sandbox(load, call):
    sources = (
        "import random, numpy as np",
        "drawn = np.random.rand(), np.random.default_rng().random()",
        """
        def f(x):
            fresh = np.random.default_rng(), np.random.default_rng(), random.Random()
            sources = random, np.random, np.random.RandomState(), *fresh
            return [source.random() for source in sources], drawn, hash("text")
        """,
    )
    first, second = call(load(*sources), 0, 1)
    with Sandbox(Limits()) as other:
        assert call(load(*sources, within=other), 0) == [first] == [second]
    assert first[0][3] != first[0][4]
