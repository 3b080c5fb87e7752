"""Find the files of the allowed packages and of their dependencies, without importing them."""

import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata, util
from pathlib import Path

from .records import SandboxError

_ETUDE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Packages:
    """See `wire.Settings` for the first three fields. `named` leaves out mere dependencies."""

    locations: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    libraries: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)


@cache
def find_packages(names: tuple[str, ...]) -> Packages:
    """Resolve import names or distribution names. The result is shared: do not change it."""
    from packaging.utils import canonicalize_name  # slow to import

    found = Packages()
    for name in names:
        if name in sys.stdlib_module_names:
            continue
        if canonicalize_name(name) == "etude":
            raise SandboxError("etude cannot be an allowed package, since it holds solutions.")
        providers = _providers(name)
        for distribution in providers:
            _add(distribution, found)
        modules = [module for provider in providers for module in _modules(provider)]
        if name not in modules and modules:
            found.named.extend(module for module in modules if not module.startswith("_"))
        elif location := found.locations.get(name) or _search(name):
            found.locations[name] = location
            found.named.append(name)
        else:
            raise SandboxError(
                f"The allowed package {name!r} is not installed. Install it beside etude "
                f"(`python -m pip install {name}`), or take it off the assignment's packages."
            )
    return found


@cache
def installed_versions(names: tuple[str, ...]) -> dict[str, str]:
    """Return the version of Python, and of each of these packages that is installed."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    others = (name for name in names if name not in sys.stdlib_module_names)
    return {"Python": python} | {d.name: d.version for name in others for d in _providers(name)}


@cache
def is_installed(name: str) -> bool:
    """Say whether an import name or a distribution's name is that of something installed."""
    return name in sys.stdlib_module_names or bool(_search(name) or _providers(name))


def _providers(name: str) -> list[metadata.Distribution]:
    try:
        return [metadata.distribution(name)]
    except (metadata.PackageNotFoundError, ValueError):
        # This reads the file list of everything installed, so it comes second.
        return [metadata.distribution(d) for d in metadata.packages_distributions().get(name, [])]


def _add(distribution: metadata.Distribution, found: Packages) -> None:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    name = canonicalize_name(distribution.name)
    if name in found.metadata or name == "etude":
        return
    found.metadata[name] = ""
    found.locations.update(_modules(distribution))
    for entry in _entries(distribution):
        if entry.suffix == ".dist-info":
            found.metadata[name] = str(entry)
        elif entry.is_dir() and not entry.name.isidentifier():  # such as numpy.libs
            found.libraries.append(str(entry))
    for requirement in map(Requirement, distribution.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            with suppress(metadata.PackageNotFoundError):
                _add(metadata.distribution(requirement.name), found)


def _entries(distribution: metadata.Distribution) -> list[Path]:
    """What a distribution put directly into site-packages."""
    record = (distribution.read_text("RECORD") or "").splitlines()
    names = {line.partition(",")[0].partition("/")[0] for line in record}
    names -= {"", ".", "..", "__pycache__"}
    return [Path(str(distribution.locate_file(name))).absolute() for name in sorted(names)]


def _modules(distribution: metadata.Distribution) -> dict[str, str]:
    modules = {
        entry.name.partition(".")[0]: str(entry)
        for entry in _entries(distribution)
        if entry.suffix in ("", ".py", ".so", ".pyd") and not entry.name.startswith("__")
    }
    # Editable installs and system packages do not list their files.
    declared = distribution.read_text("top_level.txt") or distribution.name.replace("-", "_")
    return modules or {name: place for name in declared.split() if (place := _search(name))}


def _search(name: str) -> str | None:
    spec = util.find_spec(name) if name.isidentifier() else None
    if spec is None or spec.origin is None:
        return None
    location = Path(spec.origin).resolve()
    if spec.submodule_search_locations:
        location = location.parent
    return None if _ETUDE.is_relative_to(location) else str(location)
