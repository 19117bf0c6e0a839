"""The story as a graph of blocks, in which places that must have the same odds are one node."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from gamebook.engine.odds.grid.blocks import Block, Segment, Segments, Spot
from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.grid.needs import needs
from gamebook.rules.steps import Stop
from gamebook.support.graphs import postorder, sccs

LOST, WON, FAULT = 0, 1, 2
_Ways = dict[Spot, list[Spot]]
_Member = tuple[int, Block, tuple[int, ...]]  # a step, its block, and its children, inverted if in its own circle


class Node(NamedTuple):
    """`children` fill the block's holes. They are earlier nodes, or of the same `loop`. `live` masks the kit."""

    block: Block
    children: tuple[int, ...]
    live: int
    loop: range | None = None

    @property
    def is_dear(self) -> bool:
        """Whether it is a fight, or part of a loop."""
        return bool(self.loop or (self.block.laps and not self.block.is_sure))


class _Lot(NamedTuple):
    """Inventories that take one segment from one step, and for each hole what they become."""

    step: int
    segment: Segment
    members: list[int]
    onward: list[list[int]]


class Nodes:
    """`all` grows as places are asked for. It starts with the three endings."""

    def __init__(self, segments: Segments, most_spots: int) -> None:
        self.segments, self.layout, self.flow, self.steps = segments, segments.layout, segments.flow, segments.steps
        ending = Node(segments.free_choice(1), (), 0)
        self.all = [ending, ending, ending]
        self._room = most_spots
        self._needs = needs(self.layout)
        self._known: dict[int, dict[int, int]] = defaultdict(dict)
        self._shared: dict[object, int] = {}
        self._rested: dict[int, Block] = {}

    def at(self, step: int, flags: int) -> int:
        flags &= self.flow.live[step] & self.layout.story
        if flags not in self._known[step]:
            is_doomed = self.is_doomed(step, flags)
            if is_doomed and step not in self.layout.looping:
                return LOST
            # A doomed reader in a loop still needs a way out of it.
            for stage in reversed(self._explore(step, flags, self.layout.ranks[step] if is_doomed else None)):
                if stage[0].step in self.layout.looping:
                    self._add_loops(stage)
                else:
                    for lot in stage:
                        self._add_lot(lot)
        return self._known[step][flags]

    def is_doomed(self, step: int, flags: int) -> bool:
        """Whether it is plain from the flags that no play wins from here."""
        return bool(self._needs[step] & ~flags)

    def _explore(self, first: int, flags: int, spared: int | None) -> list[list[_Lot]]:
        """All that is new beyond a place, in stages that lead only to themselves and to later ones."""
        ranks, live, story = self.layout.ranks, self.flow.live, self.layout.story
        waiting = {ranks[first]: defaultdict(set, {first: {flags}})}
        queue, stages = [ranks[first]], []
        while queue:
            work, stage = waiting[heappop(queue)], []
            seen: dict[int, set[int]] = defaultdict(set)
            while work:
                step, fresh = work.popitem()
                fresh = fresh.difference(self._known[step], seen[step])
                seen[step] |= fresh
                self._room -= len(fresh)
                if self._room < 0:
                    raise OutgrownError
                for segment, members in self._by_segment(step, fresh):
                    stage.append(lot := _Lot(step, segment, members, []))
                    for hole, changed in segment.holes:
                        kept, rank = segment.untouched & live[hole] & story, ranks[hole]
                        lot.onward.append(column := [held & kept | changed for held in members])
                        if rank not in waiting:
                            waiting[rank] = defaultdict(set)
                            heappush(queue, rank)
                        need = 0 if rank == spared else self._needs[hole]
                        waiting[rank][hole].update([held for held in column if held & need == need])
            stages += [stage] if stage else []
        return stages

    def _by_segment(self, step: int, inventories: Collection[int]) -> list[tuple[Segment, list[int]]]:
        if isinstance(stop := self.steps[step], Stop):
            ending = {"win": WON, "fault": FAULT}.get(stop.outcome, LOST)
            self._known[step] |= dict.fromkeys(inventories, ending)
            return []
        touched, lots = self.segments.touched(step), defaultdict(list)
        for held in sorted(inventories):
            lots[held & touched].append(held)
        return [(self.segments.at(step, held), members) for held, members in lots.items()]

    def _add_lot(self, lot: _Lot) -> None:
        columns = [
            [known.get(held, LOST) for held in column]
            for (hole, _), column in zip(lot.segment.holes, lot.onward, strict=True)
            for known in [self._known[hole]]
        ]
        rows = list(zip(*columns, strict=True)) if columns else [()] * len(lot.members)
        made = {children: self._node(lot.step, lot.segment, children) for children in dict.fromkeys(rows)}
        self._known[lot.step].update(zip(lot.members, map(made.__getitem__, rows), strict=True))

    def _add_loops(self, stage: list[_Lot]) -> None:
        segments: dict[Spot, Segment] = {}
        onward: dict[Spot, list[Spot]] = {}
        for lot in stage:
            holes = [hole for hole, _ in lot.segment.holes]
            for held, *changed in zip(lot.members, *lot.onward, strict=True):
                segments[lot.step, held] = lot.segment
                onward[lot.step, held] = list(zip(holes, changed, strict=True))
        inner = {spot: [after for after in onward[spot] if after in onward] for spot in onward}
        for circles, others in _in_tiers(inner):
            self._add_circles(circles, segments, onward)
            for step, held in others:
                children = tuple([self._known[hole].get(flags, LOST) for hole, flags in onward[step, held]])
                self._known[step][held] = self._node(step, segments[step, held], children)

    def _add_circles(self, circles: list[list[Spot]], segments: dict[Spot, Segment], onward: _Ways) -> None:
        """Circles that don't lead to each other make one loop, with like places side by side, to share their work."""
        shapes: dict[tuple[_Member, ...], list[list[Spot]]] = defaultdict(list)
        for circle in circles:
            own = {spot: ~place for place, spot in enumerate(circle)}
            exits = [[own.get(to) or self._known[to[0]].get(to[1], LOST) for to in onward[spot]] for spot in circle]
            shape = [(spot[0], segments[spot].block, tuple(its)) for spot, its in zip(circle, exits, strict=True)]
            shapes[tuple(shape)].append(circle)
        ordered = list(shapes)
        seats = sorted((place, which) for which, shape in enumerate(ordered) for place in range(len(shape)))
        loop = range(len(self.all), len(self.all) + len(seats))
        numbers = dict(zip(seats, loop, strict=True))
        for place, which in seats:
            step, block, children = ordered[which][place]
            children = tuple([child if child >= 0 else numbers[~child, which] for child in children])
            self.all.append(Node(block, children, self.flow.live[step] & self.layout.kit, loop))
        for which, alike in enumerate(shapes.values()):
            for circle in alike:
                for place, (step, held) in enumerate(circle):
                    self._known[step][held] = numbers[place, which]

    def _node(self, step: int, segment: Segment, children: Sequence[int]) -> int:
        block, hopeful = segment.block, set(children) - {LOST}
        rested = {self._rested.get(child) for child in hopeful - {WON}}
        if not hopeful:
            return LOST
        if block.is_free_choice:
            if len(hopeful) == 1:
                return hopeful.pop()
            block, children = self.segments.free_choice(len(hopeful)), tuple(sorted(hopeful))
        elif segment.is_plain_menu and rested <= {block}:
            # Such actions can be put off until the next chance to take them.
            return hopeful.pop()
        node = self._shared.setdefault((block, children), len(self.all))
        if node == len(self.all):
            live = block.reads
            for child in hopeful:
                live |= self.all[child].live
            self.all.append(Node(block, tuple(children), live & self.flow.live[step]))
            if segment.is_plain_menu:
                self._rested[node] = block
            elif block.is_free_choice and len(rested) == 1 and (menu := rested.pop()):
                self._rested[node] = menu
        return node


def _in_tiers(graph: _Ways) -> list[tuple[list[list[Spot]], list[Spot]]]:
    """In each tier, circles that lead only to earlier tiers, and other places, each after all that it leads to."""
    tiers: dict[int, tuple[list[list[Spot]], list[Spot]]] = defaultdict(lambda: ([], []))
    tier_of: dict[Spot, int] = {}
    for part in sccs(graph, graph.__getitem__):
        tier = max([tier_of.get(after, 0) for spot in part for after in graph[spot]], default=0)
        if len(part) > 1 or part[0] in graph[part[0]]:
            tier += 1
            within = {spot: [after for after in graph[spot] if after not in tier_of] for spot in part}
            tiers[tier][0].append(postorder(min(part), within.__getitem__))
        else:
            tiers[tier][1].append(part[0])
        tier_of |= dict.fromkeys(part, tier)
    return [tiers[tier] for tier in sorted(tiers)]
