"""The versions of the .book format, which are also those of its JSON."""

from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts

VERSIONS = (1, 2)


def version_of(book: Book) -> int:
    """The earliest version that can hold the book."""
    return 2 if any(_is_format_2(part) for _, part in all_parts(book)) else 1


def _is_format_2(part: s.AnyPart) -> bool:
    """Whether it is an `else`, or needs braces."""
    if isinstance(part, s.Else) or (isinstance(part, s.If | s.May) and not part.effects):
        return True
    return isinstance(part, s.Guarded) and any(isinstance(inner, s.If | s.May) for inner in part.effects[:-1])
