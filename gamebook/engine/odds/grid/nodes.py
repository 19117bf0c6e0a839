"""The book as a graph of blocks, in which locations that must have the same odds share a node."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from gamebook.engine.odds.grid.blocks import Block, Location, Segment, Segments
from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.grid.required_flags import required_flags
from gamebook.rules.steps import Stop
from gamebook.support.graphs import postorder, sccs

LOST, WON, FAULT = 0, 1, 2
_LOCATION_BYTES, _LOOP_LOCATION_BYTES, _NODE_BYTES = 130, 900, 400  # at the peak, as measured
_Successors = dict[Location, list[Location]]
_Member = tuple[int, Block, tuple[int, ...]]  # a step, its block, and its children, inverted if in its own SCC


class BlockNode(NamedTuple):
    """A block with a child node for each exit: an earlier one, or one of its `loop`. `live` masks the side state."""

    block: Block
    children: tuple[int, ...]
    live: int
    loop: range | None = None

    @property
    def is_costly(self) -> bool:
        """Whether it is a fight, or part of a loop."""
        return bool(self.loop or (self.block.loop_heads and not self.block.is_diceless))


class _Group(NamedTuple):
    """The inventories (`members`) that take one segment from one step, and what they become at each exit."""

    step: int
    segment: Segment
    members: list[int]
    onward: list[list[int]]


class NodeGraph:
    """Builds nodes on demand. `all` lists them, children first, after the endings LOST, WON and FAULT.

    It raises OutgrownError once it would take more than `memory`, and may then be given more and asked again.
    """

    def __init__(self, segments: Segments, memory: int) -> None:
        self.segments, self.layout, self.flow, self.steps = segments, segments.layout, segments.flow, segments.steps
        ending = BlockNode(segments.free_choice(1), (), 0)
        self.all = [ending, ending, ending]
        self.memory, self._locations = memory, 0
        self._required = required_flags(self.layout)
        self._known: dict[int, dict[int, int]] = defaultdict(dict)
        self._shared: dict[object, int] = {}
        self._menu_at: dict[int, Block] = {}

    @property
    def size(self) -> int:
        """The bytes that it takes."""
        return self._locations * _LOCATION_BYTES + len(self.all) * _NODE_BYTES + self.segments.size

    def at(self, step: int, flags: int) -> int:
        flags &= self.flow.live[step] & self.layout.story
        if flags not in self._known[step]:
            is_losing = self.is_losing(step, flags)
            if is_losing and step not in self.layout.looping:
                return LOST
            # In a loop, a reader who cannot win still needs a way out.
            for stage in reversed(self._explore(step, flags, self.layout.ranks[step] if is_losing else None)):
                if stage[0].step in self.layout.looping:
                    self._add_loops(stage)
                else:
                    for group in stage:
                        self._add_group(group)
                self._locations += sum(len(group.members) for group in stage)
        return self._known[step][flags]

    def is_losing(self, step: int, flags: int) -> bool:
        """Whether a required flag is missing, so that no play wins from here."""
        return bool(self._required[step] & ~flags)

    def _explore(self, first: int, flags: int, spared: int | None) -> list[list[_Group]]:
        """The new locations reachable from this one: a list of groups for each SCC of steps, in topological order."""
        ranks, live, story = self.layout.ranks, self.flow.live, self.layout.story
        waiting = {ranks[first]: defaultdict(set, {first: {flags}})}
        queue, stages, room = [ranks[first]], [], self.memory - self.size + self.segments.size
        while queue:
            work, stage = waiting[heappop(queue)], []
            seen: dict[int, set[int]] = defaultdict(set)
            while work:
                step, fresh = work.popitem()
                fresh = fresh.difference(self._known[step], seen[step])
                seen[step] |= fresh
                room -= len(fresh) * (_LOOP_LOCATION_BYTES if step in self.layout.looping else _LOCATION_BYTES)
                if room < self.segments.size:
                    raise OutgrownError
                for segment, members in self._by_segment(step, fresh):
                    stage.append(group := _Group(step, segment, members, []))
                    for exit_, changed in segment.exits:
                        kept, rank = segment.untouched & live[exit_] & story, ranks[exit_]
                        group.onward.append(column := [held & kept | changed for held in members])
                        if rank not in waiting:
                            waiting[rank] = defaultdict(set)
                            heappush(queue, rank)
                        required = 0 if rank == spared else self._required[exit_]
                        waiting[rank][exit_].update([held for held in column if held & required == required])
            stages += [stage] if stage else []
        return stages

    def _by_segment(self, step: int, inventories: Collection[int]) -> list[tuple[Segment, list[int]]]:
        if isinstance(stop := self.steps[step], Stop):
            ending = {"win": WON, "fault": FAULT}.get(stop.outcome, LOST)
            self._known[step] |= dict.fromkeys(inventories, ending)
            return []
        touched, groups = self.segments.touched(step), defaultdict(list)
        for held in sorted(inventories):
            groups[held & touched].append(held)
        return [(self.segments.at(step, held), members) for held, members in groups.items()]

    def _add_group(self, group: _Group) -> None:
        columns = [
            [known.get(held, LOST) for held in column]
            for (exit_, _), column in zip(group.segment.exits, group.onward, strict=True)
            for known in [self._known[exit_]]
        ]
        rows = list(zip(*columns, strict=True)) if columns else [()] * len(group.members)
        made = {children: self._node(group.step, group.segment, children) for children in dict.fromkeys(rows)}
        self._known[group.step].update(zip(group.members, map(made.__getitem__, rows), strict=True))

    def _add_loops(self, stage: list[_Group]) -> None:
        segments: dict[Location, Segment] = {}
        onward: dict[Location, list[Location]] = {}
        for group in stage:
            exits = [exit_ for exit_, _ in group.segment.exits]
            for held, *changed in zip(group.members, *group.onward, strict=True):
                segments[group.step, held] = group.segment
                onward[group.step, held] = list(zip(exits, changed, strict=True))
        inner = {location: [after for after in onward[location] if after in onward] for location in onward}
        for components, others in _in_tiers(inner):
            self._add_sccs(components, segments, onward)
            for step, held in others:
                children = tuple([self._known[exit_].get(flags, LOST) for exit_, flags in onward[step, held]])
                self._known[step][held] = self._node(step, segments[step, held], children)

    def _add_sccs(
        self, components: list[list[Location]], segments: dict[Location, Segment], onward: _Successors
    ) -> None:
        """Add SCCs that do not lead to each other as one loop, with like nodes side by side to share their work."""
        shapes: dict[tuple[_Member, ...], list[list[Location]]] = defaultdict(list)
        for component in components:
            own = {location: ~place for place, location in enumerate(component)}
            exits = [
                [own.get(to) or self._known[to[0]].get(to[1], LOST) for to in onward[location]]
                for location in component
            ]
            shape = [
                (location[0], segments[location].block, tuple(its))
                for location, its in zip(component, exits, strict=True)
            ]
            own_segments = [segments[location] for location in component]
            menus = {segment.block for segment in own_segments if segment.is_plain_menu}
            if len(menus) == 1 and all(segment.is_plain_menu for segment in own_segments if segment.block in menus):
                shape = self._without_menu(shape, menus.pop())
            shapes[tuple(shape)].append(component)
        ordered = list(shapes)
        positions = sorted((place, which) for which, shape in enumerate(ordered) for place in range(len(shape)))
        loop = range(len(self.all), len(self.all) + len(positions))
        numbers = dict(zip(positions, loop, strict=True))
        for place, which in positions:
            step, block, children = ordered[which][place]
            children = tuple([child if child >= 0 else numbers[~child, which] for child in children])
            self.all.append(BlockNode(block, children, self.flow.live[step] & self.layout.side, loop))
        for which, alike in enumerate(shapes.values()):
            for component in alike:
                for place, (step, held) in enumerate(component):
                    self._known[step][held] = numbers[place, which]

    def _without_menu(self, shape: list[_Member], menu: Block) -> list[_Member]:
        """A loop without this menu of actions, if they can all be put off until it has been left; else as it is."""
        ways_out = {child for _, _, children in shape for child in children if child >= 0} - {LOST, WON}
        later, others = set(map(self._menu_at.get, ways_out)), {block for _, block, _ in shape} - {menu}
        if all(own and own.undiscounted == menu.undiscounted for own in later) and all(map(menu.commutes, others)):
            copy = self.segments.free_choice(1)
            # A menu's one way on is in the loop, so it is the least of its children.
            return [(step, copy, (min(its),)) if block is menu else (step, block, its) for step, block, its in shape]
        return shape

    def _node(self, step: int, segment: Segment, children: Sequence[int]) -> int:
        block, winnable = segment.block, set(children) - {LOST}
        menus = {self._menu_at.get(child) for child in winnable - {WON}}
        if not winnable:
            return LOST
        if block.is_free_choice:
            if len(winnable) == 1:
                return winnable.pop()
            block, children = self.segments.free_choice(len(winnable)), tuple(sorted(winnable))
        elif segment.is_plain_menu and menus <= {block}:
            # Such actions can be put off until the next chance to take them.
            return winnable.pop()
        node = self._shared.setdefault((block, children), len(self.all))
        if node == len(self.all):
            live = block.reads
            for child in winnable:
                live |= self.all[child].live
            self.all.append(BlockNode(block, tuple(children), live & self.flow.live[step]))
            if segment.is_plain_menu:
                self._menu_at[node] = block
            elif block.is_free_choice and len(menus) == 1 and (menu := menus.pop()):
                self._menu_at[node] = menu
        return node


def _in_tiers(graph: _Successors) -> list[tuple[list[list[Location]], list[Location]]]:
    """The graph in layers, sinks first. Each has cyclic SCCs that lead only to earlier ones, and acyclic locations."""
    tiers: dict[int, tuple[list[list[Location]], list[Location]]] = defaultdict(lambda: ([], []))
    tier_of: dict[Location, int] = {}
    for scc in sccs(graph, graph.__getitem__):
        tier = max([tier_of.get(after, 0) for location in scc for after in graph[location]], default=0)
        if len(scc) > 1 or scc[0] in graph[scc[0]]:
            tier += 1
            within = {location: [after for after in graph[location] if after not in tier_of] for location in scc}
            tiers[tier][0].append(postorder(min(scc), within.__getitem__))
        else:
            tiers[tier][1].append(scc[0])
        tier_of |= dict.fromkeys(scc, tier)
    return [tiers[tier] for tier in sorted(tiers)]
