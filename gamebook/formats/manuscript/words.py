"""A search for words in any letter case."""

import re
import sys
from collections.abc import Iterator


def lowered(text: str) -> str:
    """Of the same length, so that places in it are places in the text."""
    return text.replace("İ", "i").lower()


class Words:
    """The pattern is in lower case. With many alternatives, this is several times as fast as `re.IGNORECASE`."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return self._pattern.search(lowered(text), start, end)

    def finditer(self, text: str, start: int = 0) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(lowered(text), start)
