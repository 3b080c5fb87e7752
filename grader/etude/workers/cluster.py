"""Grading on a Dask cluster that shares no files with this machine.

A Dask worker passes its work on to grading processes of its own. Marking forks and holds the
interpreter's lock, which would be unsafe and slow among the worker's threads.
"""

import asyncio
import hashlib
import os
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import msgpack

from etude.cache import CACHE_VARIABLE
from etude.errors import EtudeError
from etude.parallel.executors import Executor
from etude.parallel.subprocesses import SubprocessPool, serving

if TYPE_CHECKING:  # the scheduler and the workers import this module, and need none of SymPy
    from etude.grading.grader import Grader

T = TypeVar("T")
CONNECT_SECONDS = 15
# A grading process that nobody stopped then ends, and takes the bundle off the worker's disk.
IDLE_SECONDS = 300
SAME_INSTALL = (
    "Install the same etude, with the extra `dask`, and the same versions of Python and of the "
    "packages, for the scheduler and all workers."
)

_pools: dict[str, SubprocessPool] = {}  # in a Dask worker: the grading processes of each run


class DaskExecutor(Executor):
    """Each worker's state is a grader, opened from the bundle."""

    def __init__(
        self, address: str, bundle: dict[str, bytes], packages: tuple[str, ...], confined: bool
    ) -> None:
        self._client, self._run = _connect(address), uuid.uuid4().hex
        try:
            _require_same_install(self._client, packages)
        except BaseException:
            self._client.close()
            raise
        setup = msgpack.encode([fingerprint(packages), confined, bundle])
        # As a task's result, it can be made again if all the workers that hold it die.
        self._setup = self._submit(bytes, setup)

    def _submit(self, *call: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, pure=False)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        self.workers = max(2, sum(self._client.nthreads().values()))  # they come and go
        task = self._submit(_call, self._run, self._setup, function, args, kwargs)

        # The futures of Dask's own `get_executor` never end if fetching a result fails.
        async def result() -> T:
            return await task

        return asyncio.run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)

    def imap(self, function: Callable[[Any, Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        try:
            yield from super().imap(function, tasks)
        except Exception as error:
            cause = str(error) if isinstance(error, EtudeError) else repr(error)
            if isinstance(error, CancelledError):
                cause = "the scheduler is gone, or cancelled the work."
            raise EtudeError(
                f"Grading on the cluster failed: {cause}\nRun the command again to go on."
            ) from error

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._client, suppress(Exception):  # the cluster may be gone, as `imap` has said
            self._client.run(_end_run, self._run, on_error="ignore")


def source_files() -> dict[str, bytes]:
    """Return etude's own source, without the built-in course, the same for every install."""
    package = Path(__file__).parent.parent
    paths = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    return {
        name: path.read_bytes().replace(b"\r\n", b"\n")
        for name, path in sorted(paths.items())
        if not name.startswith("builtin/")
    }


def fingerprint(packages: tuple[str, ...]) -> str:
    """Name all that could change a mark. Two checkouts can share a version, hence the digest."""
    from etude.sandbox.packages import installed_versions

    digest = hashlib.sha256(msgpack.encode(source_files())).hexdigest()
    others = ", ".join(map(" ".join, installed_versions((*packages, "sympy")).items()))
    return f"{metadata.version('etude')} ({digest[:12]}) on {others}"


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise EtudeError(
            '--scheduler needs Dask. In etude\'s checkout, run `pip install ".[dask]"`.'
        ) from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise EtudeError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that it "
            "printed, such as tcp://HOST:8786."
        ) from error


def _require_same_install(client: Any, packages: tuple[str, ...]) -> None:
    """Refuse at the start. A worker that joins later is checked by its grading process."""
    try:
        client.run_on_scheduler(fingerprint, ())  # it unpickles the tasks, so it imports etude
        found = client.run(fingerprint, packages)
    except Exception as error:
        raise EtudeError(f"The cluster cannot run etude ({error!r}). {SAME_INSTALL}") from error
    ours = fingerprint(packages)
    for worker, theirs in found.items():
        if theirs != ours:
            raise EtudeError(f"The worker {worker} has etude {theirs}, not {ours}. {SAME_INSTALL}")
    if not found:
        print("The cluster has no workers yet. Waiting for one.", file=sys.stderr)


def _call(run: str, setup: bytes, function: Callable[..., T], args: Any, kwargs: Any) -> T:
    """In a Dask worker: pass a call to one of this run's grading processes."""
    from distributed import get_worker

    from etude.sandbox import SandboxError

    worker, main = get_worker(), serving(partial(_open_bundle, setup), IDLE_SECONDS)
    pool = _pools.setdefault(run, SubprocessPool(main, worker.state.nthreads))
    try:
        with suppress(BrokenExecutor):
            return pool.call(function, *args, **kwargs)
        if run in _pools:  # the process was killed, and the run goes on: try once more
            with suppress(BrokenExecutor):
                return pool.call(function, *args, **kwargs)
        raise EtudeError("Its grading process died, perhaps for lack of memory. See its log.")
    except (EtudeError, SandboxError) as error:
        raise EtudeError(f"the worker {worker.address} says: {error}") from None


def _end_run(run: str) -> None:
    """In a Dask worker: end a run's grading processes, and forget runs that have none left."""
    for each, pool in list(_pools.items()):
        if each == run:
            threading.Thread(target=_pools.pop(each).shutdown, daemon=True).start()
        elif not pool.processes():
            del _pools[each]


@contextmanager
def _open_bundle(setup: bytes) -> Iterator["Grader"]:
    """In a grading process: unpack the bundle, and check the install and the sandbox."""
    from etude.grading.grader import open_grader
    from etude.workers.bundle import unpacked

    wanted, confined, bundle = msgpack.decode(setup)
    with unpacked(bundle) as context:
        os.environ[CACHE_VARIABLE] = f"{context.bank.root}/.cache"  # so that no key stays behind
        if (own := fingerprint(context.assignment.limits.packages)) != wanted:
            raise EtudeError(f"It has etude {own}, not {wanted}. {SAME_INSTALL}")
        with open_grader(context, confined) as grader:
            grader.sandbox.start()
            yield grader
