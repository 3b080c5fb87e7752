"""Run other people's Python, confined, and get plain values back."""

from typing import TYPE_CHECKING

from etude.lazy import exports_of

if TYPE_CHECKING:  # stored limits need no NumPy
    from .proxy import Proxy
    from .records import Failure, Limits, Outcome, Program, SandboxError, Statement, Stopped
    from .sandbox import Sandbox, can_confine
    from .session import Session
    from .values import Malformed, Unsupported, pack, unpack
    from .wire import Difference
else:
    __getattr__ = exports_of(__name__)

__all__ = [
    "Difference",
    "Failure",
    "Limits",
    "Malformed",
    "Outcome",
    "Program",
    "Proxy",
    "Sandbox",
    "SandboxError",
    "Session",
    "Statement",
    "Stopped",
    "Unsupported",
    "can_confine",
    "pack",
    "unpack",
]
