"""Finds the book that a user names, and reads it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from gamebook.formats.book.reader import read_book
from gamebook.formats.recognising import format_of
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.support import limits
from gamebook.support.datafiles import bundled_books
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean

Phrases = Iterable[str] | str


def load(
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    link_phrases: Phrases = (),
    story: str | None = None,
    encoding: str | None = None,
) -> Book:
    """Read a file of any supported format, a folder of Twee files, or the bundled book of that name.

    `link_phrases` are more ways in which a manuscript says "turn to". `story` names one in a Twine archive.
    `encoding` overrides the one that is detected. The book's `notes` say what an import left.

    >>> load("deathtrap-dungeon")
    <Book 'Deathtrap Dungeon': 400 sections>
    """
    name = os.fspath(source)
    path = locate(name)
    try:
        if path.is_dir():
            return _read(Source(b"", name, path, _phrases(link_phrases), story, encoding), format)
        with path.open("rb") as stream:
            file = name if path == Path(name) else path.name
            return read_stream(stream, file, format, link_phrases, story, encoding=encoding)
    except OSError as error:
        raise GamebookError(Problem(f"cannot read it: {error.strerror}", str(error.filename or name))) from None


def parse(text: str, *, format: str | None = "book", link_phrases: Phrases = (), story: str | None = None) -> Book:
    """Read a book from a string. With `format=None`, the content tells the format.

    >>> list(parse("section 1 -> 2\\nsection 2 win").sections)
    ['1', '2']
    """
    if format == "book" and story is None:
        return read_book(text, "<text>")
    return _read(Source(text.encode(errors="replace"), "<text>", None, _phrases(link_phrases), story, "utf-8"), format)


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


def read_stream(
    stream: BinaryIO,
    file: str,
    format: str | None = None,
    link_phrases: Phrases = (),
    story: str | None = None,
    *,
    encoding: str | None = None,
) -> Book:
    """Read a book from an open file, as `load` does. `file` is its name for messages."""
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise LimitError(Problem(f"the file is over {limits.FILE_BYTES // 10**6} MB, which is the limit", file))
    return _read(Source(data, file, None, _phrases(link_phrases), story, encoding), format)


def _read(source: Source, format: str | None) -> Book:
    row = format_of(source, format)
    assert row.read
    if not source.folder and not source.data.strip():
        raise source.error("the file is empty: the book has no sections")
    if source.story is not None and row.name != "twine":
        raise source.error("this is not a Twine archive, so it has no stories to pick from", fix="leave out --story")
    book = row.read(source)
    return replace(book, notes=(*book.notes, *source.notes))


def _phrases(given: Phrases) -> tuple[str, ...]:
    phrases = (given,) if isinstance(given, str) else tuple(given)
    if not all(phrase.strip() for phrase in phrases):
        raise GamebookError(Problem("a link phrase is empty", fix='give the words before the number: "ga naar"'))
    return phrases
