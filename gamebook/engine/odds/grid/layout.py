"""Which counters are the axes of the grid, and what values each can take."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, reduce

from gamebook.engine.machine import Machine
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.rare_exits import with_rare_exits
from gamebook.engine.static.action_flags import action_only_flags
from gamebook.engine.static.dataflow import Dataflow, setters
from gamebook.engine.static.formulas import Counters
from gamebook.engine.static.intervals import Interval, interval, widen_and_narrow
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Enter
from gamebook.support.graphs import sccs

# Past the first, only counters that change within a fight or an action become axes.
_FEW_CELLS, _MOST_CELLS = 6_000, 60_000
_MOST_CASES = 400  # into which one assignment is split
_ANY_WHOLE = Interval(-math.inf, math.inf)


class UnsuitedError(Exception):
    """The grid cannot answer this exactly, but the explicit solver may."""


class OutgrownError(UnsuitedError):
    """The book is too big for the grid, and so far too big for the explicit solver."""


class Layout:
    """Divides the variables into three masks: `story` flags, `gridded` counters and the `side` state.

    `axes` are the gridded slots, outermost first. `ranks` orders the steps' SCCs topologically, and `places` the steps
    in reverse postorder. `looping` are the steps in an SCC that enters a section. `cases` has the values of each
    axis that is copied into the side state: such an assignment is split into a case for each.
    """

    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.program = flow, flow.program
        sheets = [counters for hero in heroes(Machine(flow)) for _, _, counters in hero.starts]
        self.places = {index: -place for place, index in enumerate(flow.order)}
        program, formulas = flow.program, flow.formulas
        self.ranks: dict[int, int] = {}
        self.looping: set[int] = set()
        inner_loops: set[int] = set()
        for rank, scc in enumerate(sccs([program.start], lambda index: program.steps[index].exits)):
            self.ranks |= dict.fromkeys(scc, -rank)
            if len(scc) > 1 or scc[0] in program.steps[scc[0]].exits:
                is_story = any(isinstance(program.steps[index], Enter) for index in scc)
                (self.looping if is_story else inner_loops).update(scc)
        self.axes = self._pick_axes(sheets, inner_loops | self.looping)
        copied = flow.formulas.slots_in(self._feeding(self.axes, {}))
        self.cases = {slot: self._values_ever(slot, _hulls(sheets)) for slot in copied}
        self.cells = math.prod(span.high - span.low + 1 for span in self._spans(self.axes, _hulls(sheets)))
        self.story = formulas.all_flags & ~sum(program.flags[name] for name in action_only_flags(program.book))
        self.gridded = sum(map(formulas.counter_bit, self.axes))
        self.side = formulas.everything & ~self.story & ~self.gridded

    def ranges(self, starts: Collection[Counters], others: Iterable[Counters]) -> tuple[range, ...]:
        """Each axis's values in plays from `starts`, with other counters as in `others`. May raise UnsuitedError."""
        known = _hulls(others) | {slot: held for slot, held in _hulls(starts).items() if slot in self.axes}
        spans = self._spans(self.axes, known)
        if any(math.isinf(_size(span)) or not span.whole for span in spans):
            raise UnsuitedError
        ranges = tuple(range(int(span.low), int(span.high) + 1) for span in spans)
        if math.prod(map(len, ranges)) > 4 * _MOST_CELLS:
            raise UnsuitedError
        if any(not set(ranges[self.axes.index(slot)]).issubset(cases) for slot, cases in self.cases.items()):
            raise UnsuitedError
        return ranges

    @cached_property
    def _settings(self) -> dict[int, dict[e.Expr, list[int]]]:
        """For each slot, what it is set to during play, and where."""
        found: dict[int, dict[e.Expr, list[int]]] = {slot: {} for slot in self.program.slots.values()}
        for (slot, value), steps in setters(self.program).items():
            if at := [i for i in steps if i in self.places and not isinstance(self.program.steps[i].source, Counter)]:
                found[slot][value] = at
        return found

    def _pick_axes(self, sheets: Collection[Counters], cycling: set[int]) -> list[int]:
        program, formulas, known = self.program, self.flow.formulas, _hulls(sheets)
        wanted = []
        for counter in program.book.counters:
            slot = program.slots[counter.name]
            bit, settings = formulas.counter_bit(slot), self._settings[slot]
            shifts = [at for value, steps in settings.items() if formulas.reads(value) & bit for at in steps]
            shifts = [at for at in shifts if self.flow.live[at] & bit]
            [span] = self._spans([slot], known)
            if shifts and span.whole and all(map(_keeps_whole, settings)):
                inner = sum(at in cycling and at not in self.looping for at in shifts) or counter.fatal
                wanted.append((not inner, not counter.fatal, -len(settings), slot, _size(span)))
        axes, cells = [], 1.0
        for is_seldom, *_, slot, size in sorted(wanted):
            if cells * size <= (_FEW_CELLS if is_seldom else _MOST_CELLS):
                axes.append(slot)
                cells *= size
        # A cap that never changes is an axis of one value, so that heroes who differ in it share their plans.
        caps = [program.slots[initial_of(c.name).name] for c in program.book.counters if program.slots[c.name] in axes]
        axes += [slot for slot in caps if not self._settings[slot]]
        # An axis that seldom changes costs little in the side state. The others are worth a split.
        copied = formulas.slots_in(self._feeding(axes, {}))
        busy = [slot for is_seldom, *_, slot, _ in wanted if not is_seldom and slot in copied]
        cases = {slot: self._values_ever(slot, known) for slot in busy}
        while fed := self._feeding(axes, cases):
            axes = [slot for slot in axes if not fed & formulas.counter_bit(slot)]
        return axes

    def _feeding(self, axes: list[int], cases: Mapping[int, range]) -> int:
        """A mask of the axes that a throw reads, or an assignment to the side state that cannot be split by `cases`."""
        formulas, live, sources = self.flow.formulas, self.flow.live, 0
        gridded = sum(map(formulas.counter_bit, axes))
        for slot, settings in self._settings.items():
            for value, steps in settings.items():
                is_live = any(live[self.program.steps[at].exits[0]] & formulas.counter_bit(slot) for at in steps)
                if is_live and (slot not in axes or isinstance(value, e.Dice)):
                    read = formulas.reads(value) & gridded
                    split = {axis: cases[axis] for axis in cases if read & formulas.counter_bit(axis) and cases[axis]}
                    is_few = split and math.prod(map(len, split.values())) <= _MOST_CASES
                    if is_few and not isinstance(value, e.Dice) and self._is_rare(slot, value, gridded):
                        read &= ~sum(map(formulas.counter_bit, split))
                    sources |= read
        return sources

    def _is_rare(self, slot: int, value: e.Expr, gridded: int) -> bool:
        """Whether this assignment is in no fight's rounds and no action, and adds nothing up on a loop of sections."""
        flow, steps = self.flow, self._settings[slot][value]
        is_total = flow.dependency_closure(flow.formulas.reads(value) & ~gridded) & flow.formulas.counter_bit(slot)
        return self.repeated.isdisjoint(steps) and (not is_total or self.looping.isdisjoint(steps))

    @cached_property
    def rare(self) -> frozenset[int]:
        """The steps of loops in which value iteration could stop too soon."""
        return with_rare_exits(self.flow)

    @cached_property
    def repeated(self) -> set[int]:
        """The steps on a cycle that enters no section."""
        steps = self.program.steps
        found = sccs(self.flow.order, lambda at: () if isinstance(steps[at], Enter) else steps[at].exits)
        return {at for scc in found if len(scc) > 1 for at in scc}

    def _values_ever(self, slot: int, known: Mapping[int, Interval]) -> range:
        """An axis's values for any hero, if each statement that moves its cap runs once. Empty if they are too many."""
        name = list(self.program.slots)[slot]
        cap = self.program.slots[cap_name := initial_of(name).name]
        held = {cap_name: known[cap]}
        for value, steps in self._settings[cap].items():
            for _ in {id(self.program.steps[at].source) for at in steps}:
                held[cap_name] = held[cap_name].hull(interval(value, lambda name: held.get(name, _ANY_WHOLE)))
        [span] = self._spans([slot], {**known, cap: held[cap_name]})
        return range(int(span.low), int(span.high) + 1) if _size(span) <= _MOST_CASES else range(0)

    def _spans(self, slots: list[int], known: Mapping[int, Interval]) -> list[Interval]:
        caps = {initial_of(counter.name).name for counter in self.program.book.counters}

        def transfer(held: list[Interval]) -> list[Interval]:
            def value_of(name: str) -> Interval:
                slot = self.program.slots[name]
                match list(self._settings[slot]):
                    case [e.Count(original)] if slot not in slots and self.program.slots[original] in slots:
                        slot = self.program.slots[original]  # it only ever holds a copy
                return held[slots.index(slot)] if slot in slots else known[slot] if name in caps else _ANY_WHOLE

            values = [[interval(value, value_of) for value in self._settings[slot]] for slot in slots]
            return [reduce(Interval.hull, its, known[slot]) for slot, its in zip(slots, values, strict=True)]

        return widen_and_narrow(transfer, [known[slot] for slot in slots], delay=0, narrowings=2)


def _size(span: Interval) -> float:
    """How many whole values an interval has; infinite if they are too big for a float to hold exactly."""
    return math.inf if max(-span.low, span.high) > 2**53 else float(span.high - span.low + 1)


def _hulls(sheets: Iterable[Counters]) -> dict[int, Interval]:
    columns = enumerate(zip(*sheets, strict=True))
    return {slot: Interval(min(all_), max(all_), all(v.denominator == 1 for v in all_)) for slot, all_ in columns}


def _keeps_whole(value: e.Expr) -> bool:
    return interval(value, lambda name: _ANY_WHOLE).whole
