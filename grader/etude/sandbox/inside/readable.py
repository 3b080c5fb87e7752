"""The files that a child may read. Landlock and the jail both enforce this one list."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from ..wire import Settings

_SYSTEM_FILES = ("/dev/urandom", "/etc/ld.so.cache", "/usr/share/zoneinfo")


def files_and_trees(settings: Settings) -> Iterator[Path]:
    """Each may be read, with all that lies beneath it. Some may not exist on this system."""
    packages = (*settings.locations.values(), *settings.metadata.values(), *settings.libraries)
    yield from map(Path, (os.getcwd(), *_SYSTEM_FILES, *packages))
    yield from filter(Path.is_file, map(Path, sys.path))
    # The standard library's folder may hold site-packages, so it is opened entry by entry.
    for folder in listed_folders():
        for member in folder.iterdir():
            if member.name not in ("site-packages", "dist-packages"):
                yield member


def listed_folders() -> Iterator[Path]:
    """The folders in which Python looks for the standard library."""
    return filter(Path.is_dir, map(Path, sys.path))


def shared_libraries() -> Iterator[Path]:
    """What an extension module may link to when a child imports it: files, and folders of them."""
    mapped = [
        line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()
    ]
    folders = {Path(path).parent for path in mapped if "/libc." in path or "/ld-" in path}
    folders |= {Path(prefix, "lib") for prefix in (sys.base_prefix, "/usr/local")}
    folders |= {Path(path) for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path}
    for folder in sorted(folders):
        if folder.name == sysconfig.get_config_var("MULTIARCH"):
            yield folder
        else:  # such as /usr/lib64, which has Python's packages beneath it
            yield from (path for path in folder.glob("lib*.so*") if path.is_file())
