"""Measure the sandbox alone: five NumPy functions and 50 calls a submission.

    python benchmarks/sandbox.py [--submissions N] [--packages numpy scikit-learn]

CPU time is user plus system, of the grader, the warm interpreter and its children. Linux only.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from etude.sandbox import Limits, Program, Sandbox, Statement, pack

FUNCTIONS = {
    "standardise": "(X - X.mean(axis=0)) / X.std(axis=0)",
    "squared_error": "np.mean((X.sum(axis=1) - y) ** 2)",
    "sigmoid": "1 / (1 + np.exp(-y))",
    "softmax": "np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)",
    "ridge": "np.linalg.solve(X.T @ X + np.eye(3), X.T @ y)",
}
CALLBACKS = 2000


def submission(number: int) -> Program:
    sources = [f"import numpy as np  # submission {number}"]
    sources += [f"def {name}(X, y):\n    return {body}" for name, body in FUNCTIONS.items()]
    return Program(tuple(Statement(text, f"cell {n}", 1) for n, text in enumerate(sources)))


def cpu_seconds() -> float:
    """Of this process, its living children, and their children that have ended."""
    ticks = 0
    for pid in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        ticks += sum(map(int, fields[11:15]))
    return time.process_time() + ticks / os.sysconf("SC_CLK_TCK")


def clocks() -> np.ndarray:
    return np.array([cpu_seconds(), time.process_time(), time.perf_counter()])


def report(what: str, start: np.ndarray, count: int = 1) -> None:
    cpu, own, wall = 1000 * (clocks() - start) / count
    print(f"{what:<12}{cpu:9.3f} ms CPU ({own:.3f} in the grader){wall:10.3f} ms elapsed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=300)
    parser.add_argument("--packages", nargs="+", default=["numpy"])
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    inputs = [pack((rng.normal(size=(8, 3)), rng.normal(size=8))) for _ in range(10)]

    with Sandbox(Limits(packages=tuple(options.packages))) as sandbox:
        start = clocks()
        sandbox.start()
        report("start", start)

        start = clocks()
        for number in range(options.submissions):
            with sandbox.session(submission(number)) as session:
                for name in FUNCTIONS:
                    assert not any(outcome.failure for outcome in session.call_each(name, inputs))
        report("submission", start, options.submissions)

        start = clocks()
        total = Statement("def total(f, n): return sum(map(f, range(n)))", "cell 1", 1)
        with sandbox.session(Program((total,))) as session:
            session.remote("total")(abs, CALLBACKS)
        report("callback", start, CALLBACKS)


if __name__ == "__main__":
    main()
