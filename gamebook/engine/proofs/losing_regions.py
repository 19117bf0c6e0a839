"""The losing regions of the flag abstraction: the inventories with which no win is reachable, and how they arise."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.sets import FlagSet, bits, charge, within_memory
from gamebook.engine.proofs.inventories import Inventories, Transition, able_to_reach
from gamebook.support.graphs import sccs

_WORK = 600_000


class LosingRegions:
    """Splits the inventories `held` at each section's entry step into `winning` and `losing`.

    The constructor and every method may raise BudgetExhausted.
    """

    def __init__(self, abstraction: FlagAbstraction, wins: Collection[int], held: Mapping[int, FlagSet]) -> None:
        self.abstraction, self.wins, self.none = abstraction, wins, abstraction.sets.none
        self.winning = able_to_reach(abstraction, wins, held)
        self.entries = dict.fromkeys(filter(abstraction.arcs.__contains__, abstraction.program.entries.values()))
        with within_memory():
            self.losing = {entry: held[entry] & ~self.winning[entry] for entry in self.entries}
        self._budget = Budget(_WORK)

    def falls(self) -> list[tuple[int, int, FlagSet, bool]]:
        """Each link from winning to losing: source, target, the losing arrivals, and whether all arrivals lose."""
        found = []
        with within_memory():
            risky = {entry for entry, some in self.losing.items() if some != self.none}
            near = self.abstraction.flow.leading_to(risky, self.entries)
            for source in self.entries:
                if self.abstraction.program.steps[source].exits[0] in near:
                    for target, some in self._across(source, self.winning[source]).items():
                        if (lost := some & self.losing[target]) != self.none:
                            found.append((source, target, lost, lost == some))
        return found

    def last_falls(self, entry: int) -> list[tuple[int, int]]:
        """The nearest links before a section by which a winning inventory becomes one that enters it losing."""
        level, seen, found = {entry: self.losing[entry]}, {entry: self.losing[entry]}, list[tuple[int, int]]()
        with within_memory():
            while level and not found:
                earlier: Inventories = {}
                for target, lost in level.items():
                    for source, some in self._across(target, lost, backwards=True).items():
                        if some & self.winning[source] != self.none:
                            found.append((source, target))
                        elif (new := some & self.losing[source] & ~seen.get(source, self.none)) != self.none:
                            seen[source] = seen.get(source, self.none) | new
                            earlier[source] = earlier.get(source, self.none) | new
                level = earlier
        return found

    def wanting(self, entry: int, lost: FlagSet, flags: int) -> int:
        """The `flags` that would make a `lost` inventory winning, alone or with others that never do harm."""
        sets, winning = self.abstraction.sets, self.winning_from_any[entry]
        helps, richer = {}, lost
        with within_memory():
            for bit in bits(flags & self.abstraction.flow.live[entry]):
                charge(self._budget, winning)
                if lost & sets.having(0, bit) == self.none:  # they all have it already
                    continue
                having, lacking = sets.before(winning, bit, 0), sets.before(winning, 0, bit)
                helps[bit] = having & ~lacking & sets.having(0, bit)
                if having != lacking and lacking & ~having == self.none:
                    richer |= sets.after(richer, bit, 0)
            return sum(bit for bit, saved in helps.items() if richer & saved != self.none)

    @cached_property
    def winning_from_any(self) -> Inventories:
        """Like `winning`, but also for the inventories that no play has."""
        everything = dict.fromkeys(self.abstraction.arcs, self.abstraction.sets.all)
        return able_to_reach(self.abstraction, self.wins, everything)

    def wander(self, entry: int, lost: FlagSet) -> int:
        """The most sections that a `lost` inventory may still read, this one included. An SCC counts as its size."""
        with within_memory():
            return next(length for length, some in self._by_length[entry] if some & lost != self.none)

    @cached_property
    def longest(self) -> dict[int, int]:
        """An upper bound on `wander`, as if each losing play could go wherever any of them can."""
        links, lengths = self._losing_links, dict[int, int]()
        for scc in self._sccs:
            beyond = (lengths[target] for entry in scc for target in links[entry] if target not in scc)
            lengths |= dict.fromkeys(scc, len(scc) + max(beyond, default=0))
        return lengths

    @cached_property
    def _losing_links(self) -> dict[int, set[int]]:
        with within_memory():
            losing = {entry: some for entry, some in self.losing.items() if some != self.none}
            return {entry: set(self._across(entry, some)) for entry, some in losing.items()}

    @cached_property
    def _sccs(self) -> list[set[int]]:
        """The SCCs of the links between losing sections, in reverse topological order."""
        return list(map(set, sccs(self._losing_links, self._losing_links.__getitem__)))

    @cached_property
    def _by_length(self) -> dict[int, list[tuple[int, FlagSet]]]:
        """For each section, its losing inventories by how long they may read on, longest first."""
        by_length: dict[int, list[tuple[int, FlagSet]]] = {entry: [] for entry in self._losing_links}
        scc_of = {entry: number for number, scc in enumerate(self._sccs) for entry in scc}
        queued: list[dict[int, Inventories]] = [defaultdict(dict) for _ in self._sccs]
        left = dict(self.losing)
        for number, scc in enumerate(self._sccs):
            queued[number][0] = {entry: self.losing[entry] for entry in sorted(scc)}
            for beyond, pending in sorted(queued[number].items(), reverse=True):
                length = beyond + len(scc)
                while pending:
                    entry = next(iter(pending))
                    if (new := pending.pop(entry) & left[entry]) == self.none:
                        continue
                    left[entry] &= ~new
                    by_length[entry].append((length, new))
                    for source, some in self._across(entry, new, backwards=True).items():
                        if entry in self._losing_links.get(source, ()):
                            queue = pending if source in scc else queued[scc_of[source]][length]
                            queue[source] = queue.get(source, self.none) | some
            queued[number].clear()
        return by_length

    def _across(self, entry: int, some: FlagSet, backwards: bool = False) -> Inventories:
        """The image of these inventories at each next section, or their preimage at each previous one."""
        arcs = self._transitions[backwards]
        seen: Inventories = {}
        pending = {entry: some}
        while pending:
            some = pending.pop(node := next(iter(pending)))
            charge(self._budget, some)
            for arc in arcs[node]:
                there, carried = (arc.source, arc.preimage(some)) if backwards else (arc.target, arc.image(some))
                known = seen.get(there, self.none)
                if (grown := known | carried) != known:
                    seen[there] = grown
                    if there not in self.entries:
                        pending[there] = grown
        return {node: found for node, found in seen.items() if node in self.entries}

    @cached_property
    def _transitions(self) -> tuple[dict[int, list[Transition]], dict[int, list[Transition]]]:
        """The transitions out of each node, and into it."""
        abstraction = self.abstraction
        out = {
            node: [Transition.of(abstraction, node, abstraction.sets.where(guard), target) for guard, target in arcs]
            for node, arcs in abstraction.arcs.items()
        }
        into: dict[int, list[Transition]] = {node: [] for node in out}
        for arc in (arc for arcs in out.values() for arc in arcs):
            into[arc.target].append(arc)
        return out, into
