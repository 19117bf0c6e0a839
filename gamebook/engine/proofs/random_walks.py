"""Seeded random walks, which favour the steps least often taken. They find plays, and prove nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from gamebook.engine.machine import Machine, SearchNode
from gamebook.rules.steps import Enter

_LONGEST = 3_000


def random_walks(
    machine: Machine, starts: Sequence[tuple[SearchNode, int]], work: int
) -> Iterator[tuple[SearchNode, int]]:
    """The first play to each step that the walks meet, with the sections that it reads, as each of `starts` has."""
    random, steps, taken = Random(0), machine.program.steps, Counter[int]()
    starts = list(starts)
    known = {node.step for node, _ in starts}
    while work > 0:
        node, length = starts[int(len(starts) * random.random() ** 0.5)]  # the later a find, the more lies beyond it
        for _ in range(_LONGEST):
            moves = machine.moves(*node[1:4])
            work -= 1 + len(moves) // 16
            if not moves:
                break
            move = moves[0]
            if len(moves) > 1:
                [move] = random.choices(moves, [1 / (1 + taken[own[1]]) for own in moves])
                taken[move[1]] += 1
            node, length = SearchNode(*move, node), length + isinstance(steps[move[1]], Enter)
            if node.step not in known:
                known.add(node.step)
                starts.append((node, length))
                yield node, length
