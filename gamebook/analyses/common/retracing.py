"""A quick way to show that flags are not needed: follow a known play's sections again, never gaining them."""

from gamebook.engine.budget import Budget
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.goals import is_offer
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.steps import Branch, Enter

_DETOURS = 1_000


def retrace(search: RefinementSearch, play: SearchNode, banned: int, budget: Budget) -> tuple[SearchNode, int] | None:
    """A play of the book `without` the banned flags, through the same sections to the same step, if one is found soon.

    With it come the banned flags that would have been gained on the way. If there are none, it is a real play.
    """
    program, live, old = search.program, search.flow.live, play.from_start()
    stack, seen = [(0, 0, search.machine.first)], set()
    with budget.attempt(2 * len(old) + _DETOURS) as share:
        while stack:
            share.spend()
            place, lacked, node = stack.pop()
            _, index, flags, counters, _ = node
            step = program.steps[index]
            if (met := _later(search, old, place, index)) == len(old) - 1:
                return node, lacked
            if (met is None and isinstance(step, Enter)) or (key := (place, index, flags, counters)) in seen:
                continue
            seen.add(key)
            as_if_taken = banned & search.flow.tested[index] if is_offer(program, step) else 0
            moves = search.machine.moves(index, flags | as_if_taken, counters)
            if met is not None:
                place = met + 1
                moves = sorted(moves, key=lambda move: move[0] != old[place].edge)
            for edge, then, held, numbers in reversed(moves):
                refused = as_if_taken if edge and isinstance(step, Branch) else 0
                refused |= held & banned & live[then] & ~as_if_taken
                stack.append((place, lacked | refused, SearchNode(edge, then, held & ~banned, numbers, node)))
    return None


def _later(search: RefinementSearch, old: list[SearchNode], place: int, step: int) -> int | None:
    """Where the old play next takes this step, up to its entering the next section."""
    for later in range(place, len(old)):
        if old[later].step == step:
            return later
        if isinstance(search.program.steps[old[later].step], Enter):
            break
    return None
