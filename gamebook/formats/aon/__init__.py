"""Project Aon's XML: Lone Wolf and its sister series, in English and Spanish."""

from gamebook.formats.aon.reader import read

__all__ = ["read"]
