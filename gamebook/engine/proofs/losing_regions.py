"""Where the flag abstraction is already lost: on which links that happens, for want of what, and for how long."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

import networkx as nx

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.sets import FlagSet, bits, within_memory
from gamebook.engine.proofs.inventories import Crossing, Inventories, able_to_reach, charge

_WORK = 600_000


class LosingRegions:
    """Sections are known by their entry steps. `able` and `doomed` part the inventories that are `held` at each node.

    Everything here may raise BudgetExhausted.
    """

    def __init__(self, abstraction: FlagAbstraction, wins: Collection[int], held: Mapping[int, FlagSet]) -> None:
        self.abstraction, self.wins, self.none = abstraction, wins, abstraction.sets.none
        self.able = able_to_reach(abstraction, wins, held)
        self.entries = dict.fromkeys(
            entry for entry in abstraction.program.entries.values() if entry in abstraction.arcs
        )
        with within_memory():
            self.doomed = {entry: held[entry] & ~self.able[entry] for entry in self.entries}
        self._budget = Budget(_WORK)

    def falls(self) -> list[tuple[int, int, FlagSet, bool]]:
        """The links on which a play loses its last hope: with what it arrives, and whether none arrives with hope."""
        found = []
        with within_memory():
            risky = {entry for entry, some in self.doomed.items() if some != self.none}
            near = self.abstraction.flow.leading_to(risky, self.entries)
            for source in self.entries:
                if self.abstraction.program.steps[source].exits[0] in near:
                    for target, some in self._across(source, self.able[source]).items():
                        if (fallen := some & self.doomed[target]) != self.none:
                            found.append((source, target, fallen, fallen == some))
        return found

    def wanting(self, entry: int, fallen: FlagSet, flags: int) -> int:
        """Those of the `flags` that would save one of these inventories, alone or with others that never do harm."""
        sets, hopes = self.abstraction.sets, self._hopes[entry]
        helps, richer = {}, fallen
        with within_memory():
            for bit in bits(flags & self.abstraction.flow.live[entry]):
                charge(self._budget, hopes)
                if fallen & sets.having(0, bit) == self.none:  # they all have it already
                    continue
                having, lacking = sets.before(hopes, bit, 0), sets.before(hopes, 0, bit)
                helps[bit] = having & ~lacking & sets.having(0, bit)
                if having != lacking and lacking & ~having == self.none:
                    richer |= sets.after(richer, bit, 0)
            return sum(bit for bit, saved in helps.items() if richer & saved != self.none)

    @cached_property
    def _hopes(self) -> Inventories:
        """Like `able`, but also for the inventories that no play has."""
        return able_to_reach(
            self.abstraction, self.wins, dict.fromkeys(self.abstraction.arcs, self.abstraction.sets.all)
        )

    def wander(self, entry: int, fallen: FlagSet) -> int:
        """The most sections that one of these may still read, this one included, and a loop once at its full size."""
        with within_memory():
            return next(length for length, some in self._readings[entry] if some & fallen != self.none)

    @cached_property
    def longest(self) -> dict[int, int]:
        """An upper bound on `wander`, as if each doomed play could go wherever any of them can."""
        links, lengths = self._doomed_links, dict[int, int]()
        for stage in self._stages:
            beyond = (lengths[target] for entry in stage for target in links[entry] if target not in stage)
            lengths |= dict.fromkeys(stage, len(stage) + max(beyond, default=0))
        return lengths

    @cached_property
    def _doomed_links(self) -> nx.DiGraph:
        with within_memory():
            doomed = {entry: some for entry, some in self.doomed.items() if some != self.none}
            return nx.DiGraph({entry: list(self._across(entry, some)) for entry, some in doomed.items()})

    @cached_property
    def _stages(self) -> list[set[int]]:
        """The loops of the doomed and their other sections, each after all that it leads to."""
        parts = nx.condensation(self._doomed_links)
        return [parts.nodes[part]["members"] for part in nx.topological_sort(parts)][::-1]

    @cached_property
    def _readings(self) -> dict[int, list[tuple[int, FlagSet]]]:
        """For each section, its doomed inventories by how long they may read on, longest first."""
        readings: dict[int, list[tuple[int, FlagSet]]] = {entry: [] for entry in self._doomed_links}
        stage_of = {entry: place for place, stage in enumerate(self._stages) for entry in stage}
        offers: list[dict[int, Inventories]] = [defaultdict(dict) for _ in self._stages]
        left = dict(self.doomed)
        for place, stage in enumerate(self._stages):
            offers[place][0] = {entry: self.doomed[entry] for entry in sorted(stage)}
            for beyond, pending in sorted(offers[place].items(), reverse=True):
                length = beyond + len(stage)
                while pending:
                    entry = next(iter(pending))
                    if (new := pending.pop(entry) & left[entry]) == self.none:
                        continue
                    left[entry] &= ~new
                    readings[entry].append((length, new))
                    for source, some in self._across(entry, new, backwards=True).items():
                        if self._doomed_links.has_edge(source, entry):
                            offer = pending if source in stage else offers[stage_of[source]][length]
                            offer[source] = offer.get(source, self.none) | some
            offers[place].clear()
        return readings

    def _across(self, entry: int, some: FlagSet, backwards: bool = False) -> Inventories:
        """These inventories carried from a section to each next one, or back to each one before."""
        ways = self._ways[backwards]
        seen: Inventories = {}
        pending = {entry: some}
        while pending:
            some = pending.pop(node := next(iter(pending)))
            charge(self._budget, some)
            for way in ways[node]:
                there, carried = (way.source, way.back(some)) if backwards else (way.target, way.onward(some))
                known = seen.get(there, self.none)
                if (grown := known | carried) != known:
                    seen[there] = grown
                    if there not in self.entries:
                        pending[there] = grown
        return {node: found for node, found in seen.items() if node in self.entries}

    @cached_property
    def _ways(self) -> tuple[dict[int, list[Crossing]], dict[int, list[Crossing]]]:
        """The crossings out of each node, and into it."""
        abstraction = self.abstraction
        out = {
            node: [Crossing.of(abstraction, node, abstraction.sets.where(guard), target) for guard, target in arcs]
            for node, arcs in abstraction.arcs.items()
        }
        into: dict[int, list[Crossing]] = {node: [] for node in out}
        for way in (way for ways in out.values() for way in ways):
            into[way.target].append(way)
        return out, into
