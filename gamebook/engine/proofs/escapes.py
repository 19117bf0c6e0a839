"""Narrows down, statically, the loops in which a play could be trapped.

A play that can never stop ends in a bottom SCC of the state graph. No step from which a play can surely leave a loop is
in one.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress

from gamebook.engine.budget import BudgetExhausted
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.inventories import able_to_reach
from gamebook.engine.static.intervals import ANYTHING, MAYBE, NO, YES, Bound, Interval, interval
from gamebook.model import expressions as e
from gamebook.model.book import Book, with_constants
from gamebook.model.statements import Action, AnyPart, Change, Fight, If, moved_by, nested
from gamebook.rules.steps import Assign, Begin, Branch, Decide, Enter, Stop, Throw, is_arrival
from gamebook.support.graphs import postorder, sccs

Region = frozenset[int]
_FLAGS_TO_ENUMERATE = 4
_PASSES_OVER_FLAGS = 4
_MANY_ROUNDS = 10**9


class Escapes:
    """The step graph for finding traps. `exits` are the feasible exits, actions aside; `_sure` are always open."""

    def __init__(self, coverage: Coverage) -> None:
        self.coverage, self.bounds, self.flow = coverage, coverage.bounds, coverage.flow
        self.program, self.steps = coverage.program, coverage.program.steps
        fights = {index: self.steps[index].source for index in coverage.search.fights}
        self._endless_fights = {i for i, own in fights.items() if isinstance(own, Fight) and self._may_never_end(own)}
        self._ending_fights = [index for index in fights if index not in self._endless_fights]
        self.exits: list[list[int]] = []
        self._sure: list[list[int]] = []
        for index, step in enumerate(self.steps):
            if len(step.exits) < 2 or self.is_menu(index):
                self.exits.append([after for after in step.exits[:1] if after not in coverage.ruled_out])
                self._sure.append([])
                continue
            edges = [
                (after, self.bounds.of(guard)) for after, guard in zip(step.exits, self.flow.guards[index], strict=True)
            ]
            self.exits.append([after for after, holds in edges if holds != NO and after not in coverage.ruled_out])
            self._sure.append([after for after, holds in edges if holds == YES])

    def is_menu(self, index: int) -> bool:
        step = self.steps[index]
        return isinstance(step, Decide) and step.kind == "action"

    def only_kills(self, index: int) -> bool:
        """Whether the hero either dies of this step or reads on the same way: a plain fight, or a fatal counter."""
        step = self.steps[index]
        if isinstance(step.source, Fight):
            fight = step.source
            return not (fight.escape or fight.until or fight.each_round or self._may_never_end(fight))
        if not isinstance(step, Branch) or isinstance(step.source, If):
            return False
        return isinstance(last := self.steps[step.exits[1]], Stop) and last.outcome == "death"

    def _may_never_end(self, fight: Fight) -> bool:
        """A rule set guarantees that a fight can end, but not one in which blows do less, or the hero is healed.

        Even that one ends if its `until` holds once enough rounds have passed.
        """
        book = self.program.book

        def heals(part: AnyPart) -> bool:
            only_harms = isinstance(part, Change) and part.operator == "-=" and _least(book, part.value) >= 0
            return not only_harms and any(own.fatal and e.Count(own.name) in moved_by(part) for own in book.counters)

        if fight.until and _least(book, fight.until, rounds=_MANY_ROUNDS) > 0:
            return False
        factors = [m.value for m in fight.modifiers if m.kind in ("deals", "takes") and m.rounds is None]
        return any(_least(book, factor) < 1 for factor in factors) or any(map(heals, nested([fight])))

    def visits_with_endless_fights(self) -> list[Region]:
        """The steps of each section that has a fight which may never end."""

        def within_visit(index: int) -> list[int]:
            return [a for a in self.exits[index] if not isinstance(self.steps[a], Enter | Stop) and not self.is_menu(a)]

        sections = dict.fromkeys(self.steps[index].section for index in sorted(self._endless_fights))
        return [frozenset(postorder(self.program.entries[id], within_visit)) for id in sections if id is not None]

    def candidate_loops(self) -> Iterator[Region]:
        """The loops that neither the step graph nor the flag abstraction proves can be left."""
        pending = [(loop, 0) for loop in self.loops_in(postorder(self.program.start, self.exits.__getitem__))]
        for loop, passes in pending:
            if passes < _PASSES_OVER_FLAGS and (left := self._left_whatever_is_held(loop)):
                pending += [(inner, passes + 1) for inner in self.loops_in(loop - left)]
            else:
                yield loop

    def loops_in(self, region: Collection[int]) -> list[Region]:
        """The SCCs with a section or a scene that remain after repeatedly removing the steps that can surely leave."""
        loops: list[Region] = []
        pending = [frozenset(region)]
        while pending:
            whole = pending.pop()
            rest = self._not_sure_to_leave(whole)
            graph = {index: rest.intersection(self.exits[index]) for index in rest}
            for scc in map(frozenset, sccs(graph, graph.__getitem__)):
                if len(scc) > 1 and any(is_arrival(self.steps[index]) for index in scc):
                    (loops if scc == whole else pending).append(scc)
        return sorted(loops, key=min)

    def with_actions(self, loop: Region) -> Region:
        def within_action(index: int) -> list[int]:
            return [a for a in self.steps[index].exits if a not in loop and not isinstance(self.steps[a], Stop)]

        return loop.union(*(postorder(index, within_action) for index in loop if self.is_menu(index)))

    def decreasing_counters(self, loop: Region) -> dict[int, tuple[Region, e.Rational | None]]:
        """For each counter that the loop only lowers: the steps that do, and its min, or None if that is death."""
        decreasing = {}
        assignments = [(index, step) for index in loop if isinstance(step := self.steps[index], Assign | Throw)]
        for counter in self.program.book.counters:
            slot = self.program.slots[counter.name]
            own = {index: step for index, step in assignments if step.slot == slot}
            if own and all(isinstance(step, Assign) and self.bounds.change(step).high < 0 for step in own.values()):
                floor = self.program.book.params[m.name] if isinstance(m := counter.minimum, e.Param) else None
                if isinstance(counter.minimum, e.Number):
                    floor = counter.minimum.value
                if counter.fatal or floor is not None:
                    decreasing[slot] = frozenset(own), None if counter.fatal else floor
        return decreasing

    def _not_sure_to_leave(self, region: Region) -> set[int]:
        rest = set(region)
        ends = {index: self._fight_ends(index) for index in self._ending_fights if index in region}
        fights_before: dict[int, list[int]] = {}
        for fight, after_it in ends.items():
            for index in after_it:
                fights_before.setdefault(index, []).append(fight)
        pending = list(region)
        while pending:
            index = pending.pop()
            if index in rest and (
                rest.isdisjoint(ends.get(index, self.exits[index]))
                or not rest.issuperset(self._sure[index])
                or rest.isdisjoint(self.exits[index])
            ):
                rest.remove(index)
                pending += [*self.program.predecessors[index], *fights_before.get(index, ())]
        return rest

    def _fight_ends(self, first: int) -> list[int]:
        """The steps that can follow a fight."""
        fight = self.steps[first].source
        passed = postorder(first, lambda index: self.exits[index] if self.steps[index].source is fight else ())
        return [index for index in passed if self.steps[index].source is not fight]

    def _left_whatever_is_held(self, loop: Region) -> set[int]:
        """The sections from which flags alone lead out of the loop, for every inventory that can be there."""
        abstraction, tested = self.coverage.search.abstraction, 0
        for index in loop:
            tested |= self.flow.tested[index] & abstraction.flags
        if tested.bit_count() <= _FLAGS_TO_ENUMERATE or not (held := self.coverage.inventories):
            return set()
        begins = (index for index in abstraction.arcs if isinstance(self.steps[index], Begin))
        barred = {index for index in begins if isinstance(self.steps[index].source, Action)}
        for index in loop:
            step = self.steps[index]
            if self.flow.tested[index] & ~abstraction.flags and not self.is_menu(index) and not self.only_kills(index):
                if isinstance(step, Decide) and step.kind in ("choice", "may"):
                    reads = map(self.flow.formulas.reads, step.guards)
                    barred.update(to for to, read in zip(step.exits, reads, strict=True) if read & ~abstraction.flags)
                else:
                    barred.add(self.program.entries[step.section or ""])
        inside = self.with_actions(loop) | barred | set(self.coverage.search.faults)
        outside = {target for node in loop & abstraction.arcs.keys() for _, target in abstraction.arcs[node]} - inside
        with suppress(BudgetExhausted):
            able = able_to_reach(abstraction, outside, held, barred)
            return {index for index in loop if isinstance(self.steps[index], Enter) and able[index] == held[index]}
        return set()


def _least(book: Book, written: e.Expr, rounds: int = 0) -> Bound:
    """A lower bound on an expression as the book writes it, in any state after this many rounds of a fight."""
    known = {"rounds": Interval(rounds, math.inf), "dice": Interval(0, math.inf), "truth": MAYBE, "other": ANYTHING}

    def kind(leaf: e.Expr) -> e.Expr:
        if isinstance(leaf, e.Number):
            return leaf
        if leaf == e.Word("rounds"):
            return e.Count("rounds")
        return e.Count("dice" if isinstance(leaf, e.Dice) else "truth" if e.is_condition(leaf) else "other")

    return interval(e.substitute(with_constants(written, book.params), kind), known.__getitem__).low
