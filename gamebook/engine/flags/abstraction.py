"""The flag abstraction of a program: flags are exact, and dice and counters may take any value.

It over-approximates: every real play is one of its paths, so what it cannot reach is proved unreachable.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, partial
from operator import itemgetter

from gamebook.engine.flags.bit_blasting import has_digits
from gamebook.engine.flags.sets import FlagSet, FlagSets
from gamebook.engine.static.action_flags import action_only_flags
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Formula
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.rules.steps import Assign, Mark, is_never
from gamebook.support.graphs import postorder, sccs

_SHORT_RUN = 4  # steps without a fork that are quicker to walk again than to remember
# An arc's source, and the preimage along it.
_ReverseArc = tuple[int, Callable[[FlagSet], FlagSet]]


class FlagAbstraction:
    """A graph whose nodes are the `landmarks` and the steps that change a flag, test one, or take health.

    `arcs` gives each node's (guard, target) pairs; `marks` the flags that it gains and loses before them; `damage` the
    health that it takes, or 1 if that varies. `order` is a postorder. A plan lists only `waypoints`: the landmarks and
    the marks. If the program `has_digits` for its counters, the abstraction is exact.
    """

    def __init__(self, flow: Dataflow, landmarks: Collection[int]) -> None:
        self.flow, self.program = flow, flow.program
        self.sets = FlagSets(self.program)
        self.has_digits = has_digits(self.program)
        ignored = () if self.has_digits else action_only_flags(self.program.book)
        self.flags = flow.formulas.all_flags & ~sum(self.program.flags[name] for name in ignored)
        self.marks: dict[int, tuple[int, int]] = {}
        self._branches: set[int] = set()
        self.damage: dict[int, int] = {}
        fatal = {counter.name for counter in self.program.book.counters if counter.fatal}
        for index in flow.order:
            step = self.program.steps[index]
            if isinstance(step, Mark):
                relevant = self.flags & flow.live[step.exits[0]]
                if (step.gain | step.lose) & relevant:
                    self.marks[index] = step.gain & relevant, step.lose & relevant
            elif flow.tested[index] & self.flags:
                self._branches.add(index)
            elif isinstance(step, Assign) and isinstance(change := step.source, s.Change):
                amount = int(change.value.value) if isinstance(change.value, e.Number) else 1
                is_health = change.counter.name in fatal and step.slot == self.program.slots.get(change.counter.name)
                if is_health and change.operator == "-=" and amount > 0:
                    self.damage[index] = amount
        self.waypoints = {*landmarks, *self.marks}
        self._nodes = {self.program.start, *self.waypoints, *self._branches, *self.damage}
        self._reverse_arcs: tuple[int, dict[int, list[_ReverseArc]]] | None = None
        self._beyond: dict[int, list[int]] = {}
        self.arcs: dict[int, list[tuple[e.Expr, int]]] = {}
        self.order = postorder(self.program.start, self._explore)

    @cached_property
    def loops(self) -> list[set[int]]:
        """The SCCs that have a cycle."""
        return [set(scc) for scc in self._sccs if len(scc) > 1 or any(to == scc[0] for _, to in self.arcs[scc[0]])]

    @cached_property
    def _sccs(self) -> list[list[int]]:
        targets = {node: [target for _, target in arcs] for node, arcs in self.arcs.items()}
        return list(sccs(targets, targets.__getitem__))

    @cached_property
    def may_hold(self) -> dict[int, int]:
        """For each node, the flags that can have been gained on the way to it."""
        held = dict.fromkeys(self.order, 0)
        for scc in reversed(self._sccs) if self.marks else ():
            onward = 0
            for node in scc:
                onward |= held[node] | self.marks.get(node, (0, 0))[0]
            for node in scc:
                for _, target in self.arcs[node]:
                    held[target] |= onward
        return held

    def reverse_arcs(self, tracked: int) -> dict[int, list[_ReverseArc]]:
        """The arcs into each node, projected onto the `tracked` flags. The last result is cached."""
        if self._reverse_arcs is None or self._reverse_arcs[0] != tracked:
            into: dict[int, list[_ReverseArc]] = {node: [] for node in self.arcs}
            preimage = cache(partial(self._preimage, tracked))  # most arcs test nothing and change nothing
            for source, arcs in self.arcs.items():
                for guard, node in arcs:
                    into[node].append((source, preimage(guard, *self._changes(source, guard, node))))
            self._reverse_arcs = tracked, into
        return self._reverse_arcs[1]

    def _changes(self, source: int, guard: e.Expr, node: int) -> tuple[int, int]:
        """The flags that an arc gains and loses.

        Those that cannot be held yet count as lost, which keeps the sets as small in a long book as in a short one.
        """
        gain, lose = self.marks.get(source, (0, 0))
        matter = self.may_hold[node] & self.flow.live[node] | self.flow.formulas.reads(guard)
        return gain, lose | matter & ~self.may_hold[source] & ~gain

    def _preimage(self, tracked: int, guard: e.Expr, gain: int, lose: int) -> Callable[[FlagSet], FlagSet]:
        opens = self.sets.where(self.flow.formulas.weaken(guard, tracked))
        return self.sets.projection(opens & self.sets.having(gain & tracked, lose & tracked), (gain | lose) & tracked)

    def within_reach(self, avoid: Collection[int] = (), banned: int = 0) -> set[int]:
        """The nodes reachable in the delete relaxation, never gaining a `banned` flag. No play reaches another."""
        held, seen = 0, {self.program.start}
        pending = [self.program.start]
        blocked: list[tuple[Formula | None, int]] = []
        while pending:
            while pending:
                node = pending.pop()
                held |= self.marks.get(node, (0, 0))[0] & ~banned
                for holds, target in self._relaxed_arcs[node]:
                    if target not in seen and target not in avoid:
                        if holds is None or holds(held, ()):
                            seen.add(target)
                            pending.append(target)
                        else:
                            blocked.append((holds, target))
            blocked = [(holds, target) for holds, target in blocked if target not in seen]
            pending = list({target for holds, target in blocked if holds and holds(held, ())})
            seen.update(pending)
        return seen

    @cached_property
    def _relaxed_arcs(self) -> dict[int, list[tuple[Formula | None, int]]]:
        def compiled(guard: e.Expr) -> Formula | None:
            relaxed = delete_relaxation(guard)
            return None if relaxed == e.TRUE else self.flow.formulas.compile(relaxed)

        return {node: [(compiled(guard), target) for guard, target in arcs] for node, arcs in self.arcs.items()}

    def _explore(self, node: int) -> Iterator[int]:
        """Record the node's arcs, and return their targets."""
        exits = self.program.steps[node].exits
        arcs = self.arcs[node] = []
        for following, guard in zip(exits, self.flow.guards[node], strict=True):
            # A lone exit is tested earlier.
            guard = self.flow.formulas.weaken(guard, self.flags) if len(exits) > 1 else e.TRUE
            if not is_never(guard):
                for target in self._nodes_beyond(following):
                    arcs.append((guard, target))
        return map(itemgetter(1), arcs)

    def _nodes_beyond(self, first: int) -> list[int]:
        """The first node on each path from a step, which may be the step itself."""
        steps = self.program.steps
        for _ in range(_SHORT_RUN):
            if first in self._nodes:
                return [first]
            if len(exits := steps[first].exits) != 1:
                break
            first = exits[0]
        if first not in self._beyond:
            found, seen, pending = [], set(), [first]
            while pending:
                index = pending.pop()
                if index not in seen:
                    seen.add(index)
                    if index in self._nodes:
                        found.append(index)
                    else:
                        pending += [then for _, then in reversed(self.flow.ways(index))]
            self._beyond[first] = found
        return self._beyond[first]


def delete_relaxation(guard: e.Expr, wanted: bool = True) -> e.Expr:
    """The delete relaxation of a guard: every test but that a flag is held is taken as met."""
    if isinstance(guard, e.Op) and guard.op in e.LOGIC:
        return e.apply(guard.op, *[delete_relaxation(arg, wanted != (guard.op == "not")) for arg in guard.args])
    if isinstance(guard, e.Number) or (isinstance(guard, e.Flag) and wanted):
        return guard
    return e.TRUE if wanted else e.FALSE
