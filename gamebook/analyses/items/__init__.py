"""`items`: the plot coupon ledger. What each item is for, which doors a win must use, and when it is too late."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gamebook.analyses.common.caveats import play_caveats
from gamebook.analyses.common.mentions import Mentions, door_conditions, mentions
from gamebook.analyses.common.reliance import own_flags, sources
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.items.counters import CounterUse, counter_uses
from gamebook.analyses.items.either import LARGEST, Alternatives
from gamebook.analyses.items.necessity import Necessity
from gamebook.analyses.items.no_return import PointOfNoReturn, outlook
from gamebook.analyses.items.passes import Pass, passes
from gamebook.analyses.items.shopping import Errand, errands
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import with_gates
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.model.expressions import asked_flags
from gamebook.model.names import in_order, natural_key
from gamebook.model.wording import listed, plain_text


@dataclass(frozen=True)
class Item:
    """A flag. `role` is "essential", "optional", "unused" or "unobtainable".

    `header` says which of "gained", "tested" and "lost" also happen outside the sections: in the set-up, an action or
    `each`. `been_here` is true of a flag that only keeps a reader from going somewhere twice.
    """

    role: str
    gained_in: list[str]
    tested_in: list[str]
    lost_in: list[str]
    header: list[str]
    been_here: bool


@dataclass(frozen=True)
class Door:
    """A link whose `condition` reads a flag. It is `required` if no win avoids it."""

    source: str
    target: str
    needs: list[str]
    required: bool
    condition: str


@dataclass(frozen=True)
class Ledger(Result):
    """`shopping_list` has the essential items in the order in which one win collects them, and `errands` the details.

    `winnable` is None where the search gave up. `doomed` are the sections that are never entered with a win left.
    `either` has the smallest sets of two or three flags of which every win needs one.

    >>> import gamebook
    >>> book = gamebook.parse("section 1 gain key\\n-> 2 if key\\nsection 2 win")
    >>> gamebook.items(book).items["key"].role
    'essential'
    """

    items: dict[str, Item]
    passes: list[Pass]
    doors: list[Door]
    no_return: list[PointOfNoReturn]
    shopping_list: list[str]
    errands: dict[str, Errand]
    doomed: list[str]
    winnable: bool | None
    caveats: list[Caveat]
    either: list[list[str]] = field(default_factory=list)
    counters: dict[str, CounterUse] = field(default_factory=dict)


def items(compiled: CompiledBook) -> Ledger:
    book, program = compiled.book, compiled.program
    named, conditions = mentions(book), door_conditions(book)
    steps = sources(program)
    finds = {name: steps[program.flags[name]] for name in named if named[name].tested}
    coverage = Coverage(program, finds.values(), flow=compiled.flow)
    caveats = play_caveats(coverage.search, "items")
    gated, gates = with_gates(program, conditions)
    search = RefinementSearch(gated, gates.values())
    found = search.find(Query(search.wins, {}))
    winnable = True if found.play else False if found.proved else None
    needed = None if winnable is False else Necessity(search, gates.values(), found.play)
    essential = program.flag_names(needed.essential) if needed else []
    required = {link for link, gate in gates.items() if needed and gate in needed.required}
    obtainable = {name: coverage.happens(group) for name, group in finds.items()}
    prospects = outlook(coverage.search, compiled.graph)
    rows, doubts = passes(book)
    doors = [
        Door(*link, in_order(asked_flags(condition)), link in required, plain_text(condition))
        for link, condition in conditions.items()
    ]
    keys = {gates[link]: sum(program.flags[name] for name in asked_flags(conditions[link])) for link in required}
    shopping = errands(search, found.play, needed.essential, keys, prospects.regions) if found.play and needed else {}
    either, gaps = _either(needed) if needed and needed.wins else ([], [])
    return Ledger(
        {name: _item(named[name], name in essential, obtainable.get(name)) for name in named},
        rows,
        doors,
        prospects.points,
        list(shopping) or essential,
        shopping,
        prospects.doomed,
        winnable,
        [*_unproved(winnable, needed, gates, obtainable), *gaps, *caveats, *doubts, *prospects.caveats],
        either,
        counter_uses(book),
    )


def _either(needed: Necessity) -> tuple[list[list[str]], list[Caveat]]:
    program = needed.program
    sets = Alternatives(needed.search, own_flags(program) & ~needed.essential & ~needed.undecided_flags, needed.wins)
    names = [in_order(program.flag_names(mask)) for mask in sets.found]
    names.sort(key=lambda flags: (len(flags), [*map(natural_key, flags)]))
    settled = 0 if needed.undecided_flags else sets.settled
    if settled == LARGEST:
        return names, []
    more = "more sets of three" if settled == 2 else "more"
    return names, [Caveat("either", f"the search gave up: each set that is listed is proved, but there may be {more}")]


def _item(named: Mentions, essential: bool, obtainable: bool | None) -> Item:
    role = "unused" if not named.tested else "unobtainable" if obtainable is False else "optional"
    places = {"gained": named.gained, "tested": named.tested, "lost": named.lost}
    gained, tested, lost = (in_order(key for key in keys if key is not None) for keys in places.values())
    header = [verb for verb, keys in places.items() if None in keys]
    been_here = named.only_marks_a_visit and role == "optional" and not essential
    return Item("essential" if essential else role, gained, tested, lost, header, been_here)


def _unproved(
    winnable: bool | None,
    needed: Necessity | None,
    gates: dict[tuple[str, str], int],
    obtainable: dict[str, bool | None],
) -> Iterator[Caveat]:
    def gave_up(key: str, question: str, names: Iterable[str]) -> list[Caveat]:
        text = listed(names)
        return [Caveat(key, f"the search gave up on whether {question}: {text}")] if text else []

    if winnable is None:
        why = "the search found no win, and has not proved that there is none"
        yield Caveat("items", f"{why}: what is marked essential or required is so only if there is one")
        yield Caveat("shopping_list", "with no win to follow, it is in the order of the file")
    if needed:
        yield from gave_up("items", "these are essential", needed.program.flag_names(needed.undecided_flags))
        links = (f"{a} → {b}" for (a, b), gate in gates.items() if gate in needed.undecided_gates)
        yield from gave_up("doors", "these are required", links)
    yield from gave_up("items", "any play gains these", (name for name, known in obtainable.items() if known is None))
