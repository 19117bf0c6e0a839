"""`policy`."""

from typing import Unpack

from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.solved import solved
from gamebook.analyses.policy import Policy
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def policy(
    book: Book, *, exact: bool = False, max_memory: int | str | None = None, **settings: Unpack[Settings]
) -> Policy:
    """Solves the book for one hero: the one that `set` gives, or else a typical one.

    >>> import gamebook
    >>> best = policy(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win"))
    >>> best.chance(2), best.advice(1)[0].best
    (0.0, 'Turn to 3')
    """
    return Policy(solved(compile_book(book, **settings), memory_bytes(max_memory), "best", exact), exact)
