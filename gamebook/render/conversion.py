"""`convert`: writes a book in another format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from gamebook.analyses.result import Caveat, Result
from gamebook.errors import GamebookError, Problem, did_you_mean
from gamebook.files import FilePath, check_output, write_output
from gamebook.model.book import Book
from gamebook.model.settings import Settings, configured
from gamebook.render.prism.model import to_prism


@dataclass(frozen=True)
class Writer:
    """`write` gives the text, and notes of what it had to drop."""

    name: str
    extensions: tuple[str, ...]
    write: Callable[[Book], tuple[str, list[Caveat]]]


WRITERS = (Writer("prism", (".prism", ".nm"), to_prism),)


@dataclass(frozen=True)
class Conversion(Result):
    """A book as text in `format`. The caveats say what the text leaves out."""

    format: str
    text: str
    caveats: list[Caveat]


def convert(
    book: Book, path: FilePath | None = None, to: str | None = None, **settings: Unpack[Settings]
) -> Conversion:
    """The book in the format `to`, or else the one that the extension of `path` tells; written to `path` if given.

    >>> import gamebook
    >>> 'label "win"' in convert(gamebook.load("treasure-trail"), to="prism").text
    True
    """
    book = configured(book, **settings)
    if path is not None:
        check_output(path, book.file)
    writer = _writer_for(path) if to is None else _writer_called(to)
    text, caveats = writer.write(book)
    if path is not None:
        write_output(path, text, book.file)
    return Conversion(writer.name, text, caveats)


def _writer_called(name: str) -> Writer:
    writers = {writer.name: writer for writer in WRITERS}
    if name.lower() not in writers:
        fix = did_you_mean(name, writers) or f"choose from: {', '.join(writers)}"
        raise GamebookError(Problem(f"cannot write a format called {name}", fix=fix))
    return writers[name.lower()]


def _writer_for(path: FilePath | None) -> Writer:
    fix = f"give --to with one of: {', '.join(writer.name for writer in WRITERS)}"
    if path is None:
        raise GamebookError(Problem("cannot tell which format to write", fix=fix))
    writers = {extension: writer for writer in WRITERS for extension in writer.extensions}
    if (extension := Path(path).suffix.lower()) not in writers:
        fix += f"; or end its name with one of: {', '.join(writers)}"
        raise GamebookError(Problem("cannot tell what to write from this name", str(path), fix=fix))
    return writers[extension]
