"""`etude practice`: the app for one student, on loopback."""

import logging
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs
from flask import Flask
from waitress.server import create_server

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.practice.catalogue import Catalogue
from etude.practice.database import open_database
from etude.practice.history import History
from etude.practice.student import PracticeStudent
from etude.web.app import LARGEST_REQUEST, create_app
from etude.web.local_auth import LocalAuth
from etude.workers.graders import GraderCache

LOOPBACK = "127.0.0.1"
THREADS = 12  # more than a browser's connections, so that a save never queues behind marking


def data_folder() -> Path:
    return Path(os.environ.get("ETUDE_DATA") or platformdirs.user_data_dir("etude", False))


@contextmanager
def local_student(folder: Path, bank: ProblemBank) -> Iterator[PracticeStudent]:
    database = open_database(folder / "practice.sqlite")
    try:
        with closing(GraderCache(bank)) as graders:
            yield PracticeStudent(History(database), Catalogue(graders), graders)
    finally:
        database.close()


def local_app(student: PracticeStudent, guard: LocalAuth) -> Flask:
    app = create_app(guard.admit, lambda: student)
    # Cookies ignore ports, so two apps would otherwise sign each other out.
    app.config["SESSION_COOKIE_NAME"] = f"etude-{guard.port}"
    return app


def serve_practice(port: int, open_browser: bool = True) -> None:
    """Serve until interrupted. Only the built-in problems are offered, even inside a course."""
    folder = data_folder()
    with (
        local_student(folder, ProblemBank()) as student,
        _listen(port, folder / "port") as listener,
    ):
        guard = LocalAuth(listener.getsockname()[1])
        server = create_server(
            local_app(student, guard),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=2 * LARGEST_REQUEST,
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Practise at {guard.address(guard.token)}")
        print(f"Your history is kept in {folder}. Press Ctrl+C to stop.", flush=True)
        if open_browser:
            address = guard.address(guard.launch_token)
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        threading.Thread(target=_warm_up, args=[student], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()


def _listen(port: int, note: Path) -> socket.socket:
    """Prefer the last port: the browser keeps, by port, what was typed while we were stopped."""
    if not port:
        with suppress(OSError, ValueError, OverflowError):
            return socket.create_server((LOOPBACK, int(note.read_text())))
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise EtudeError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Give another --port, or none."
        ) from error
    note.write_text(str(listener.getsockname()[1]))
    return listener


def _warm_up(student: PracticeStudent) -> None:
    """Do the slow first steps while the student reads the first page."""
    with suppress(RuntimeError):  # the app was stopped meanwhile
        if student.catalogue.entries and not student.graders.run(lambda: student.graders.confined):
            print("This system cannot confine code, so what you write runs with your rights.")
