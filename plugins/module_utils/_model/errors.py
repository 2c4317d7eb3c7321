"""The exceptions that users are meant to read."""

from __future__ import annotations


class CannError(Exception):
    """Names the file or variable, the cause and the fix."""


class DamagedCopyError(CannError):
    """The staged copy is wrong; the original may be sound."""


class UnreachableError(CannError):
    """No server answered, so another machine may have better luck."""
