"""The flags that a play relies on. If any other could never be gained, the play would go just the same."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from gamebook.engine.budget import Budget
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.goals import is_offer
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.model.statements import Choose
from gamebook.rules.steps import Assign, Mark, Program, Throw


def own_flags(program: Program) -> int:
    """The book's own flags, as a mask."""
    return sum(bit for name, bit in program.flags.items() if program.shows(name))


def sources(program: Program) -> dict[int, list[int]]:
    """For each flag's bit, the steps that gain it."""
    found: dict[int, list[int]] = {bit: [] for bit in program.flags.values()}
    for index, step in enumerate(program.steps):
        for bit in bits(step.gain if isinstance(step, Mark) else 0):
            found[bit].append(index)
    return found


def uses(
    search: RefinementSearch, play: SearchNode, flags: int, together: int = 1, budget: Budget | None = None
) -> Iterator[tuple[SearchNode, int]]:
    """The moments at which the play relies on one of these flags.

    It would go the same way without any of the rest, or as many of them as `together`.
    """
    steps, reads = search.program.steps, search.flow.formulas.reads

    def survives(at: SearchNode, then: int, lost: int) -> bool:
        if budget:
            budget.spend()
        return any(move[1] == then for move in search.machine.moves(at.step, at.flags & ~lost, at.counters))

    for at, after in pairwise(play.from_start()):
        step = steps[at.step]
        if isinstance(step, Mark) and isinstance(step.source, Choose):
            yield from ((at, bit) for bit in bits(step.gain & flags))
        elif isinstance(step, Assign | Throw):
            read = reads(step.value if isinstance(step, Assign) else step.sides)
            yield from ((at, bit) for bit in bits(read & at.flags & flags))
        elif (held := search.flow.tested[at.step] & at.flags & flags) and not is_offer(search.program, step):
            spare: list[int] = []
            for bit in bits(held):
                others = (sum(some) for size in range(together) for some in combinations(spare, size))
                if all(survives(at, after.step, bit | more) for more in others):
                    spare.append(bit)
                else:
                    yield at, bit


def relied_on(
    search: RefinementSearch, play: SearchNode, flags: int, together: int = 1, budget: Budget | None = None
) -> int:
    """The flags of `uses`, as a mask."""
    return sum({bit for _, bit in uses(search, play, flags, together, budget)})
