"""How far a goal is in the flag abstraction, for every inventory at once: the estimate that guides the searches."""

from heapq import heappop, heappush

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.sets import FlagSet, bits, within_memory
from gamebook.engine.search.astar import Query

_KEYS_IN_A_LOOP = 10
_WORK_PER_NODE = 30
_WORK_BESIDES = 100_000


class DistanceHeuristic:
    """Exact if it can follow every flag. In an open world it follows only the keys that the goal cannot do without."""

    def __init__(self, abstraction: FlagAbstraction, query: Query, budget: Budget) -> None:
        self.abstraction, self.query = abstraction, query
        self._known: dict[tuple[int, int], int | None] = {}
        self.followed = abstraction.flags & ~self._optional_keys(budget)
        with budget.attempt(_WORK_PER_NODE * len(abstraction.arcs) + _WORK_BESIDES) as part, within_memory():
            self._layers = self._distances(part)
            return
        self.followed = 0
        with within_memory():
            self._layers = self._distances(budget)

    @property
    def is_exact(self) -> bool:
        return self.followed == self.abstraction.flags

    def estimate(self, step: int, flags: int) -> int | None:
        layers = self._layers.get(step)
        if layers is None:
            return 0
        key = step, flags & self.followed & self.abstraction.flow.live[step]
        if key not in self._known:
            self._known[key] = next(
                (cost for cost, some in layers if self.abstraction.sets.contains(some, flags)), None
            )
        return self._known[key]

    def _optional_keys(self, budget: Budget) -> int:
        optional = 0
        for loop in self.abstraction.loops:
            keys = 0
            for node in loop & self.abstraction.marks.keys():
                keys |= self.abstraction.marks[node][0]
            if keys.bit_count() > _KEYS_IN_A_LOOP:
                budget.spend(keys.bit_count() * len(self.abstraction.arcs) // 32 if self.query.costs else 0)
                optional |= sum(key for key in bits(keys) if self._can_do_without(key))
        return optional

    def _can_do_without(self, key: int) -> bool:
        return not self.query.costs or not self.abstraction.within_reach(self.query.avoid, key).isdisjoint(
            self.query.goals
        )

    def _distances(self, budget: Budget) -> dict[int, list[tuple[int, FlagSet]]]:
        """Dijkstra backwards over sets: for each node, the inventories at each cost from the goal, cheapest first."""
        abstraction, sets, avoid = self.abstraction, self.abstraction.sets, self.query.avoid
        rank = {node: place for place, node in enumerate(abstraction.order)}
        layers: dict[int, list[tuple[int, FlagSet]]] = {node: [] for node in abstraction.order}
        settled = dict.fromkeys(abstraction.order, sets.none)
        into, tolls = abstraction.ways_back(self.followed), self.query.costs
        offers = {(0, rank[goal]): sets.all for goal in self.query.goals if goal in rank and goal not in avoid}
        pending = sorted(offers)
        while pending:
            cost, place = key = heappop(pending)
            node = abstraction.order[place]
            # Big diagrams are slow to work on, but also to measure.
            budget.spend(1 if budget.left % 32 else 1 + settled[node].node_count() // 16)
            new = settled[node].imp_strict(offers.pop(key))
            if new == sets.none:
                continue
            settled[node] |= new
            if layers[node] and layers[node][-1][0] == cost:
                layers[node].pop()
            layers[node].append((cost, settled[node]))
            for guard, source, gain, lose in into[node]:
                if source in avoid:
                    continue
                offer = sets.before(new & guard, gain, lose) if gain or lose else new & guard
                if offer != sets.none:
                    key = cost + tolls.get(source, 0), rank[source]
                    if key in offers:
                        offer |= offers[key]
                    else:
                        heappush(pending, key)
                    offers[key] = offer
        return layers
