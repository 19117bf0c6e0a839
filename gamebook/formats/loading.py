"""Finds the book that a user names, and reads it."""

import os
from pathlib import Path
from typing import BinaryIO

from gamebook import limits
from gamebook.datafiles import bundled_books
from gamebook.errors import GamebookError, LimitError, Problem, did_you_mean
from gamebook.formats.book.reader import read_book
from gamebook.formats.text import decode
from gamebook.model.book import Book


def load(source: str | os.PathLike[str], *, format: str | None = None) -> Book:
    """Read a file, or the bundled book of that name.

    >>> load("deathtrap-dungeon")
    <Book 'Deathtrap Dungeon': 400 sections>
    """
    name = os.fspath(source)
    path = locate(name)
    try:
        with path.open("rb") as stream:
            return read_stream(stream, name if path == Path(name) else path.name, format)
    except OSError as error:
        raise GamebookError(Problem(f"cannot read it: {error.strerror}", name)) from None


def parse(text: str) -> Book:
    """Read a book from a string in the .book format.

    >>> list(parse("section 1 -> 2\\nsection 2 win").sections)
    ['1', '2']
    """
    return read_book(text, "<text>")


def locate(name: str) -> Path:
    """The file that a name stands for. A file of the user's comes before a bundled book."""
    bundled = bundled_books()
    if os.path.isfile(name) or (os.path.exists(name) and name not in bundled):
        return Path(name)
    if name in bundled:
        return bundled[name]
    beside = [str(path) for path in Path(name).parent.glob("*.*")] if os.path.isdir(Path(name).parent) else []
    fix = did_you_mean(name, [*sorted(beside), *bundled]) or "`gamebook books` lists the bundled books"
    raise GamebookError(Problem("there is no such file or bundled book", name, fix=fix))


def read_stream(stream: BinaryIO, file: str, format: str | None = None) -> Book:
    if format not in (None, "book"):
        raise GamebookError(Problem(f"there is no format named {format}", fix="the formats are: book"))
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise LimitError(Problem(f"the file is over {limits.FILE_BYTES // 10**6} MB, which is the limit", file))
    return read_book(decode(data, file), file)
