"""`check`."""

from typing import Unpack

from gamebook.analyses import check as analysis
from gamebook.analyses.check import Check
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def check(book: Book, *, strict: bool = False, **settings: Unpack[Settings]) -> Check:
    """Consider every play, and find the faults: broken links, dead ends, traps, and what no play can reach.

    With `strict`, a warning too keeps the result from having `passed`.

    >>> import gamebook
    >>> book = gamebook.parse("section 1\\n roll 1d6\\n -> 2 if roll < 6\\n section 2 win")
    >>> [(finding.code, finding.message) for finding in check(book).findings]
    [('dice-gap', '1 has no choice for a roll of 6')]
    """
    return analysis.check(compile_book(book, **settings), strict)
