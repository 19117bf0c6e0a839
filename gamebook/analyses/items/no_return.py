"""The points of no return: where a reader is already doomed, and does not know it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.analyses.common.caveats import todo_caveats
from gamebook.analyses.common.reliance import own_flags
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.items.passes import free_roam
from gamebook.engine.budget import BudgetExhausted
from gamebook.engine.flags.sets import FlagSet
from gamebook.engine.proofs.inventories import reachable
from gamebook.engine.proofs.losing_regions import LosingRegions
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.model.book import Book, header_parts
from gamebook.model.names import in_order, natural_key
from gamebook.model.statements import gained_by
from gamebook.rules.steps import Program
from gamebook.support.graphs import distances

_TANGLED = "the book has too many inventories to work out"


@dataclass(frozen=True)
class PointOfNoReturn:
    """A link that dooms some play, or `always` every play, for want of the `missing` flags.

    `wander` is how many sections the reader may still read, the target included.
    """

    source: str
    target: str
    missing: list[str]
    always: bool
    wander: int


@dataclass(frozen=True)
class Outlook:
    """`doomed` are the sections that can be reached, but never with a win left. `regions` has any details."""

    points: list[PointOfNoReturn] = field(default_factory=list)
    doomed: list[str] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)
    regions: LosingRegions | None = None


def outlook(search: RefinementSearch, graph: nx.DiGraph) -> Outlook:
    """With dice and counters falling at will."""
    if not (winning := shape.winning_sections(graph)):
        return Outlook()
    book = search.program.book
    found = _roaming(book, winning)
    if found is None:
        try:
            regions = LosingRegions(search.abstraction, search.wins, reachable(search.abstraction))
            found = _outlook(regions, graph, set(distances(winning, graph.predecessors)))
        except BudgetExhausted:
            return Outlook(caveats=[Caveat("no_return", f"{_TANGLED} where a reader is doomed, so none is listed")])
    doubts = todo_caveats(book, "no_return")
    if book.partial and search.program.stops("unmapped"):
        doubts.append(Caveat("no_return", "the map is partial, and a play that leaves it counts as not winning"))
    return replace(found, caveats=[*found.caveats, *doubts])


def _roaming(book: Book, winning: list[str]) -> Outlook | None:
    """Where a reader can always go back, the answer needs no look at the inventories."""
    if (reach := free_roam(book)) is None:
        return None
    endings = {key for key in reach if book.sections[key].ending}
    return Outlook(doomed=in_order(reach if reach.isdisjoint(winning) else endings.difference(winning)))


def _outlook(regions: LosingRegions, graph: nx.DiGraph, hopeful: set[str]) -> Outlook:
    program, caveats = regions.abstraction.program, []
    ids = {entry: section for section, entry in program.entries.items()}
    falls = [fall for fall in regions.falls() if ids[fall[1]] in hopeful]
    bounds = [regions.longest[target] for _, target, _, _ in falls]
    try:
        wants = list(_missing(regions, [fall[1:3] for fall in falls], graph)) if falls else []
    except BudgetExhausted:
        wants = [0] * len(falls)
        caveats.append(Caveat("no_return", f"{_TANGLED} what each doomed reader lacks, so `missing` is left empty"))
    try:
        wanders = [regions.wander(target, fallen) for _, target, fallen, _ in falls]
    except BudgetExhausted:
        wanders = bounds
        caveats.append(Caveat("no_return", f"{_TANGLED} how far each doomed reader gets: `wander` is an upper bound"))
    points = [
        PointOfNoReturn(ids[source], ids[target], in_order(program.flag_names(want)), always, wander)
        for (source, target, _, always), want, wander in zip(falls, wants, wanders, strict=True)
    ]
    points.sort(key=lambda point: (-point.wander, natural_key(point.source), natural_key(point.target)))
    doomed = [ids[entry] for entry, some in regions.losing.items() if regions.winning[entry] == regions.none != some]
    return Outlook(points, in_order(doomed), caveats, regions)


def _missing(regions: LosingRegions, falls: Iterable[tuple[int, FlagSet]], graph: nx.DiGraph) -> Iterator[int]:
    """A flag whose first source is still ahead is blamed only if no other will do: the reader has not missed it."""
    program = regions.abstraction.program
    own = regions.abstraction.flags & own_flags(program)
    ahead = _still_ahead(program, graph)
    for entry, fallen in falls:
        yield regions.wanting(entry, fallen, own & ~ahead[entry]) or regions.wanting(entry, fallen, own)


def _still_ahead(program: Program, graph: nx.DiGraph) -> dict[int, int]:
    """For each entry, the flags given there or beyond, but neither in the header nor anywhere that leads to it."""
    given = {section: sum(program.flags[flag] for flag in gains) for section, gains in graph.nodes(data="gains")}
    header = sum({program.flags[flag] for part in header_parts(program.book) for flag in gained_by(part)})
    parts = nx.condensation(graph)
    order = list(nx.topological_sort(parts))
    once, twice, behind, beyond = (dict.fromkeys(order, 0) for _ in range(4))
    for section, part in parts.graph["mapping"].items():
        twice[part] |= once[part] & given[section]
        once[part] |= given[section]
    for part in order:
        behind[part] = reduce(or_, [behind[earlier] | once[earlier] for earlier in parts.pred[part]], header)
    for part in reversed(order):
        beyond[part] = reduce(or_, [beyond[later] for later in parts[part]], once[part])
    return {
        program.entries[section]: beyond[part] & ~(behind[part] | twice[part] | once[part] & ~given[section])
        for section, part in parts.graph["mapping"].items()
    }
