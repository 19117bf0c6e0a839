"""What a reader of a format is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gamebook.formats.text import Decoding, decoding, tidy
from gamebook.support.errors import GamebookError, Problem


@dataclass(frozen=True)
class Source:
    """A user's file. `file` is its name for messages. `folder` is set, and `data` empty, if they named a folder.

    >>> print(Source(b"1 2\\n2", "cave.pairs").error("a link needs two ends", line=2))
    cave.pairs:2: a link needs two ends
    """

    data: bytes
    file: str
    folder: Path | None = None
    link_phrases: tuple[str, ...] = ()
    story: str | None = None

    @cached_property
    def _decoding(self) -> Decoding:
        return decoding(self.data, self.file)

    @property
    def notes(self) -> tuple[str, ...]:
        """What had to be guessed, if the file has been read as text."""
        guess = self._decoding.guess if "_decoding" in vars(self) else ""
        return (f"not UTF-8, so read as {guess}, a guess; if letters look wrong, save it as UTF-8",) if guess else ()

    @property
    def decoded(self) -> str:
        """Just as it was typed. Raises GamebookError if it is not text."""
        return self._decoding.text

    @cached_property
    def text(self) -> str:
        """In NFC, with plain spaces and line ends. Raises GamebookError if it is not text."""
        return tidy(self.decoded)

    @cached_property
    def glimpse(self) -> str:
        """Enough of the text to tell its format by, whatever the encoding: the ASCII in it is right."""
        return tidy(self.data.replace(b"\0", b"").replace(b"\xa0", b" ").decode("ascii", "ignore"))

    def error(self, message: str, line: int = 0, fix: str = "") -> GamebookError:
        """An error to raise, which names this file."""
        return GamebookError(Problem(message, self.file, line, fix=fix))
