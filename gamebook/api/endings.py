"""`endings`."""

from typing import Unpack

from gamebook.analyses import endings as analysis
from gamebook.analyses.endings import Endings
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def endings(book: Book, **settings: Unpack[Settings]) -> Endings:
    """Every ending: whether a play gets there, a shortest route, and the flags that it needs.

    >>> import gamebook
    >>> book = gamebook.parse("section 1 gain key\\n-> 2 if key\\nsection 2 win")
    >>> endings(book).endings[0].needs
    ['key']
    """
    return analysis.endings(compile_book(book, **settings))
