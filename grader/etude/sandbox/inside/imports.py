"""Find the allowed packages, and adapt some modules as they are imported."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from ..wire import Settings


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


class AfterImport:
    """Calls a function on a module once it is imported, so that unused ones cost no memory."""

    def __init__(self, adapters: Mapping[str, Callable[[Any], None]]) -> None:
        self._adapters = dict(adapters)
        for name in adapters:
            if name in sys.modules:
                self._adapters.pop(name)(sys.modules[name])

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not (adapt := self._adapters.pop(name, None)):
            return None
        try:
            spec = find_spec(name)  # by the other finders, now that this one does not know it
        finally:
            self._adapters[name] = adapt
        if spec and spec.loader:
            load = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                load(module)
                adapt(module)

            vars(spec.loader)["exec_module"] = exec_module
        return spec
