"""What a reader of a format is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gamebook.formats.text import decode, tidy
from gamebook.support import limits
from gamebook.support.errors import GamebookError, LimitError, Problem


@dataclass(frozen=True)
class Source:
    """A user's file. `file` is its name for messages. `folder` is set, and `data` empty, if they named a folder.

    `encoding` is set if they named one; otherwise it is detected.

    >>> print(Source(b"1 2\\n2", "cave.pairs").error("a link needs two ends", line=2))
    cave.pairs:2: a link needs two ends
    """

    data: bytes
    file: str
    folder: Path | None = None
    link_phrases: tuple[str, ...] = ()
    story: str | None = None
    encoding: str | None = None

    @cached_property
    def _guesses(self) -> set[str]:
        return set()

    @cached_property
    def _decoded(self) -> str:
        return decode_part(self, self.data)

    @property
    def notes(self) -> tuple[str, ...]:
        """What had to be guessed, if the file has been read as text."""
        advice = "if letters look wrong, name the encoding with --encoding"
        return tuple(f"not UTF-8, so read as {guess}, a guess; {advice}" for guess in sorted(self._guesses))

    @property
    def decoded(self) -> str:
        """Just as it was typed. Raises GamebookError if it is not text."""
        return self._decoded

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


def folder_sources(source: Source, paths: list[Path]) -> Iterator[Source]:
    """These files of its folder. Together they may hold no more than one file may."""
    try:
        if sum(path.stat().st_size for path in paths) > limits.FILE_BYTES:
            raise LimitError(Problem(f"the story is over {limits.FILE_BYTES // 10**6} MB, the limit", source.file))
        for path in paths:
            yield Source(path.read_bytes(), str(path), encoding=source.encoding)
    except OSError as error:
        raise GamebookError(Problem(f"cannot read it: {error.strerror}", str(error.filename))) from None


def decode_part(source: Source, data: bytes) -> str:
    """The text of the file's bytes, or of a member of its archive. A guess that is not Unicode joins its `notes`."""
    text, encoding = decode(data, source.file, source.encoding)
    if source.encoding is None and not text.isascii() and not encoding.lower().startswith("utf"):
        source._guesses.add(encoding)
    return text
