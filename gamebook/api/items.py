"""`items`."""

from typing import Unpack

from gamebook.analyses import items as analysis
from gamebook.analyses.items import Ledger
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def items(book: Book, **settings: Unpack[Settings]) -> Ledger:
    """Each item's role, the passes table, the doors, and the points of no return, longest wander first.

    >>> import gamebook
    >>> items(gamebook.load("deathtrap-dungeon")).shopping_list
    ['emerald', 'spirit_poem', 'iron_key', 'sapphire', 'diamond']
    """
    return analysis.items(compile_book(book, **settings))
