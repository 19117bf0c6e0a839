"""`convert`: writes a book in another format."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.api.compiling import compile_book
from gamebook.formats.guarding import plugged_in
from gamebook.formats.registry import FORMATS, Format, called, lazy, ours
from gamebook.model.book import Book
from gamebook.model.hero import with_plain_counts
from gamebook.model.settings import Settings
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.files import FilePath, check_output, overlay_beside, write_output

# These need the map or the engine, which the formats' own layer does not know.
_RENDERED = (
    Format("graphml", (".graphml",), write=lazy("render.exports.graphml:write")),
    Format("dot", (".dot", ".gv"), write=lazy("render.exports.dot:write")),
    Format("mermaid", (".mmd", ".mermaid"), write=lazy("render.exports.mermaid:write")),
    Format("prism", (".prism", ".nm"), write=lazy("render.prism.model:to_prism")),
)


@dataclass(frozen=True)
class Conversion(Result):
    """A book as text in `format`. `notes` say what its import left, and the caveats what the text leaves out.

    `kept` names the copy of the file that it replaced, if one was kept.

    >>> import gamebook
    >>> gamebook.convert(gamebook.load("treasure-trail"), to="mmd").format
    'mermaid'
    """

    format: str
    text: str
    notes: list[str]
    caveats: list[Caveat]
    kept: str | None = field(default=None, metadata=OPTIONAL)


def convert(
    book: Book, path: FilePath | None = None, to: str | None = None, **settings: Unpack[Settings]
) -> Conversion:
    """The book in the format `to`, or else the one that the extension of `path` tells; written to `path` if given.

    >>> import gamebook
    >>> 'label "win"' in convert(gamebook.load("treasure-trail"), to="prism").text
    True
    """
    book = with_plain_counts(compile_book(book, **settings).book)
    writer, kept = _writer_for(path) if to is None else called(to, writers(), "write"), None
    if path is not None:
        check_output(path, book.files, writer.extensions, any_name=True)
        _spare_folder(path, book.file)
    assert writer.write
    text, caveats = writer.write(book)
    if path is not None:
        kept = write_output(path, text, book.files, writer.extensions)
        caveats = [*caveats, *_overlaid_twice(path, book)] if writer.read else caveats
    return Conversion(writer.name, text, list(book.notes), caveats, kept)


def writers() -> list[Format]:
    return [row for row in (*ours(), *_RENDERED, *plugged_in()) if row.write]


def _overlaid_twice(path: FilePath, book: Book) -> list[Caveat]:
    own = overlay_beside(Path(path))
    if own.resolve() not in [Path(overlay).resolve() for overlay in book.overlays]:
        return []
    return [Caveat("text", f"{path} holds what {own} says, and reading it would apply that again; rename one of them")]


def _spare_folder(path: FilePath, source: str) -> None:
    if os.path.isdir(source) and os.path.isfile(path) and Path(path).resolve().is_relative_to(Path(source).resolve()):
        fix = "write outside the folder, or to a new name"
        raise GamebookError(Problem("this file is in the folder being read", str(path), fix=fix))


def _writer_for(path: FilePath | None) -> Format:
    fix = f"give --to with one of: {', '.join(writer.name for writer in writers())}"
    if path is None:
        raise GamebookError(Problem("cannot tell which format to write", fix=fix))
    known: dict[str, Format] = {}
    for writer in writers():
        known |= {extension: writer for extension in writer.extensions if extension not in known}
    if (extension := Path(path).suffix.lower()) not in known:
        fix += f"; or end its name with one of: {', '.join(known)}"
        raise GamebookError(Problem("cannot tell what to write from this name", str(path), fix=fix), *FORMATS.excuses())
    return known[extension]
