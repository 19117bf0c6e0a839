"""`markov_chain`."""

from typing import Unpack

from gamebook.analyses import markov as analysis
from gamebook.analyses.markov import STATES, MarkovChain
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def markov_chain(book: Book, *, limit: int = STATES, **settings: Unpack[Settings]) -> MarkovChain:
    """The random reader's chain, in SciPy sparse arrays. Past `limit` states it raises LimitError.

    Its states are those of `product_graph` that this reader can come to.

    >>> import gamebook
    >>> chain = markov_chain(gamebook.load("treasure-trail"))
    >>> chain.states[:2], chain.endings
    (['trail (rolls 0)', 'trail (rolls 1)'], ['end at loot', 'win at intel'])
    >>> float(chain.fundamental[0, 2].round(4))
    0.8333
    """
    return analysis.markov_chain(compile_book(book, **settings), limit)
