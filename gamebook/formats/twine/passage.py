"""A passage, as its file holds it."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property


@dataclass
class TwinePassage:
    """`line` is that of its name, and `first_line` that of its text, which in JSON `is_one_line`."""

    name: str
    tags: list[str]
    text: str
    line: int
    first_line: int
    file: str = ""
    is_one_line: bool = False

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def line_at(self, offset: int) -> int:
        return self.first_line + (0 if self.is_one_line else bisect_left(self._breaks, offset))

    def column_at(self, offset: int) -> int:
        before = bisect_left(self._breaks, offset)
        return offset - (self._breaks[before - 1] if before else -1)
