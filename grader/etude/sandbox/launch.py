"""Start an interpreter that knows nothing of the grader: no environment, arguments or memory."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .packages import find_packages
from .records import Limits, SandboxError
from .wire import Settings

STARTUP_SECONDS = 300.0

_BOOT = Path(__file__).absolute().parent / "inside" / "boot.py"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    "MALLOC_ARENA_MAX": "1",  # or each thread takes 64 MB of the memory limit
    "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then works, serially
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Interpreter:
    """A process that runs `inside/boot.py`, and the scratch folder that lasts as long as it does.

    `streams` are arguments of `subprocess.Popen`.
    """

    def __init__(
        self, limits: Limits, files: Mapping[str, bytes], seccomp: bytes, **streams: Any
    ) -> None:
        settings = _settings(limits, seccomp)
        self.folder = Path(tempfile.mkdtemp(prefix="etude-sandbox-"))
        try:
            settings.save(self.folder / "settings.json")
            _write_files(self.folder / "work", files)
            with (self.folder / "log").open("wb") as log:
                self.process: subprocess.Popen[bytes] = subprocess.Popen(
                    # Not -I, which would ignore the hash seed.
                    [sys.executable, "-S", "-P", str(_BOOT), str(self.folder / "settings.json")],
                    cwd=self.folder / "work",
                    env=_environment(self.folder),
                    stderr=log,
                    start_new_session=True,
                    **streams,
                )
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise

    def last_words(self) -> str:
        """The last line of the error stream, which student code never reaches."""
        try:
            lines = (self.folder / "log").read_text("utf-8", "replace").strip().splitlines()
        except OSError:
            lines = []
        return lines[-1] if lines else "it gave no reason"

    def stop(self) -> int:
        """Kill the process, clear up, and return its exit status."""
        self.process.kill()
        status = self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
        return status


def _settings(limits: Limits, seccomp: bytes) -> Settings:
    allowed, numpy = find_packages(tuple(limits.packages)), find_packages(("numpy",))
    return Settings(
        owner=os.getpid(),
        memory_mb=limits.memory_mb,
        locations=numpy.locations | allowed.locations,
        metadata={k: path for k, path in (numpy.metadata | allowed.metadata).items() if path},
        libraries=sorted({*numpy.libraries, *allowed.libraries}),
        preload=allowed.named,
        numpy_allowed="numpy" in allowed.locations,
        seccomp=seccomp.hex(),
    )


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        if name in ("", "..") or Path(name).name != name:
            raise SandboxError(f"A public file needs a bare name, and {name!r} is not one.")
        (folder / name).write_bytes(content)


def _environment(folder: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
    return inherited | home | _ENVIRONMENT
