"""Which counters are the axes of the grid, and what values each can take."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from gamebook.engine.machine import Machine
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.static.action_flags import action_only_flags
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Counters
from gamebook.engine.static.intervals import Interval, interval
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Assign, Enter, Throw
from gamebook.support.graphs import sccs

# Past the first, only counters that change within a fight or an action become axes.
_ROOMY, _MOST_CELLS = 6_000, 60_000
_ANY_WHOLE = Interval(-math.inf, math.inf)


class UnsuitedError(Exception):
    """The grid cannot answer this exactly, but spelling out the states may."""


class OutgrownError(UnsuitedError):
    """The book is too big for the grid, and so far too big to spell out."""


class Layout:
    """`axes` are slots, the outermost first. `story`, `gridded` and `kit` are masks that share out the variables.

    `looping` are the steps from which a play can come back by way of a section. `ranks` rise along the book, and
    are level in a loop; `places` rise there too, but for the steps at which it comes round.
    """

    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.program = flow, flow.program
        sheets = [counters for hero in heroes(Machine(flow)) for _, _, counters in hero.starts]
        self.places = {index: -place for place, index in enumerate(flow.order)}
        program, formulas = flow.program, flow.formulas
        self.ranks: dict[int, int] = {}
        self.looping: set[int] = set()
        busy: set[int] = set()
        for rank, part in enumerate(sccs([program.start], lambda index: program.steps[index].exits)):
            self.ranks |= dict.fromkeys(part, -rank)
            if len(part) > 1 or part[0] in program.steps[part[0]].exits:
                is_story = any(isinstance(program.steps[index], Enter) for index in part)
                (self.looping if is_story else busy).update(part)
        self.axes = self._pick_axes(sheets, busy | self.looping)
        self.cells = math.prod(span.high - span.low + 1 for span in self._spans(self.axes, _hulls(sheets)))
        self.story = formulas.all_flags & ~sum(program.flags[name] for name in action_only_flags(program.book))
        self.gridded = sum(map(formulas.counter_bit, self.axes))
        self.kit = formulas.everything & ~self.story & ~self.gridded

    def ranges(self, starts: Collection[Counters], kits: Iterable[Counters]) -> tuple[range, ...]:
        """For each axis, the values that plays from these starts can give it. The other counters are as in `kits`."""
        known = _hulls(kits) | {slot: held for slot, held in _hulls(starts).items() if slot in self.axes}
        spans = self._spans(self.axes, known)
        if any(math.isinf(_size(span)) or not span.whole for span in spans):
            raise UnsuitedError
        ranges = tuple(range(int(span.low), int(span.high) + 1) for span in spans)
        if math.prod(map(len, ranges)) > 4 * _MOST_CELLS:
            raise UnsuitedError
        return ranges

    @cached_property
    def _settings(self) -> dict[int, dict[e.Expr, list[int]]]:
        """For each slot, what it is set to during play, and where."""
        copies: dict[tuple[int, int], tuple[e.Expr, list[int]]] = {}
        for index in self.flow.order:
            step = self.program.steps[index]
            if isinstance(step, Assign | Throw) and not isinstance(step.source, Counter):
                value = step.value if isinstance(step, Assign) else e.Dice(step.count, step.sides)
                copies.setdefault((step.slot, id(value)), (value, []))[1].append(index)
        found: dict[int, dict[e.Expr, list[int]]] = {slot: {} for slot in self.program.slots.values()}
        for (slot, _), (value, steps) in copies.items():
            found[slot].setdefault(value, []).extend(steps)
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
        for is_quiet, *_, slot, size in sorted(wanted):
            if cells * size <= (_ROOMY if is_quiet else _MOST_CELLS):
                axes.append(slot)
                cells *= size
        # A cap that never changes is an axis of one value, so that heroes who differ in it share their plans.
        caps = [program.slots[initial_of(c.name).name] for c in program.book.counters if program.slots[c.name] in axes]
        axes += [slot for slot in caps if not self._settings[slot]]
        while fed := self._feeding(axes):
            axes = [slot for slot in axes if not fed & formulas.counter_bit(slot)]
        return axes

    def _feeding(self, axes: list[int]) -> int:
        """The axes from which a die, or a counter that is no axis, is worked out."""
        formulas, sources = self.flow.formulas, 0
        for slot, settings in self._settings.items():
            for value, steps in settings.items():
                is_live = any(
                    self.flow.live[self.program.steps[at].exits[0]] & formulas.counter_bit(slot) for at in steps
                )
                if is_live and (slot not in axes or isinstance(value, e.Dice)):
                    sources |= formulas.reads(value)
        return sources & sum(map(formulas.counter_bit, axes))

    def _spans(self, slots: list[int], known: Mapping[int, Interval]) -> list[Interval]:
        declared = {counter.name for counter in self.program.book.counters}
        caps = {initial_of(name).name for name in declared}

        def sweep(held: dict[int, Interval]) -> dict[int, Interval]:
            def value_of(name: str) -> Interval:
                slot = self.program.slots[name]
                return held[slot] if slot in held else known[slot] if name in caps else _ANY_WHOLE

            found = {slot: known[slot] for slot in slots}
            for slot in slots:
                for value in self._settings[slot]:
                    found[slot] = found[slot].hull(interval(value, value_of))
            return found

        held = {slot: known[slot] for slot in slots}
        while (grown := {slot: span.hull(held[slot]) for slot, span in sweep(held).items()}) != held:
            held = {slot: held[slot].widened_to(grown[slot]) for slot in slots}
        return list(sweep(sweep(held)).values())  # the clamps bring back what was widened too far


def _size(span: Interval) -> float:
    """Infinite also where its values are too big for a machine's numbers."""
    return math.inf if max(-span.low, span.high) > 2**53 else float(span.high - span.low + 1)


def _hulls(sheets: Iterable[Counters]) -> dict[int, Interval]:
    columns = enumerate(zip(*sheets, strict=True))
    return {slot: Interval(min(all_), max(all_), all(v.denominator == 1 for v in all_)) for slot, all_ in columns}


def _keeps_whole(value: e.Expr) -> bool:
    return interval(value, lambda name: _ANY_WHOLE).whole
