"""Which rows must be computed to get the wanted ones, and in what order."""

from collections.abc import Iterator

from gamebook.engine.odds.grid.binding import Binder, Wiring
from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.grid.nodes import FAULT, NodeGraph
from gamebook.support.graphs import Worklist

Schedule = dict[int, Wiring]
Batch = tuple[Wiring, list[int]]


def schedule(nodes: NodeGraph, binder: Binder, wanted: dict[int, int], done: dict[int, int]) -> Schedule:
    """The jobs for the `wanted` columns (a mask for each node), children first. Skips, and adds to, those `done`."""
    wanted, begun = dict(wanted), dict[int, int]()

    def wiring(node: int, columns: int) -> Wiring:
        block, children, live, _ = nodes.all[node]
        found = binder.wiring(block, (*[nodes.all[child].live for child in children], live), columns)
        if nodes.size + binder.size > nodes.memory:
            raise OutgrownError
        return found

    for node in (pending := Worklist(lambda node: -node, wanted)):
        if node <= FAULT or not (columns := wanted[node] & ~done.get(node, 0) & ~begun.get(node, 0)):
            continue
        begun[node] = begun.get(node, 0) | columns
        for child, read in zip((*nodes.all[node].children, node), wiring(node, columns).onward, strict=True):
            if read & ~wanted.get(child, 0):
                wanted[child] = wanted.get(child, 0) | read
                pending.add(child)
    jobs = {node: wiring(node, begun[node]) for node in sorted(begun)}
    done |= {node: done.get(node, 0) | columns for node, columns in begun.items()}  # only now that none can fail
    return jobs


def batches(nodes: NodeGraph, jobs: Schedule) -> Iterator[Batch]:
    """The nodes in lists that have the same jobs. Each comes after the earlier nodes that it reads."""
    found: dict[int, Batch] = {}
    waiting: set[int] = set()
    for node, wiring in jobs.items():
        if not waiting.isdisjoint(nodes.all[node].children):
            yield from found.values()
            found, waiting = {}, set()
        found.setdefault(id(wiring), (wiring, []))[1].append(node)
        waiting.add(node)
    yield from found.values()
