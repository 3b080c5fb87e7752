"""Prepare an interpreter, then serve as the warm one or as an unconfined child."""

import os
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..wire import Settings
from .imports import AllowedPackages

if TYPE_CHECKING:  # it needs NumPy, which cannot be found yet
    from .runner import Runner

# What is preloaded depends on the limits alone. So no student can name a module to be imported
# outside the confinement, and no mark depends on who was graded before.
_COMMON_MODULES = {
    "numpy": "fft linalg polynomial random typing",
    "scipy": "linalg optimize sparse spatial special stats",
    "sklearn": "linear_model metrics model_selection preprocessing",
    "matplotlib": "pyplot",
    "pandas": "plotting",
}


def main(settings_path: Path) -> None:
    settings = Settings.load(settings_path)
    sys.meta_path.append(AllowedPackages(settings))
    if settings.seccomp:
        from . import confinement, forkserver

        scratch = settings_path.parent
        jail = confinement.jail_if_needed(settings, scratch)
        if not jail:  # a child needs root's rights to enter one, and gives them up there
            confinement.drop_privileges()
        runner = _preload(settings)
        forkserver.serve(settings, runner, confinement.Confinement(settings, jail), scratch)
    else:
        _serve_unconfined(settings)


def _preload(settings: Settings) -> "Runner":
    for name in settings.preload:
        import_module(name)
    for package in sorted(_COMMON_MODULES.keys() & settings.locations.keys()):
        for module in _COMMON_MODULES[package].split():
            import_module(f"{package}.{module}")
    from .runner import prepare

    sys.dont_write_bytecode = True
    return prepare(settings)


def _serve_unconfined(settings: Settings) -> None:
    if sys.platform == "linux":
        from . import confinement

        confinement.die_with_parent(settings.owner)
    owner, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # a package that prints on import must not seem to be replying
    runner = _preload(settings)
    if sys.platform == "linux":
        confinement.limit_memory(confinement.address_space() + settings.memory_mb * 2**20)
    requests, relayed = os.pipe()
    threading.Thread(target=_relay, args=(owner, relayed), daemon=True).start()
    runner.serve(requests, replies)


def _relay(source: int, sink: int) -> None:
    """Pass requests on, and end the process with its owner, even in the middle of a loop."""
    with suppress(OSError), open(sink, "wb") as pipe:
        while data := os.read(source, 2**16):
            pipe.write(data)
            pipe.flush()
    os._exit(0)
