"""What can be imported: the standard library, the allowed packages and the student's helpers."""

import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from ..wire import Settings


def not_allowed(name: str) -> ModuleNotFoundError:
    message = f"No module named {name!r}: it is not allowed in this assignment"
    return ModuleNotFoundError(message, name=name)


class AllowedPackages:
    """Finds packages at known places, since site-packages is off the path and cannot be listed."""

    def __init__(self, settings: Settings) -> None:
        self._locations = settings.locations
        self._metadata = settings.metadata

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._locations:
            return None
        location = Path(self._locations[name])
        if not location.is_dir():
            return spec_from_file_location(name, location)
        if (location / "__init__.py").exists():
            return spec_from_file_location(name, location / "__init__.py")
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [str(location)]
        return namespace

    def find_distributions(self, context: Any) -> Iterator[object]:
        """Serve `importlib.metadata`, through which packages read their own versions."""
        from importlib.metadata import PathDistribution

        wanted = context.name and re.sub(r"[-_.]+", "-", context.name).lower()
        for name, folder in self._metadata.items():
            if wanted in (None, name):
                yield PathDistribution(Path(folder))


class Helpers:
    """Finds and loads a student's own modules from their source text."""

    def __init__(self, settings: Settings, built_ins: dict[str, Any]) -> None:
        self.sources: dict[str, str] = {}
        self._taken = settings.locations
        self._built_ins = built_ins

    def provides(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in self._taken:
            return False
        return name in self.sources or self._is_package(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if not self.provides(name):
            return None
        return ModuleSpec(name, self, is_package=self._is_package(name))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python."""

    def exec_module(self, module: ModuleType) -> None:
        origin = origin_of(module.__name__)
        vars(module).update(__builtins__=self._built_ins, __file__=origin)
        source = self.sources.get(module.__name__, "")
        exec(compile(source, origin, "exec", dont_inherit=True), vars(module))

    def _is_package(self, name: str) -> bool:
        return any(other.startswith(f"{name}.") for other in self.sources)


def origin_of(module: str) -> str:
    return module.replace(".", "/") + ".py"
