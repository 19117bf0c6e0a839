"""Brute-force answers from a game graph."""

import heapq
from typing import NamedTuple


class Cost(NamedTuple):
    length: int
    fights: int


def goals(game, *, to=None, via=(), avoid=(), fights_first=False):
    """(cost, sheet) for each way to win, or to enter `to`, cheapest first."""
    via = frozenset(via)

    def advance(missing, section):
        return None if section in avoid else missing - {section}

    return _search(game, via, advance, to, lambda missing: not missing, fights_first)


def cheapest(game, **wishes):
    """The least Cost among `goals`; None if there are none."""
    return next((cost for cost, _ in goals(game, **wishes)), None)


def replay(game, route, *, to=None):
    """Like `goals`, for the plays that enter exactly these sections in this order."""

    def advance(ahead, section):
        return ahead[1:] if ahead[:1] == (section,) else None

    return _search(game, tuple(route), advance, to, lambda ahead: not ahead, fights_first=False)


def _search(game, progress, advance, to, done, fights_first):
    """Dijkstra over (node, progress), where `advance` gives the progress on entering a section, or None to bar it."""
    queue, seen = [((0, 0), int(game[0].kind == "enter"), 0, 0, progress)], set()
    while queue:
        _, length, fights, number, progress = heapq.heappop(queue)
        if (number, progress) in seen:
            continue
        seen.add((number, progress))
        node = game[number]
        if node.kind == "enter" and (progress := advance(progress, node.detail)) is None:
            continue
        if (node.kind, node.detail) == (("stop", "win") if to is None else ("enter", to)) and done(progress):
            yield Cost(length, fights), node.sheet
        for _, after in node.edges:
            cost = length + (game[after].kind == "enter"), fights + (game[after].kind == "fight")
            heapq.heappush(queue, (cost[::-1] if fights_first else cost, *cost, after, progress))


def best_chance(game):
    """The best reader's chance of winning, by value iteration from below."""
    values = [float(node.kind == "stop" and node.detail == "win") for node in game]
    moves = [
        (number, node.kind == "decision", [(float(weight), after) for weight, after in node.edges])
        for number, node in enumerate(game)
        if node.edges
    ]
    while True:
        before = values.copy()
        for number, decides, edges in reversed(moves):
            if decides:
                values[number] = max(values[after] for _, after in edges)
            else:
                values[number] = sum(weight * values[after] for weight, after in edges)
        if all(new - old <= 1e-14 * new for new, old in zip(values, before, strict=True)):
            return values[0]
