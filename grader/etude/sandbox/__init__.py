"""Run other people's Python, confined, and get plain values back."""

from .proxy import Proxy
from .records import Failure, Limits, Outcome, Program, SandboxError, Statement, Stopped
from .sandbox import Sandbox, can_confine
from .session import Session
from .values import Malformed, Unsupported, pack, unpack
from .wire import Difference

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
