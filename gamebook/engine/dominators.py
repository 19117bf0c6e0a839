"""Immediate dominators, by Lengauer and Tarjan's method.

networkx's takes quadratic time on a common kind of book: a long story in which every section can lead to one death.
"""

from collections.abc import Callable, Iterable

from gamebook.engine.flow import Node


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
