"""The parts of a program that are spelled out state by state, as fights are, and then taken as one step."""

from collections.abc import Collection, Iterator, Mapping

from gamebook.engine.odds.symbolic.fight_inputs import changed_by, read_by, read_first
from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.model import expressions as e
from gamebook.model.statements import Fight
from gamebook.rules.steps import Assign, Contest, Enter, Stop, Throw
from gamebook.support.graphs import distances, sccs

_MOST_MORE_FLAGS = 3


class Regions:
    """`loops` gives each step of a loop that neither enters a section nor offers the actions all that loop's steps.

    A diagram that tested a die, or a foe's health, would have a case for each value of it under each inventory. So a
    region goes on while any short-lived variable that it set is live.
    """

    def __init__(self, variables: Variables, axis: int) -> None:
        self._variables, self._axis, self._steps, flow = variables, axis, variables.program.steps, variables.flow
        steps = self._steps
        cuts = {at for at in flow.order if isinstance(steps[at], Enter) or getattr(steps[at], "kind", "") == "action"}
        inner = sccs(flow.order, lambda at: () if at in cuts else steps[at].exits)
        self.loops = {at: members for scc in inner if len(scc) > 1 for members in [frozenset(scc)] for at in scc}
        self._diced = {at for at in self.loops if isinstance(steps[at], Throw | Contest)}
        self._barred = cuts | self.loops.keys()

    def from_(self, first: int) -> set[int]:
        """The region that starts here, if any: a loop that throws dice, or a throw read with others or the axis."""
        if not self._diced.isdisjoint(loop := self.loops.get(first, ())):
            return self._extended(first, loop)
        if loop or not isinstance(self._steps[first], Throw):
            return set()
        region = self._extended(first, [first])
        throws = sum(isinstance(self._steps[at], Throw) for at in region)
        sums = [at for at in region if changed_by(self._variables, [at]) - {self._axis}]
        return region if throws > 1 or self._axis in read_by(self._variables, sums) else set()

    def copies(self, first: int, region: Collection[int]) -> dict[int, e.Expr]:
        """The counters that follow from the axis when a play comes to the region, such as endurance before a fight."""
        variables, live = self._variables, self._variables.flow.live[first]
        found, written = dict[int, e.Expr](), set[int]()
        while live >> self._axis & 1 and len(before := {*variables.program.predecessors[first]} - {*region}) == 1:
            step, region = self._steps[first := min(before)], ()
            if first in self._barred or self._axis in (changed := changed_by(variables, [first])):
                break
            if isinstance(step, Assign) and variables.read_by(step.value) == (self._axis,):
                found |= {own: step.value for own in changed - written if live >> own & 1}
            written |= changed
        return found

    def _extended(self, first: int, core: Collection[int]) -> set[int]:
        variables, steps, region = self._variables, self._steps, set(core)
        fights = {id(steps[at].source) for at in core if isinstance(steps[at].source, Fight)}
        changed = {self._axis, *changed_by(variables, core), *self.copies(first, core)}
        known, spare = changed | read_by(variables, core), _MOST_MORE_FLAGS

        def joins(at: int) -> bool:
            nonlocal spare
            if at in region or at in self._barred or isinstance(steps[at], Stop):
                return False
            written, more = changed_by(variables, [at]), read_by(variables, [at]) - known
            if id(steps[at].source) not in fights:
                pending = changed.intersection(variables.of_mask(variables.flow.live[at] & ~variables.lasting))
                if not pending or any(variables.lasting >> own & 1 for own in written - {self._axis}):
                    return False
                if len(more) > spare or any(own >= variables.flags for own in more):
                    return False
                spare -= len(more)
            region.add(at)
            changed.update(written)
            known.update(written, more)
            return True

        distances(core, lambda at: list(filter(joins, steps[at].exits)))
        return region


def put_off_throws(
    variables: Variables, exits: Mapping[int, list[int]], ways_in: Mapping[int, int], fights: Collection[int], axis: int
) -> Iterator[tuple[int, list[int]]]:
    """Each fight that is the first to read a throw, with the steps that throw it and add it up.

    Those can wait until the fight starts. Its diagram is then a mean, and has no case for each total.
    """
    steps, live = variables.program.steps, variables.flow.live

    def onward(at: int) -> list[int]:
        is_plain = at not in fights and not isinstance(steps[at], Enter)
        return exits[at] if is_plain and [ways_in[then] for then in exits[at]] == [1] else []

    for throw in [at for at in exits if isinstance(steps[at], Throw) and at not in fights]:
        *path, last = distances([throw], onward)
        if last in fights and steps[throw].section is not None:  # any state of the set-up may be asked about
            dice = [throw]
            for at in path[1:]:
                if isinstance(steps[at], Assign) and changed_by(variables, dice) & read_by(variables, [at]):
                    dice.append(at)
            thrown, others = changed_by(variables, dice), [at for at in path if at not in dice]
            used = thrown | read_by(variables, dice)
            if (
                axis not in used
                and any(live[last] >> own & 1 for own in thrown)
                and thrown.isdisjoint(read_by(variables, others) | read_first(variables, dice))
                and used.isdisjoint(changed_by(variables, others))
                and not any(isinstance(steps[at], Throw) for at in others)
            ):
                yield last, dice
