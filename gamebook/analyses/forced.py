"""The sections that every winning play passes."""

from contextlib import suppress

import networkx as nx

from gamebook.engine.finder import STATES, Finder
from gamebook.engine.machine import Trail
from gamebook.engine.search import Budget, GaveUp, Quest

_VICTORY = -1


def forced_sections(finder: Finder, route: list[str]) -> tuple[list[str], list[str]]:
    """The sections of `route`, a real win, that are proved to be in every win; and those left undecided."""
    entries = {section: finder.program.entries[section] for section in route}
    forced = _dominators(finder)
    undecided = set(entries.values()) - forced
    budget = Budget(STATES)

    def passed(play: Trail) -> set[int]:
        return {at.step for at in play.from_start()}

    with suppress(GaveUp):
        # No play passes these twice, so if the win that passes fewest of them passes them all, every win does.
        once = undecided.difference(*finder.game.loops)
        while once and (play := finder.prove(Quest(finder.wins, dict.fromkeys(once, 1)), budget)):
            undecided &= passed(play)
            if once <= undecided:
                forced |= once
                undecided -= once
            once &= undecided
    with suppress(GaveUp):
        for entry in entries.values():
            if entry in undecided:
                if play := finder.prove(Quest(finder.wins, {}, {entry}), budget):
                    undecided &= passed(play)
                else:
                    forced.add(entry)
                    undecided.remove(entry)
    return [s for s in entries if entries[s] in forced], [s for s in entries if entries[s] in undecided]


def _dominators(finder: Finder) -> set[int]:
    """The steps that no way to a win gets round, even with every door open."""
    graph = nx.DiGraph((node, target) for node, arcs in finder.game.arcs.items() for _, target in arcs)
    graph.add_edges_from((win, _VICTORY) for win in finder.wins)
    above = nx.immediate_dominators(graph, finder.program.start)
    chain, node = set(), _VICTORY
    while node in above:
        chain.add(node := above[node])
    return chain
