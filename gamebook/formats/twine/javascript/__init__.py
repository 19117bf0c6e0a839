"""The JavaScript in a story: a subset is translated, and the rest is scanned for what it may touch. None is run."""

from gamebook.formats.twine.javascript.scanning import effects

__all__ = ["effects"]
