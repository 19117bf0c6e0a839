"""The sections that every winning play passes."""

import math
from collections.abc import Callable, Collection

from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import STATES, RefinementSearch
from gamebook.support.graphs import dominators

_VICTORY = -1
_FEW = 60
_EACH = 2_000
# The steps of a cheapest win, or None if there is none.
_Search = Callable[[Query, Budget], Collection[int] | None]


def forced_sections(finder: RefinementSearch, win: SearchNode) -> tuple[list[str], list[str]]:
    """The sections of a real win that are proved to be in every win; and those left undecided."""
    entries = {section: finder.program.entries[section] for section in sections_of(finder.program, win)}
    forced = _dominators(finder)
    undecided = set(entries.values()) - forced
    budget = Budget(2 * STATES)

    def noted(play: SearchNode | None) -> set[int] | None:
        """The steps of a real win, which shows that the sections that it misses are not forced."""
        if play is None:
            return None
        passed = {at.step for at in play.from_start()}
        undecided.intersection_update(passed)
        return passed

    def real_win(query: Query, budget: Budget) -> set[int] | None:
        return noted(finder.prove(query, budget))

    def prove_together(search: _Search, work: int) -> None:
        with budget.attempt(work) as part:
            forced.update(_unavoidable(finder, undecided.difference(*finder.abstraction.loops), search, part))
            undecided.difference_update(forced)

    prove_together(finder.abstract_plan, STATES // 2)
    with budget.attempt(STATES) as part:  # a win that passes few is far easier to find than one that passes fewest
        before = math.inf
        while _FEW < len(undecided) < before:
            before = len(undecided)
            noted(finder.cheap_play(Query(finder.wins, dict.fromkeys(undecided, 1)), part))
    # A search for all at once pays only while many are left.
    if len(undecided) > 1:
        prove_together(real_win, STATES // 2 if len(undecided) > _FEW else min(STATES // 6, _EACH * len(undecided)))
    for entry in entries.values():
        if entry in undecided and budget.left > 0:
            with budget.attempt(STATES) as share:
                if real_win(Query(finder.wins, {}, {entry}, hint=win), share) is None:
                    forced.add(entry)
                    undecided.remove(entry)
    return [s for s in entries if entries[s] in forced], [s for s in entries if entries[s] in undecided]


def _unavoidable(finder: RefinementSearch, steps: set[int], search: _Search, budget: Budget) -> set[int]:
    """No play may pass one of these `steps` twice. So if the win that passes fewest passes all, every win does."""
    while steps:
        passed = steps.intersection(search(Query(finder.wins, dict.fromkeys(steps, 1)), budget) or ())
        if passed == steps:
            break
        steps = passed
    return steps


def _dominators(finder: RefinementSearch) -> set[int]:
    """The steps that no way to a win gets round, even with every door open."""
    onward = {node: [target for _, target in arcs] for node, arcs in finder.abstraction.arcs.items()}
    onward |= {win: [_VICTORY] for win in finder.wins} | {_VICTORY: []}
    above = dominators(finder.program.start, onward.__getitem__)
    chain, node = set(), _VICTORY
    while node in above:
        chain.add(node := above[node])
    return chain
