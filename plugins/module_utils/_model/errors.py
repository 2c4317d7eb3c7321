"""The one exception that users are meant to read."""

from __future__ import annotations


class CannError(Exception):
    """Names the file or variable, the cause and the fix."""
