"""inkle's ink, from its source."""

from gamebook.formats.ink.reader import read, refuse_compiled

__all__ = ["read", "refuse_compiled"]
