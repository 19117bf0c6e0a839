"""What a reader of a format is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gamebook.errors import GamebookError, Problem
from gamebook.formats.text import decode, tidy


@dataclass(frozen=True)
class Source:
    """A user's file. `file` is its name for messages. `folder` is set, and `data` empty, if they named a folder."""

    data: bytes
    file: str
    folder: Path | None = None
    link_phrases: tuple[str, ...] = ()

    @cached_property
    def text(self) -> str:
        """In NFC, with plain spaces and line ends. Raises GamebookError if it is not text."""
        return tidy(decode(self.data, self.file))

    def error(self, message: str, line: int = 0, fix: str = "") -> GamebookError:
        return GamebookError(Problem(message, self.file, line, fix=fix))
