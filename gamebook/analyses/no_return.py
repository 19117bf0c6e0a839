"""The points of no return: where a reader is already doomed, and does not know it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import networkx as nx

from gamebook.analyses import shape
from gamebook.analyses.result import Caveat, todo_caveats
from gamebook.engine.doom import Doom
from gamebook.engine.finder import Finder
from gamebook.engine.flagsets import FlagSet
from gamebook.engine.inventories import reachable
from gamebook.engine.search import GaveUp
from gamebook.model.names import in_order, natural_key
from gamebook.rules.steps import is_private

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
    """`doomed` are the sections that can be reached, but never with a win left. `doom` is None past a limit."""

    points: list[PointOfNoReturn] = field(default_factory=list)
    doomed: list[str] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)
    doom: Doom | None = None


def outlook(finder: Finder, graph: nx.DiGraph, held: Mapping[int, FlagSet] | None = None) -> Outlook:
    """With dice and counters falling at will. `held` are the reachable inventories, if they are known already."""
    if not (winning := shape.winning_sections(graph)):
        return Outlook()
    with suppress(GaveUp):
        doom = Doom(finder.game, finder.wins, held or reachable(finder.game))
        return _outlook(doom, {section for layer in nx.bfs_layers(graph.reverse(False), winning) for section in layer})
    return Outlook(caveats=[Caveat("no_return", f"{_TANGLED} where a reader is doomed, so no such place is listed")])


def _outlook(doom: Doom, hopeful: set[str]) -> Outlook:
    program, caveats = doom.game.program, []
    ids = {entry: section for section, entry in program.entries.items()}
    falls = [fall for fall in doom.falls() if ids[fall[1]] in hopeful]
    flags = doom.game.flags & sum(bit for name, bit in program.flags.items() if not is_private(name))
    bounds = [doom.longest[target] for _, target, _, _ in falls]
    try:
        wants = [doom.wanting(target, fallen, flags) for _, target, fallen, _ in falls]
    except GaveUp:
        wants = [0] * len(falls)
        caveats.append(Caveat("no_return", f"{_TANGLED} what each doomed reader lacks, so `missing` is left empty"))
    try:
        wanders = [doom.wander(target, fallen) for _, target, fallen, _ in falls]
    except GaveUp:
        wanders = bounds
        caveats.append(Caveat("no_return", f"{_TANGLED} how far each doomed reader gets: `wander` is an upper bound"))
    points = [
        PointOfNoReturn(ids[source], ids[target], in_order(program.flag_names(want)), always, wander)
        for (source, target, _, always), want, wander in zip(falls, wants, wanders, strict=True)
    ]
    points.sort(key=lambda point: (-point.wander, natural_key(point.source), natural_key(point.target)))
    doomed = [ids[entry] for entry, some in doom.doomed.items() if doom.able[entry] == doom.none != some]
    if program.book.partial and program.stops("unmapped"):
        caveats.append(Caveat("no_return", "the map is partial, and a play that leaves it counts as not winning"))
    return Outlook(points, in_order(doomed), [*caveats, *todo_caveats(program.book, "no_return")], doom)
