"""Graph algorithms over a successor function, so that no DiGraph need be built only to ask."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Worklist(Generic[Node]):
    """The nodes that a fixpoint must still visit. Iterating pops the one of least `rank`, until none is left.

    >>> pending = Worklist({"a": 1, "b": 0}.get, "ab")
    >>> pending.add("a")
    >>> list(pending)
    ['b', 'a']
    """

    def __init__(self, rank: Callable[[Node], int], nodes: Iterable[Node] = ()) -> None:
        self._rank, self._queued = rank, set(nodes)
        self._heap = [(rank(node), node) for node in self._queued]
        heapify(self._heap)

    def add(self, node: Node) -> None:
        """Queue the node, unless it is queued already."""
        if node not in self._queued:
            self._queued.add(node)
            heappush(self._heap, (self._rank(node), node))

    def __iter__(self) -> Iterator[Node]:
        while self._heap:
            self._queued.remove(node := heappop(self._heap)[1])
            yield node


def distances(
    roots: Iterable[Node], following: Callable[[Node], Iterable[Node]], barred: Container[Node] = ()
) -> dict[Node, int]:
    """Breadth-first search: the fewest edges from `roots` to each node that they reach, entering none `barred`."""
    found = dict.fromkeys(roots, 0)
    for node in (pending := list(found)):
        for after in following(node):
            if after not in found and after not in barred:
                found[after] = found[node] + 1
                pending.append(after)
    return found


def reaching(graph: Mapping[Node, Iterable[Node]], goals: Iterable[Node]) -> dict[Node, int]:
    """The goals and the nodes with a path to one, each with its distance. `graph` has the successors."""
    before = defaultdict(list)
    for node, successors in graph.items():
        for after in successors:
            before[after].append(node)
    return distances(goals, before.__getitem__)


def postorder(first: Node, following: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The nodes reachable from `first`, in depth-first postorder: each after its successors, back edges aside.

    >>> postorder("a", {"a": "bc", "b": "c", "c": ""}.get)
    ['c', 'b', 'a']
    """
    order, seen, path = [], {first}, [(first, iter(following(first)))]
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                path.append((node, iter(following(node))))
                break
        else:
            order.append(path.pop()[0])
    return order


def sccs(
    roots: Iterable[Node], following: Callable[[Node], Iterable[Node]], known: Container[Node] = ()
) -> Iterator[list[Node]]:
    """The strongly connected components reachable from `roots`, each after all that it leads to (Tarjan, 1972).

    The `known` nodes are left out, and the search does not pass through them.

    >>> list(sccs("a", {"a": "b", "b": "ac", "c": ""}.get))
    [['c'], ['b', 'a']]
    """
    low: dict[Node, float] = {}
    stack: list[Node] = []
    for root in roots:
        if root in low or root in known:
            continue
        low[root] = 0
        stack.append(root)
        path = [(root, 0, iter(following(root)))]
        while path:
            node, depth, rest = path[-1]
            for after in rest:
                if after in low:
                    if low[after] < low[node]:
                        low[node] = low[after]
                elif after not in known:
                    low[after] = len(stack)
                    path.append((after, len(stack), iter(following(after))))
                    stack.append(after)
                    break
            else:
                path.pop()
                if low[node] < depth:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component = stack[depth:][::-1]
                del stack[depth:]
                for member in component:
                    low[member] = _CLOSED
                yield component


_CLOSED = float("inf")


def dominators(start: Node, following: Callable[[Node], Iterable[Node]]) -> dict[Node, Node]:
    """The immediate dominator of each reachable node but `start` (Lengauer and Tarjan, 1979), in preorder.

    networkx's takes quadratic time on a common kind of book: a long story in which every section can lead to one death.

    >>> dominators("a", {"a": "bc", "b": "d", "c": "d", "d": ""}.get)
    {'b': 'a', 'd': 'a', 'c': 'a'}
    """
    nodes, parents, before = _depth_first(start, following)
    semi, least, above = (list(range(len(nodes))) for _ in range(3))
    linked = list(parents)
    waiting: list[list[int]] = [[] for _ in nodes]

    def least_above(node: int, done: int) -> int:
        """Of the node and its ancestors numbered from `done` up, the one with the least semidominator."""
        path = [node]
        while linked[path[-1]] >= done:
            path.append(linked[path[-1]])
        top = path.pop()
        for lower in reversed(path):
            if semi[least[top]] < semi[least[lower]]:
                least[lower] = least[top]
            linked[lower], top = linked[top], lower
        return least[node]

    for node in range(len(nodes) - 1, 0, -1):
        semi[node] = min(semi[least_above(earlier, node + 1)] for earlier in before[node])
        waiting[semi[node]].append(node)
        while waiting[parent := parents[node]]:
            below = waiting[parent].pop()
            rival = least_above(below, node)
            above[below] = rival if semi[rival] < semi[below] else parent
    for node in range(1, len(nodes)):
        if above[node] != semi[node]:
            above[node] = above[above[node]]
    return {nodes[node]: nodes[above[node]] for node in range(1, len(nodes))}


def _depth_first(
    start: Node, following: Callable[[Node], Iterable[Node]]
) -> tuple[list[Node], list[int], list[list[int]]]:
    """The nodes as they are met; and by their places in that order, each one's parent and all that lead to it."""
    numbers, parents, before = {start: 0}, [0], [list[int]()]
    path = [(0, iter(following(start)))]
    while path:
        here, onward = path[-1]
        for node in onward:
            if node in numbers:
                before[numbers[node]].append(here)
                continue
            numbers[node] = len(parents)
            parents.append(here)
            before.append([here])
            path.append((numbers[node], iter(following(node))))
            break
        else:
            path.pop()
    return list(numbers), parents, before
