"""SugarCube 2, and SugarCube 1 where it is the same."""

from gamebook.formats.twine.sugarcube.story import script

__all__ = ["script"]
