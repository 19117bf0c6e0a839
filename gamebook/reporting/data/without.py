"""What becomes of a reader who can never have an item."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from gamebook.analyses.common.mentions import mentions
from gamebook.analyses.common.reliance import uses
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch
from gamebook.model.wording import counted
from gamebook.reporting.data.missing import Missing

_WORK = 2 * STATES


@dataclass(frozen=True)
class Without:
    """What becomes of a reader who can never have an item. `text` says it all in a sentence.

    "no win": `stopped_at` has the last section of the shortest win that such a reader gets to, where that is known.
    "longer": `route` is the shortest win without it. "same": a win as short as any does without it.
    `shortest` is false where the lengths compared are not proved shortest.
    """

    verdict: Literal["no win", "longer", "same", "unknown"]
    text: str
    route: list[str] | None = None
    stopped_at: list[str] = field(default_factory=list)
    shortest: bool = True


_GAVE_UP = Without("unknown", "The search gave up on what becomes of you without it.", shortest=False)


def doing_without(compiled: CompiledBook) -> dict[str, Without] | Missing:
    """Only the items that one shortest win uses need a search. A story with no win has no answers."""
    book, program, search = compiled.book, compiled.program, compiled.search
    if not search.wins:
        return {}
    search.refuse_faults()
    best = search.find(search.shortest(search.wins))
    if best.play is None:
        return Missing(
            "the book cannot be won, with any items" if best.proved else "the search found no win to compare"
        )
    route, budget = sections_of(program, best.play), Budget(_WORK)
    used = {bit for _, bit in uses(search, best.play, sum(program.flags.values()))}
    unused = Without("same", f"The shortest win{' found' * (not best.proved)} does without it.", shortest=best.proved)
    answers = {}
    for name in mentions(book):
        answers[name] = _GAVE_UP if program.flags[name] in used else unused
        if program.flags[name] in used:
            with budget.attempt(STATES // 4) as share:
                share.spend(len(program.steps))
                answers[name] = _deprived(RefinementSearch(without(program, name)), route, best.proved, share)
    return answers


def _deprived(search: RefinementSearch, route: list[str], proved: bool, budget: Budget) -> Without:
    """`route` is a win with the item, and `proved` the shortest."""
    if (play := search.prove(search.shortest(search.wins), budget)) is None:
        return _stopped(search, route, budget)
    path = sections_of(search.program, play)
    if len(path) <= len(route):
        return Without("same", "Another win, no longer, does without it.", path, shortest=proved)
    more = f"{len(path) - len(route):,} more than with it"
    text = f"Without it, the shortest win takes {counted(len(path), 'section')}, {more}."
    return Without("longer", text, path, shortest=proved)


def _stopped(search: RefinementSearch, route: list[str], budget: Budget) -> Without:
    entries, might = search.program.entries, search.abstraction.within_reach()
    with suppress(BudgetExhausted):
        for section in reversed(dict.fromkeys(route)):
            if entries[section] in might and search.prove(Query([entries[section]], {}), budget):
                text = f"You cannot win without it: on the winning route, you get no further than {section}."
                return Without("no win", text, stopped_at=[section])
    return Without("no win", "You cannot win without it.")
