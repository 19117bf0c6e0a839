"""The flags without which no play gets to an ending. Each flag is settled for all the endings at once."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from gamebook.analyses.common.retracing import retrace
from gamebook.analyses.endings.places import EndingPlace
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch

Masks = dict[EndingPlace, int]


def needs(
    search: RefinementSearch, plays: Mapping[EndingPlace, SearchNode], suspects: Masks, work: int | None = None
) -> tuple[Masks, Masks]:
    """The flags that each ending needs, and those left undecided. Its `suspects` are what its play relies on."""
    program, abstraction, budget = search.program, search.abstraction, Budget(work or 4 * STATES)
    needed, undecided = dict.fromkeys(suspects, 0), dict(suspects)

    def settle(place: EndingPlace, bit: int, is_needed: bool) -> None:
        needed[place] |= bit if is_needed else 0
        undecided[place] &= ~bit

    flags = sorted({bit for mask in undecided.values() for bit in bits(mask)})
    with suppress(BudgetExhausted):
        # Most are needed even by a reader who could walk everywhere and keep everything.
        for bit in flags:
            budget.spend(len(abstraction.arcs) // 16)
            reach = abstraction.within_reach(banned=bit)
            for place in suspects:
                if undecided[place] & bit and reach.isdisjoint(place.steps):
                    settle(place, bit, True)
        for bit in flags:
            for place in suspects:
                if undecided[place] & bit and retrace(search, plays[place], bit, budget):
                    settle(place, bit, False)
        for bit in flags:
            if asked := {place for place in suspects if undecided[place] & bit}:
                budget.spend(len(program.steps))
                goals = [step for place in asked for step in place.steps]
                deprived = RefinementSearch(without(program, *program.flag_names(bit)), goals)
                with budget.attempt(STATES // 2) as share:
                    for place, is_reached in _reached(deprived, asked, share):
                        settle(place, bit, not is_reached)
    return needed, undecided


def _reached(search: RefinementSearch, places: set[EndingPlace], budget: Budget) -> Iterator[tuple[EndingPlace, bool]]:
    """Looks for a play to any ending that is left, until there is none."""
    left = {step: place for place in places for step in place.steps}
    while play := search.prove(Query(sorted(left), {}), budget):
        yield (found := left[play.step]), True
        left = {step: place for step, place in left.items() if place is not found}
    yield from ((place, False) for place in left.values())
