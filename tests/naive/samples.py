"""Random books that are small enough to spell out."""

from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import gamebook
from tests.naive.books import random_book
from tests.naive.game import Game, TooBig
from tests.naive.rules import spell_out


class Sample(NamedTuple):
    text: str
    book: gamebook.Book
    game: Game


@lru_cache(maxsize=8)
def sample(seed, flavour="everything", limit=4000):
    """The first book from this seed with no more than `limit` nodes."""
    attempts = count()
    while True:
        text = random_book(f"{seed}.{next(attempts)}", flavour)
        book = gamebook.parse(text)
        with suppress(TooBig):
            return Sample(text, book, spell_out(book, limit))
