"""A second opinion for the property tests: slow, plain, and sharing only the book's model with the product."""

from tests.naive.books import FLAVOURS, random_book
from tests.naive.game import Game, Node, TooBig
from tests.naive.questions import Cost, best_chance, cheapest, goals, replay
from tests.naive.rules import spell_out
from tests.naive.samples import Sample, sample

__all__ = [
    "FLAVOURS",
    "Cost",
    "Game",
    "Node",
    "Sample",
    "TooBig",
    "best_chance",
    "cheapest",
    "goals",
    "random_book",
    "replay",
    "sample",
    "spell_out",
]
