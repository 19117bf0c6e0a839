"""Immediate dominators, by Lengauer and Tarjan's method.

networkx's takes quadratic time on a common kind of book: a long story in which every section can lead to one death.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def postorder(first: Node, following: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """All that can be reached from `first`, each after all that follows it, loops aside."""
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


def strong_parts(
    roots: Iterable[Node], following: Callable[[Node], Iterable[Node]], known: Container[Node] = ()
) -> Iterator[list[Node]]:
    """Tarjan's search: each part comes after all that it leads to. It goes no further than the `known` states."""
    low: dict[Node, float] = {}
    open_states: list[Node] = []
    for root in roots:
        if root in low or root in known:
            continue
        low[root] = 0
        open_states.append(root)
        path = [(root, 0, iter(following(root)))]
        while path:
            state, depth, rest = path[-1]
            for after in rest:
                if after in low:
                    if low[after] < low[state]:
                        low[state] = low[after]
                elif after not in known:
                    low[after] = len(open_states)
                    path.append((after, len(open_states), iter(following(after))))
                    open_states.append(after)
                    break
            else:
                path.pop()
                if low[state] < depth:
                    low[path[-1][0]] = min(low[path[-1][0]], low[state])
                    continue
                part = open_states[depth:][::-1]
                del open_states[depth:]
                for member in part:
                    low[member] = _CLOSED
                yield part


_CLOSED = float("inf")


def dominators(start: Node, following: Callable[[Node], Iterable[Node]]) -> dict[Node, Node]:
    """For each other node that can be reached, the last one that every path to it must pass."""
    nodes, parents, before = _depth_first(start, following)
    semi, least, above = (list(range(len(nodes))) for _ in range(3))
    linked = list(parents)
    waiting: list[list[int]] = [[] for _ in nodes]

    def least_above(node: int, done: int) -> int:
        """Of the node and its forebears numbered from `done` up, the one with the least semidominator."""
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
