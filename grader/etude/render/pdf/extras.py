"""The packages of the extra `pdf`, which are imported only when something is printed."""

from importlib import import_module
from typing import Any

from etude.errors import EtudeError


def extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise EtudeError(
            f"Printing needs the package {name}, which comes with the extra `pdf`. In your "
            'checkout of etude, run `pip install ".[pdf]"`.'
        ) from error
