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
    def decoded(self) -> str:
        """Just as it was typed. Raises GamebookError if it is not text."""
        return decode(self.data, self.file)

    @cached_property
    def text(self) -> str:
        """In NFC, with plain spaces and line ends. Raises GamebookError if it is not text."""
        return tidy(self.decoded)

    @cached_property
    def glimpse(self) -> str:
        """Enough of the text to tell its format by, whatever the encoding: the ASCII in it is right."""
        return tidy(self.data.replace(b"\0", b"").decode("ascii", "ignore"))

    def error(self, message: str, line: int = 0, fix: str = "") -> GamebookError:
        return GamebookError(Problem(message, self.file, line, fix=fix))
