"""Twine stories: Twee 3, and Twine 2's HTML. No script of theirs is run."""

from gamebook.formats.twine.published import read_html
from gamebook.formats.twine.twee import read_twee

__all__ = ["read_html", "read_twee"]
