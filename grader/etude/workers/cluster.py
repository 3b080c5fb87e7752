"""Grading on a Dask cluster that shares no files with this machine.

Each thread of a Dask worker keeps a grading process of its own. Marking forks and holds the
interpreter's lock, which would be unsafe and slow among a worker's threads.
"""

from __future__ import annotations

import _thread
import hashlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

from msgspec import msgpack

from etude.errors import EtudeError

if TYPE_CHECKING:  # the scheduler and the workers import this module, and need none of SymPy
    from etude.assignment.student_assignment import AssignmentContext
    from etude.workers.tasks import Done, Task

CONNECT_SECONDS = 15
# Quick tasks travel together, and slow ones alone, so that every worker has some.
BATCH_SECONDS = 1.0
LARGEST_BATCH = 16
BATCH_BYTES = 5_000_000
BATCHES_PER_THREAD = 3
# A grading process that nobody dismissed then ends, and takes the bundle off the worker's disk.
IDLE_SECONDS = 300
SAME_INSTALL = (
    "Install the same etude, with the extra `dask`, and the same versions of Python and of the "
    "packages, for the scheduler and all workers."
)

# In a worker: its grading processes, by run and thread.
_processes: dict[tuple[str, int], subprocess.Popen[bytes]] = {}


def run_on_cluster(
    address: str, context: AssignmentContext, confined: bool, tasks: Iterable[Task]
) -> Iterator[Done]:
    """Yield what comes of each task, in any order."""
    from etude.workers.bundle import bundle_context

    bundle, run = bundle_context(context), uuid.uuid4().hex
    packages = context.assignment.limits.packages
    with _connect(address) as client:
        try:
            _require_same_install(client, packages)
            # As a task's result, it can be made again if all the workers that hold it die.
            shared = _submit(
                client, bytes, msgpack.encode([fingerprint(packages), confined, bundle])
            )
            yield from _spread(client, run, shared, map(pickle.dumps, tasks))
        finally:
            with suppress(Exception):  # the cluster may be gone, and the reason is on its way
                client.run(dismiss, run, on_error="ignore")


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


def _submit(client: Any, *call: Any) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(*call, pure=False)


def _spread(client: Any, run: str, shared: Any, tasks: Iterator[bytes]) -> Iterator[Done]:
    from distributed import as_completed

    under_way, size = as_completed(loop=client.loop), 1
    while True:
        try:
            wanted = BATCHES_PER_THREAD * max(2, sum(client.nthreads().values()))
        except (OSError, RuntimeError) as error:
            raise _failed(error) from error
        while under_way.count() < wanted and (batch := _take(tasks, size)):
            under_way.add(_submit(client, grade_batch, run, shared, batch))
        if under_way.is_empty():
            return
        try:
            done, seconds = pickle.loads(next(under_way).result())
        except Exception as error:
            raise _failed(error) from error
        size = max(1, min(LARGEST_BATCH, int(BATCH_SECONDS * len(done) / max(seconds, 1e-3))))
        yield from done


def _failed(error: Exception) -> EtudeError:
    if isinstance(error, CancelledError):
        cause = "the scheduler is gone, or cancelled the work."
    else:
        cause = str(error) if isinstance(error, EtudeError) else f"{type(error).__name__}: {error}"
    return EtudeError(f"Grading on the cluster failed: {cause}\nRun the command again to go on.")


def _take(tasks: Iterator[bytes], size: int) -> list[bytes]:
    batch = []
    for task in tasks:
        batch.append(task)
        if len(batch) == size or sum(map(len, batch)) > BATCH_BYTES:
            break
    return batch


def grade_batch(run: str, shared: bytes, batch: list[bytes], again: bool = True) -> bytes:
    """In a worker: pass a batch to this thread's grading process, and its reply back."""
    key, messages = (run, threading.get_ident()), list[object]([batch])
    if key not in _processes:
        command = [sys.executable, "-P", "-m", __name__]
        _processes[key] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        messages.insert(0, shared)
    process = _processes[key]
    assert process.stdin and process.stdout
    try:
        process.stdin.write(b"".join(map(pickle.dumps, messages)))
        process.stdin.flush()
        # Safe to unpickle: the other end is our own code, and students' runs elsewhere.
        reply = pickle.load(process.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        if _stop(key) and again:  # it was killed, or had been idle
            return grade_batch(run, shared, batch, again=False)
        reply = "Its grading process died, perhaps for lack of memory. Its log may say more."
    if isinstance(reply, str):
        _stop(key)
        from distributed import get_worker

        raise EtudeError(f"the worker {get_worker().address} says: {reply}")
    return reply


def dismiss(run: str) -> None:
    """In a worker: end a run's grading processes, and forget any that ended by themselves."""
    for key, process in list(_processes.items()):
        if key[0] == run or process.poll() == 0:
            _stop(key)


def _stop(key: tuple[str, int]) -> bool:
    """Return False if it had been dismissed already."""
    if not (process := _processes.pop(key, None)):
        return False
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()  # it then clears up, and ends
    threading.Thread(target=process.wait, daemon=True).start()
    return True


def _serve(inbox: SimpleQueue[Any], replies: IO[bytes]) -> None:
    """In a grading process: prove the install and the confinement, then do batch after batch."""
    from etude.grading.grader import open_grader
    from etude.workers.bundle import open_context, write_bundle
    from etude.workers.tasks import do

    wanted, confined, bundle = msgpack.decode(inbox.get())
    with tempfile.TemporaryDirectory(prefix="etude-bundle-") as folder:
        write_bundle(bundle, Path(folder))
        context = open_context(Path(folder))
        if (own := fingerprint(context.assignment.limits.packages)) != wanted:
            raise EtudeError(f"It has etude {own}, not {wanted}. {SAME_INSTALL}")
        with open_grader(context, confined) as grader:
            grader.sandbox.start()
            while batch := inbox.get(timeout=IDLE_SECONDS):
                start = time.monotonic()
                done = [do(pickle.loads(task), grader) for task in batch]
                pickle.dump(pickle.dumps((done, time.monotonic() - start)), replies)
                replies.flush()


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Pass messages on. At their end the worker is done or dead, so stop any work in hand."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    _thread.interrupt_main()
    inbox.put(None)


def main() -> None:
    from etude.sandbox import SandboxError

    # Keep the pipes for ourselves; what a problem prints goes to the worker's log.
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    # A batch job starts with interrupts ignored, and is ended by SIGTERM.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    inbox: SimpleQueue[Any] = SimpleQueue()
    with suppress(KeyboardInterrupt, Empty, BrokenPipeError):
        threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
        try:
            _serve(inbox, replies)
        except (EtudeError, SandboxError) as error:
            pickle.dump(str(error), replies)
            replies.flush()
    os._exit(0)  # the listener may still hold its file's lock


if __name__ == "__main__":
    main()
