"""A program in which the reader keeps to one winning play: its chance is that of a strategy, and so a lower bound."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from gamebook.engine.machine import SearchNode
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import expressions as e
from gamebook.model.statements import Choose
from gamebook.rules.steps import AnyStep, Decide, Program, Stop

_STORY = frozenset({"choice", "may", "choose", "lose"})
_MOST_STRAYS = 3
# A step, how many of the play's decisions are behind the reader, and how many of their own they have made since.
_Place = tuple[int, int, int]


class Walkthrough:
    """The story's `decisions` in one play, each a step and the exit taken. Actions, luck and escapes stay free."""

    def __init__(self, flow: Dataflow, play: SearchNode) -> None:
        self._program, path = flow.program, play.from_start()
        self.decisions = [(at.step, to.edge) for at, to in pairwise(path) if _is_story(flow.program.steps[at.step])]
        self._numbers: dict[int, list[int]] = defaultdict(list)
        for number, (step, _) in enumerate(self.decisions):
            self._numbers[step].append(number)
        self._to_play, self._to_win = flow.leading_to(node.step for node in path), flow.leading_to([play.step])

    @property
    def first_picks(self) -> int:
        """How many decisions it takes to make the set-up's first `choose`; 0 if it has none."""
        steps = [self._program.steps[step] for step, _ in self.decisions]
        sources = [step.source if step.section is None and isinstance(step.source, Choose) else None for step in steps]
        first = next(filter(None, sources), None)
        return max((count for count, own in enumerate(sources, 1) if first and own is first), default=0)

    def kept_to(self, count: int | None) -> Program:
        """The reader makes the first `count` decisions as the play did, and is then free; with None, never.

        One whom the dice turn aside takes the shortest way back. After a few such decisions, they lose their place,
        and from then on do at each step what the play last did there.
        """
        old, steps = self._program.steps, list(self._program.steps)
        copies: dict[_Place, int] = {}
        places: list[_Place] = []

        def copy(step: int, done: int, strays: int) -> int:
            if isinstance(old[step], Stop) or (count is not None and done >= count):
                return step
            place = (step, done, strays) if strays <= _MOST_STRAYS else (step, 0, strays)
            if place not in copies:
                copies[place] = len(old) + len(places)
                places.append(place)
            return copies[place]

        start = copy(self._program.start, 0, 0)
        for index, done, strays in places:
            step = old[index]
            if not isinstance(step, Decide) or not _is_story(step):
                steps.append(replace(step, exits=tuple(copy(then, done, strays) for then in step.exits)))
                continue
            numbers, is_lost = self._numbers.get(index, []), strays > _MOST_STRAYS
            number = next(iter(numbers[-1:] if is_lost else numbers[bisect_left(numbers, done) :]), None)
            taken, exits, options = None if number is None else self.decisions[number][1], [], []
            passed: e.Expr = e.TRUE
            for way in sorted(range(len(step.exits)), key=lambda way: (way != taken, self._nearness(step.exits[way]))):
                if number is not None and way == taken and not is_lost:
                    exits.append(copy(step.exits[way], number + 1, 0))
                else:
                    exits.append(copy(step.exits[way], done, strays + (not is_lost)))
                options.append(replace(step.options[way], guard=passed & step.guards[way]))
                passed &= ~step.guards[way]
                if step.guards[way] == e.TRUE:
                    break
            steps.append(replace(step, exits=tuple(exits), options=tuple(options)))
        return replace(self._program, steps=steps, start=start)

    def _nearness(self, step: int) -> tuple[float, float]:
        return self._to_play.get(step, math.inf), self._to_win.get(step, math.inf)


def _is_story(step: AnyStep) -> bool:
    return isinstance(step, Decide) and step.kind in _STORY and len(step.exits) > 1
