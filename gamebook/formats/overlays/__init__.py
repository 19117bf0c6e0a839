"""Overlays: small files of hand work, laid over a book of any format, so that it survives the next import."""

from dataclasses import replace

from gamebook.formats.overlays.reader import OverlayReader
from gamebook.formats.source import Source
from gamebook.model.book import Book


def laid_over(book: Book, overlay: Source) -> Book:
    """The book as this file changes it."""
    changed = OverlayReader(book, overlay).read()
    return replace(changed, overlays=(*book.overlays, overlay.file))


def with_lines(book: Book, text: str, file: str) -> Book:
    """The book as these lines of an overlay change it. `file` is their name for messages."""
    return OverlayReader(book, Source(text.encode(errors="replace"), file, None, (), None, "utf-8")).read()
