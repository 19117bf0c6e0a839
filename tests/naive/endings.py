"""Brute-force answers to `endings` and to `either`: play the whole book again without each flag, or set of flags."""

from dataclasses import replace
from itertools import combinations

import networkx as nx

from gamebook.model import statements as s
from gamebook.model.book import all_parts
from tests.naive.game import mark
from tests.naive.ledger import Rewritten, is_win


class Deprived(Rewritten):
    """The rules with some flags that can never be gained, and an "ending" node before each ending that is written."""

    def __init__(self, book, flags=()):
        super().__init__(book)
        self.lacked = flags
        self.homes = {id(part): section for section, part in all_parts(book)}

    def statement(self, statement, then):
        if isinstance(statement, s.Gain | s.Choose):
            statement = replace(statement, flags=tuple(flag for flag in statement.flags if flag not in self.lacked))
        step = super().statement(statement, then)
        if isinstance(statement, s.Ending) and statement.label != "not known from here on":  # the sure reading's stop
            return lambda sheet: mark("ending", (self.homes[id(statement)], statement.outcome), step, sheet)
        return step


def flags_of(book):
    return sorted({flag for _, part in all_parts(book) for flag in s.gained_by(part)})


def lengths(book, without=()):
    """{(section, kind): the fewest sections} for each ending in reach; the kind None is for entering the section."""
    game = Deprived(book, without).game()
    graph = nx.DiGraph()
    graph.add_edge("start", 0)
    graph.add_edges_from((number, after) for number, node in enumerate(game) for _, after in node.edges)
    found = nx.single_source_dijkstra_path_length(graph, "start", weight=lambda a, b, _: game[b].kind == "enter")
    nearest = {}
    for number, node in enumerate(game):
        if node.kind in ("ending", "enter"):
            key = node.detail if node.kind == "ending" else (node.detail, None)
            nearest[key] = min(found[number], nearest.get(key, found[number]))
    return nearest


def either(book):
    losing = []
    for size in range(4):
        for flags in map(set, combinations(flags_of(book), size)):
            if not any(smaller <= flags for smaller in losing) and not any(map(is_win, Deprived(book, flags).game())):
                losing.append(flags)
    return [sorted(flags) for flags in losing if len(flags) > 1]
