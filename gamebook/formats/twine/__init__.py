"""Twine stories: Twee 3, and Twine 2's HTML and JSON. No script of theirs is run."""

from gamebook.formats.twine.exported import read_json
from gamebook.formats.twine.published import read_html
from gamebook.formats.twine.twee import read_twee

__all__ = ["read_html", "read_json", "read_twee"]
