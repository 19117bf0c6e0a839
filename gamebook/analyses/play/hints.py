"""The best reader's chance of winning after each answer, for the hero that was rolled."""

from dataclasses import replace
from fractions import Fraction

from gamebook.analyses.common.solved import Solved
from gamebook.analyses.play.menu import Menu, MenuItem
from gamebook.analyses.play.stepper import Position, Stepper
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Hero
from gamebook.engine.odds.solvers import solver_for
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Decide


class Hints:
    """Solves the very program that is being played. Raises GamebookError, now or later, if that can't be done."""

    def __init__(self, compiled: CompiledBook, stepper: Stepper, rolled: MachineState, memory_bytes: int) -> None:
        self._stepper, machine = stepper, stepper.machine
        stats = {name: rolled[2][machine.program.slots[name]] for name in stat_names(machine.program.book)}
        hero = Hero(stats, Fraction(1), {machine.canonical(*rolled): Fraction(1)})
        self._solved = Solved(compiled, machine, hero, solver_for(machine.flow, "best", memory_bytes).solve(hero))

    def chances(self, at: Position, menu: Menu) -> dict[MenuItem, float]:
        return {offer: self._chance(at, menu, offer) for offer in menu.offers if offer.is_open}

    def _chance(self, at: Position, menu: Menu, offer: MenuItem) -> float:
        if menu.kind == "pause":
            return float(self._solved.value(at.state))
        if not offer.is_planned:
            return self._after(at.onward(), offer.way)
        # More actions may follow this one, so each way out is valued at the point where they could.
        choices = [other.way for other in menu.offers if other.is_open and not other.is_planned]
        return max(self._after(replace(at, story=[], plan=(*at.plan, offer.way)), way, True) for way in choices)

    def _after(self, trial: Position, way: int, may_act: bool = False) -> float:
        """Follows the answer through what is already decided: a choice also passes up the actions not planned."""
        step = self._stepper.steps[trial.state[0]]
        self._stepper.take(trial, way)
        if isinstance(step, Decide) and step.kind == "choice":
            trial.is_settled &= not may_act
            self._stepper.run(trial, with_dice=False)
        return float(self._solved.value(trial.state))
