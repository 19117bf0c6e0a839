"""`to_networkx` and `product_graph`."""

from typing import Unpack

import networkx as nx

from gamebook.api.compiling import compile_book
from gamebook.engine.markov import product
from gamebook.model.book import Book
from gamebook.model.settings import Settings


def to_networkx(book: Book, **settings: Unpack[Settings]) -> nx.DiGraph:
    """The written sections, in natural order, and the links between them.

    A node has `title`, `text`, `line`, `kinds`, `foes`, `gains`, `loses`, `needs`, `ending` (its label), `wins`
    (it holds a `win`, guarded or not) and `broken` (the unwritten sections that it links to). An edge has
    `choices`: for each way to take it, a dict of `kind` ("choice", "goto" or "escape"), `label`, `condition`,
    `needs`, `otherwise`, `hidden` and `line`. The graph has `title` and `start`.

    >>> import gamebook
    >>> to_networkx(gamebook.load("deathtrap-dungeon")).nodes["40"]["foes"]
    ['Minotaur']
    """
    return compile_book(book, **settings).graph


def product_graph(
    book: Book, *, counters: bool = True, limit: int = 500_000, **settings: Unpack[Settings]
) -> nx.DiGraph:
    """A DiGraph of every (section, live flags, live counters) in which a play can enter a section.

    An edge's `chance` is the random reader's, as a Fraction; it is 0 where only another reader would go. A node's
    `stops` maps (outcome, section) to the chance of stopping before the next state, and the graph's `starts` and
    `stops` say how a play begins. With `counters=False`, dice and counters fall at will and every chance is None.
    Past `limit` states it raises LimitError.

    >>> import gamebook
    >>> trail = product_graph(gamebook.load("treasure-trail"))
    >>> [(state.section, *state.counters) for state in trail][:2]
    [('trail', ('rolls', 0)), ('trail', ('rolls', 1))]
    """
    return product.product_graph(compile_book(book, **settings).flow, limit, counters)
