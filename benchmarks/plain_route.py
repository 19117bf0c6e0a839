"""The plain way to a route: spell out every (section, inventory) in networkx, then search the graph.

It is given the easier question, in which dice and counters fall at will, and the engine's compiled conditions.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.book import Book
from gamebook.rules.lowering import lower

CAP = 4_000_000
_VICTORY = "victory"


@dataclass(frozen=True)
class PlainRoute:
    length: int | None
    states: int
    capped: bool


def plain_route(book: Book, cap: int = CAP) -> PlainRoute:
    program = lower(book)
    flow, entries, wins = Dataflow(program), set(program.entries.values()), set(program.stops("win"))
    game = FlagAbstraction(flow, entries | wins)
    arcs = {node: [(flow.formulas.compile(guard), to) for guard, to in ways] for node, ways in game.arcs.items()}

    def onward(state: tuple[int, int]) -> Iterator[tuple[int, int]]:
        pending, seen = [state], set()
        for node, flags in pending:
            gain, lose = game.marks.get(node, (0, 0))
            flags = flags & ~lose | gain
            for opens, target in arcs[node]:
                if opens(flags, ()) and (after := (target, flags)) not in seen:
                    seen.add(after)
                    if target in entries or target in wins:
                        yield after
                    else:
                        pending.append(after)

    graph, states = nx.DiGraph(), [(program.start, 0)]
    graph.add_nodes_from([*states, _VICTORY])
    for state in states:
        for after in onward(state):
            if after[0] not in wins and after not in graph:
                states.append(after)
            graph.add_edge(state, _VICTORY if after[0] in wins else after)
        if len(states) > cap:
            return PlainRoute(None, len(states), capped=True)
    try:
        path = nx.shortest_path(graph, states[0], _VICTORY)
    except nx.NetworkXNoPath:
        return PlainRoute(None, len(states), capped=False)
    return PlainRoute(sum(step in entries for step, _ in path[:-1]), len(states), capped=False)
