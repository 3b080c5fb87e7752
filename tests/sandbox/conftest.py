import sys
import textwrap
from contextlib import ExitStack

import pytest

from etude.sandbox import Limits, Program, Sandbox, Statement, pack


def pytest_runtest_setup(item):
    if sys.platform != "linux" and item.path.name not in ("test_values.py", "test_unconfined.py"):
        pytest.skip("confinement needs Linux")


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox(Limits(memory_mb=128), {"table.csv": b"a,b\n1,2\n3,4\n"}) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def hasty():
    """A sandbox for code that is meant to run out of time."""
    with Sandbox(Limits(seconds=0.2)) as sandbox:
        yield sandbox


@pytest.fixture
def load(sandbox):
    """Open a session on statements, each of them in a cell of its own."""
    with ExitStack() as sessions:

        def load(*sources, within=sandbox, files=None, retry=False):
            statements = tuple(
                Statement(textwrap.dedent(source).strip(), f"cell {number}", 1, retry)
                for number, source in enumerate(sources, 1)
            )
            return sessions.enter_context(within.session(Program(statements, files or {})))

        yield load


@pytest.fixture
def call():
    """Call `f` on each value, and give its result or else its kind of failure."""

    def call(session, *values, name="f"):
        outcomes = session.call_each(name, [pack((value,)) for value in values])
        return [outcome.failure.kind if outcome.failure else outcome.value for outcome in outcomes]

    return call
