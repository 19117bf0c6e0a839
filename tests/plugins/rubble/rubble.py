"""A plug-in package in which every entry point is wrong."""

from gamebook.plugins import Format

JSON = Format("json", (".json",), write=lambda book: ("", []))
PRISM = Format("prism", (".prism",), write=lambda book: ("", []))
