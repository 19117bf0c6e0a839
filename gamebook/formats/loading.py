"""Finds the book that a user names, and reads it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from gamebook.formats.book.reader import read_book
from gamebook.formats.recognising import format_of
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.readings import doubts
from gamebook.model.wording import counted
from gamebook.support import limits
from gamebook.support.datafiles import bundled_books
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean
from gamebook.support.files import OVERLAY, FilePath, objects_beside, overlay_beside

Phrases = Iterable[str] | str


def load(
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    link_phrases: Phrases = (),
    story: str | None = None,
    encoding: str | None = None,
    overlays: Iterable[FilePath] | FilePath = (),
    guess: bool = False,
) -> Book:
    """Read a file of any supported format, a folder of Twee files, or the bundled book of that name.

    `link_phrases` are more ways in which a manuscript says "turn to". `story` names one in a Twine archive.
    `encoding` overrides the one that is detected. The book's `notes` say what an import left.
    `overlays` are laid over it in order, after NAME.overlay if that is beside it.
    `guess` then applies guesses from the prose, each marked as a todo.

    >>> load("deathtrap-dungeon")
    <Book 'Deathtrap Dungeon': 400 sections>
    """
    name = os.fspath(source)
    path = locate(name)
    if path.suffix == OVERLAY and format is None and path.is_file():
        fix = "name the book: NAME.overlay beside it is applied, and --with gives any other"
        raise GamebookError(Problem("this is an overlay, not a book", name, fix=fix))
    with _reading(name):
        if path.is_dir():
            book = _read(Source(b"", name, path, _phrases(link_phrases), story, encoding), format)
        else:
            with path.open("rb") as stream:
                file = name if path == Path(name) else path.name
                book = read_stream(stream, file, format, link_phrases, story, encoding=encoding)
    named = [overlays] if isinstance(overlays, str | os.PathLike) else list(overlays)
    own = overlay_beside(path)
    if os.path.lexists(own) and not any(_is_same(own, other) for other in (path, *named)):
        book = replace(book, notes=(*book.notes, f"applied {own}, which is beside it"))
        named.insert(0, own)
    book = with_overlays(book, named)
    if guess:
        from gamebook.formats.guesses import guessed

        return guessed(book)
    return book


def with_overlays(book: Book, paths: Sequence[FilePath]) -> Book:
    """The book with these files laid over it, in order. Mechanics replace all its rules, so they go first."""
    sources = [_source(os.fspath(path)) for path in paths]
    for source in sorted(sources, key=lambda source: not _is_mechanics(source)):
        from gamebook.formats.overlays import laid_over

        if any(_is_same(source.file, earlier) for earlier in book.files):
            raise GamebookError(Problem("this file has been read already", source.file, fix="name each file once"))
        if _is_mechanics(source):
            book = _with_mechanics(book, source)
            continue
        gaps, book = _gaps(book), laid_over(book, source)
        notes = [f"{source.file} is {note.partition(';')[0]}" for note in source.notes]
        if (left := _gaps(book)) != gaps:  # the import's own count no longer holds
            notes.append(f"{source.file} leaves {left}")
        book = replace(book, notes=(*book.notes, *notes))
    return book


def _source(name: str) -> Source:
    with _reading(name), Path(name).open("rb") as stream:
        return Source(_limited(stream, name), name)


def _is_mechanics(source: Source) -> bool:
    is_xml = Path(source.file).suffix.lower() == ".xml"
    return is_xml or (source.glimpse.lstrip().startswith("<") and "<mechanics" in source.glimpse)


def _with_mechanics(book: Book, source: Source) -> Book:
    from gamebook.formats.kai import with_mechanics

    objects = objects_beside(Path(source.file))
    if book.overlays:
        raise source.error(f"{book.overlays[0]} has given this book its mechanics already")
    if not objects.is_file():
        fix = f"get it from the folder that they came from, and save it as {objects}"
        raise source.error("these mechanics need objects.xml, which is not beside them", fix=fix)
    with _within_stack(source):
        return with_mechanics(book, source, _source(str(objects)))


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
    return _read(Source(_limited(stream, file), file, None, _phrases(link_phrases), story, encoding), format)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GamebookError(Problem(f"cannot read it: {error.strerror}", str(error.filename or name))) from None


@contextmanager
def _within_stack(source: Source) -> Iterator[None]:
    """Each kind of nesting has its limit, but several kinds together can still pass Python's."""
    try:
        yield
    except RecursionError:
        raise LimitError(Problem("this is nested too deep to read", source.file, fix="split it up")) from None


def _gaps(book: Book) -> str:
    found = doubts(book)
    todos = sum(doubt.is_todo for doubt in found)
    return f"{counted(todos, 'todo')} and {counted(len(found) - todos, 'unknown')}"


def _is_same(one: FilePath, other: FilePath) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


def _limited(stream: BinaryIO, file: str) -> bytes:
    with _reading(file):
        data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise LimitError(Problem(f"the file is over {limits.FILE_BYTES // 10**6} MB, which is the limit", file))
    return data


def _read(source: Source, format: str | None) -> Book:
    row = format_of(source, format)
    assert row.read
    if not source.folder and not source.data.strip():
        raise source.error("the file is empty: the book has no sections")
    if source.story is not None and row.name != "twine":
        raise source.error("this is not a Twine archive, so it has no stories to pick from", fix="leave out --story")
    with _within_stack(source):
        book = row.read(source)
    return replace(book, notes=(*book.notes, *source.notes))


def _phrases(given: Phrases) -> tuple[str, ...]:
    phrases = (given,) if isinstance(given, str) else tuple(given)
    if not all(phrase.strip() for phrase in phrases):
        raise GamebookError(Problem("a link phrase is empty", fix='give the words before the number: "ga naar"'))
    return phrases
