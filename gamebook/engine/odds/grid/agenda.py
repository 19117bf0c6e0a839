"""Which rows are needed for others."""

from heapq import heapify, heappop, heappush

from gamebook.engine.odds.grid.nodes import FAULT, Nodes
from gamebook.engine.odds.grid.recipes import Recipes, Wiring

Agenda = dict[int, Wiring]


def agenda(nodes: Nodes, recipes: Recipes, wanted: dict[int, int], done: dict[int, int]) -> Agenda:
    """The jobs that some columns of some nodes need, in an order in which to do them. Columns are masks.

    Those that are `done` are left out, and the rest are added to it.
    """
    wanted, begun = dict(wanted), dict[int, int]()

    def wiring(node: int, columns: int) -> Wiring:
        block, children, live, _ = nodes.all[node]
        return recipes.wiring(block, (*[nodes.all[child].live for child in children], live), columns)

    queue = [-node for node in wanted]
    heapify(queue)
    queued = set(wanted)
    while queue:
        queued.remove(node := -heappop(queue))
        if node <= FAULT or not (columns := wanted[node] & ~done.get(node, 0)):
            continue
        done[node], begun[node] = done.get(node, 0) | columns, begun.get(node, 0) | columns
        for child, read in zip((*nodes.all[node].children, node), wiring(node, columns).onward, strict=True):
            if read & ~wanted.get(child, 0):
                wanted[child] = wanted.get(child, 0) | read
                if child not in queued:
                    queued.add(child)
                    heappush(queue, -child)
    return {node: wiring(node, begun[node]) for node in sorted(begun)}
