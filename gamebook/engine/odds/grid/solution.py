"""One hero's game on the grid, kept so that the reader can be asked and followed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.contract import Chance, Traffic
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.crowds import Crowd, Walk
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.prospects import Prospects
from gamebook.engine.odds.grid.tables import TOLLED, Keeps, Post, Tables
from gamebook.engine.odds.grid.visits import Visit
from gamebook.rules.steps import Enter, Stop

Occupancy = dict[Post, Crowd]
_CELLS_REMEMBERED = 4_000_000


class GridSolution:
    """`lay_out` gives the rows for plays from some states, and `plain_win` the chance of winning with no tolls."""

    def __init__(
        self,
        layout: Layout,
        starts: Mapping[MachineState, Fraction],
        lay_out: Callable[[Collection[MachineState], Keeps], Tables],
        plain_win: Callable[[], float],
    ) -> None:
        self._layout, self._starts, self._lay_out, self._plain_win = layout, starts, lay_out, plain_win
        self._machine = Machine(layout.flow)
        self._visit = lru_cache(_CELLS_REMEMBERED // max(int(layout.cells), 500))(self._make_visit)
        self._beyond: GridSolution | None = None
        self._wants_every_row = False

    @cached_property
    def _tables(self) -> Tables:
        return self._lay_out(self._starts, lambda node: self._wants_every_row or node.is_dear)

    @cached_property
    def win(self) -> Chance:
        return self._plain_win()

    def value(self, place: MachineState) -> Chance:
        if isinstance(stop := self._layout.program.steps[place[0]], Stop):
            return float(stop.outcome == "win")
        solution, cell = self._holding(place)
        return _chance(solution._visit(self._tables.post(place)).verdict.worth[cell])

    def choose(self, place: MachineState) -> int:
        ways = [move[0] for move in self._machine.moves(*place)]
        if len(ways) == 1:
            return ways[0]
        solution, cell = self._holding(place)
        way = int(solution._visit(self._tables.post(place)).verdict.ways[0, cell])
        return way if way in ways else ways[0]  # where no play can stop, all are worth nothing, open or not

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        cuts = frozenset(noted)
        return Walk(self._tables, lambda post: self._visit(post, cuts)).traffic(self._first_party(), cuts)

    def prospects(self) -> dict[str, Chance]:
        self._wants_every_row = True
        self._tables.restore()
        segments = self._tables.nodes.segments
        anywhere = segments if segments.reader == "best" else Segments(self._layout, "best")
        starts = {post: crowd.rows[0] > 0 for post, crowd in self._first_party().items()}
        found = Prospects(self._tables, anywhere).from_(starts)
        return {section: _chance(found[section]) for section in self._layout.program.entries if section in found}

    def onward(self, party: Occupancy | None) -> tuple[dict[str, Occupancy], Chance]:
        steps, starts = self._layout.program.steps, party or self._first_party()
        there = {} if party else {p: crowd for p, crowd in starts.items() if isinstance(steps[p.step], Enter | Stop)}
        walk = Walk(self._tables, self._visit)
        arrivals = walk.arrivals(
            {p: c for p, c in starts.items() if p not in there}, lambda s: not isinstance(s, Enter)
        )
        parties: dict[str, Occupancy] = defaultdict(dict)
        won = 0.0
        for post, crowd in (*there.items(), *arrivals):
            if isinstance(step := steps[post.step], Stop):
                won += float(crowd.rows.sum()) * (step.outcome == "win")
            elif isinstance(step, Enter):
                its = parties[step.section or ""]
                its[post] = its[post].with_(crowd) if post in its else crowd
        return dict(parties), won

    def promise(self, party: Occupancy) -> Chance:
        rows = self._tables.store.rows
        return _chance(sum((crowd.rows * rows[self._tables.row_at(post)]).sum() for post, crowd in party.items()))

    def _make_visit(self, post: Post, noted: frozenset[int] = frozenset()) -> Visit:
        return Visit(self._tables, self._tables.nodes.segments.at(post.step, post.flags, noted), post)

    def _first_party(self) -> Occupancy:
        party: Occupancy = defaultdict(lambda: Crowd(0, np.zeros((1, self._tables.cells.size))))
        for place, share in self._starts.items():
            party[self._tables.post(place)].rows[0, self._tables.cells.cell(place)] += float(share)
        return dict(party)

    def _holding(self, place: MachineState) -> "tuple[GridSolution, int]":
        """A solution whose grid has this state, and its cell. No play of the hero's leaves the first grid."""
        for solution in filter(None, (self, self._beyond)):
            if (cell := solution._tables.cells.cell(place)) is not None:
                return solution, cell
        self._beyond = None  # its memory is needed for the next
        self._beyond = GridSolution(self._layout, {place: Fraction(1)}, self._lay_out, self._plain_win)
        return self._beyond._holding(place)


def _chance(worth: float) -> float:
    return min(1.0, float(worth)) if worth > 2 * TOLLED.loss else 0.0
