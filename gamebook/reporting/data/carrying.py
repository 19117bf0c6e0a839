"""What a reader must carry to win from each section, and where a doomed one went wrong."""

from dataclasses import dataclass
from functools import cache

import networkx as nx

from gamebook.analyses.common.reliance import own_flags
from gamebook.engine.budget import BudgetExhausted
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.flags.sets import FlagSet, bits, within_memory
from gamebook.engine.proofs.inventories import reachable
from gamebook.engine.proofs.losing_regions import LosingRegions
from gamebook.model.names import in_order, natural_key
from gamebook.reporting.data.missing import Missing
from gamebook.rules.steps import Contest, Throw

_MOST_NODES = 20_000  # for the whole page
_MOST_OPTIONS = 4


@dataclass(frozen=True)
class Needs:
    """No win from a section is left to a reader who enters it without all of `have`, or with any of `lack`.

    One of the `options` must hold too, if there are any: each is more to have and to lack. None is too many to list.
    `found_at` has each flag that matters, with the earlier sections that give it. `root` is its node in `Carrying`.
    That much is enough, unless it ignores dice and counters that lie ahead, or what the book remembers unseen.
    """

    have: list[str]
    lack: list[str]
    options: list[tuple[list[str], list[str]]] | None
    found_at: dict[str, list[str]]
    root: int
    ignores_numbers: bool
    ignores_history: bool


@dataclass(frozen=True)
class Doom:
    """Why no reader wins from a section. If it `has_way` to a win for some inventory, readers come `wanting` flags.

    `turnings` are the nearest links by which a reader who comes here lost the last chance.
    """

    has_way: bool
    wanting: list[str]
    turnings: list[tuple[str, str]]


@dataclass(frozen=True)
class Carrying:
    """What each section asks of a reader's inventory, where dice and counters fall at will.

    `nodes` are a shared binary decision diagram: a flag, the node if it is held, and the node if not.
    They are numbered from 2; 0 is no win, and 1 a win.
    """

    nodes: list[tuple[str, int, int]]
    needs: dict[str, Needs]
    dooms: dict[str, Doom]


def carrying(compiled: CompiledBook) -> Carrying | Missing:
    try:
        with within_memory():
            return _Study(compiled).result()
    except BudgetExhausted:
        return Missing("the book has too many inventories")


class _Study:
    def __init__(self, compiled: CompiledBook) -> None:
        self.program, self.graph, flow = compiled.program, compiled.graph, compiled.flow
        abstraction = compiled.search.abstraction
        self.sets, self.flags, self.own = abstraction.sets, abstraction.flags, own_flags(self.program)
        self.held = reachable(abstraction)
        self.regions = LosingRegions(abstraction, compiled.search.wins, self.held)
        self.ids = {entry: section for section, entry in self.program.entries.items()}
        self.names = {bit: name for name, bit in self.program.flags.items()}
        numeric = [
            index
            for index in flow.order
            if isinstance(self.program.steps[index], Throw | Contest) or flow.tested[index] & ~self.flags
        ]
        self.before_numbers = flow.leading_to(numeric, ())
        self.nodes: list[tuple[str, int, int]] = []
        self._numbers = {self.sets.none: 0, self.sets.all: 1}
        self._beyond = cache(lambda section: nx.descendants(self.graph, section))
        self._sources: dict[str, list[str]] = {}
        for section, gains in self.graph.nodes(data="gains"):
            for name in gains:
                self._sources.setdefault(name, []).append(section)

    def result(self) -> Carrying:
        needs, dooms = {}, {}
        for entry in self.regions.entries:
            if self.regions.winning[entry] != self.sets.none:
                needs[self.ids[entry]] = self._needs(entry)
            elif self.held[entry] != self.sets.none:
                dooms[self.ids[entry]] = self._doom(entry)
        return Carrying(self.nodes, needs, dooms)

    def _needs(self, entry: int) -> Needs:
        sets, held, wins = self.sets, self.held[entry], self.regions.winning_from_any[entry]
        if wins.node_count() > _MOST_NODES:
            raise BudgetExhausted
        wins = sets.before(wins, 0, self._in_none(held, sets.support(wins)))
        is_whole = True
        if unseen := sets.support(wins) & ~self.own:
            possible = sets.forget(held, self.flags & ~unseen)
            wins, losses = sets.forget(wins & possible, unseen), sets.forget(~wins & possible, unseen)
            is_whole = wins & losses == sets.none
        matter = sets.support(wins)
        have, lack = self._in_all(wins, matter), self._in_none(wins, matter)
        return Needs(
            have=self._named(have),
            lack=self._named(lack),
            options=self._options(sets.before(wins, have, lack)),
            found_at={name: self._found_before(name, self.ids[entry]) for name in self._named(matter)},
            root=self._number(wins),
            ignores_numbers=entry in self.before_numbers,
            ignores_history=not is_whole,
        )

    def _options(self, wins: FlagSet) -> list[tuple[list[str], list[str]]] | None:
        """A cover by prime implicants, as flags held and lacked; None if it takes too many to list."""
        sets, left, options = self.sets, wins, list[tuple[list[str], list[str]]]()
        while wins != sets.all and left != sets.none:
            if len(options) == _MOST_OPTIONS:
                return None
            have, lack, rest = 0, 0, left
            while halves := rest.cofactors():
                bit = 1 << (rest.node_var() or 0)
                if halves[0] == sets.none:
                    lack, rest = lack | bit, halves[1]
                else:
                    have, rest = have | bit, halves[0]
            for bit in bits(have | lack):
                if sets.having(have & ~bit, lack & ~bit) & ~wins == sets.none:
                    have, lack = have & ~bit, lack & ~bit
            options.append((self._named(have), self._named(lack)))
            left &= ~sets.having(have, lack)
        return options

    def _doom(self, entry: int) -> Doom:
        sets, held, wins = self.sets, self.held[entry], self.regions.winning_from_any[entry]
        has_way, matter = wins != sets.none, sets.support(wins) & self.own
        wanting = self._in_all(wins, matter) & self._in_none(held, matter)
        if matter and not wanting:  # no one flag is to blame for everybody
            wanting = self.regions.wanting(entry, held, matter)
        turnings = [(self.ids[source], self.ids[target]) for source, target in self.regions.last_falls(entry)]
        return Doom(has_way, self._named(wanting), sorted(turnings, key=lambda link: [*map(natural_key, link)]))

    def _in_all(self, some: FlagSet, flags: int) -> int:
        return sum(bit for bit in bits(flags) if some & self.sets.having(0, bit) == self.sets.none)

    def _in_none(self, some: FlagSet, flags: int) -> int:
        return sum(bit for bit in bits(flags) if some & self.sets.having(bit) == self.sets.none)

    def _found_before(self, name: str, section: str) -> list[str]:
        return in_order(source for source in self._sources.get(name, ()) if section in self._beyond(source))

    def _named(self, mask: int) -> list[str]:
        return in_order(self.names[bit] for bit in bits(mask))

    def _number(self, root: FlagSet) -> int:
        """Adds the diagram's nodes to those that the page will carry, children first."""
        pending = [root]
        while pending:
            node = pending.pop()
            if node in self._numbers or not (halves := node.cofactors()):
                continue
            if new := [half for half in halves if half not in self._numbers]:
                pending += [node, *new]
                continue
            if len(self.nodes) == _MOST_NODES:
                raise BudgetExhausted
            self._numbers[node] = len(self._numbers)
            name = self.names[1 << (node.node_var() or 0)]
            self.nodes.append((name, self._numbers[halves[0]], self._numbers[halves[1]]))
        return self._numbers[root]
