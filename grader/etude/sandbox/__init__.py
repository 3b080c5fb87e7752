"""Run other people's Python, confined, and get plain values back."""

from .records import Failure, Limits, Outcome, Program, SandboxError, Statement, Stopped
from .values import Malformed, Unsupported, pack, unpack

__all__ = [
    "Failure",
    "Limits",
    "Malformed",
    "Outcome",
    "Program",
    "SandboxError",
    "Statement",
    "Stopped",
    "Unsupported",
    "pack",
    "unpack",
]
