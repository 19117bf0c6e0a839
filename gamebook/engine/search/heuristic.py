"""An admissible heuristic for A*: the cost to a goal in the flag abstraction, for every inventory at once."""

from functools import cache
from heapq import heappop, heappush

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.sets import FlagSet, bits, within_memory
from gamebook.engine.search.astar import Estimate, Query

_MOST_FLAGS_IN_A_LOOP = 16
_WORK_PER_NODE = 30
_WORK_BESIDES = 100_000


class DistanceHeuristic:
    """A symbolic pattern database (Edelkamp, 2002) over the `tracked` flags. Building it may raise BudgetExhausted.

    Of a loop with many flags it tracks only those that the goal needs, and it tracks none if the BDDs grow too big.
    Of a bit-blasted program it tracks all. `layers` has, for each node, the inventories within each cost of a goal.
    """

    def __init__(self, abstraction: FlagAbstraction, query: Query, budget: Budget) -> None:
        self.abstraction, self.query = abstraction, query
        self._known: dict[tuple[int, int], int | None] = {}
        self.tracked = abstraction.flags
        if self.tracked and not abstraction.has_digits:
            self.tracked &= ~self._optional_flags(budget)
            with budget.attempt(_WORK_PER_NODE * len(abstraction.arcs) + _WORK_BESIDES) as part, within_memory():
                self.layers = self._distances(part)
                return
            self.tracked = 0
        with within_memory():
            self.layers = self._distances(budget)

    @property
    def is_exact(self) -> bool:
        return self.tracked == self.abstraction.flags

    def estimate(self, step: int, flags: int) -> int | None:
        """A lower bound on the cost to a goal, or None if no goal can be reached."""
        layers = self.layers.get(step)
        if layers is None:
            return 0
        key = step, flags & self.tracked & self.abstraction.flow.live[step]
        if key not in self._known:
            contains = self.abstraction.sets.contains
            self._known[key] = next((cost for cost, some in layers if contains(some, flags)), None)
        return self._known[key]

    def projected(self, known: int) -> Estimate:
        """The estimate for a search that tracks only the `known` flags: the least over all values of the others."""
        sets, live, known = self.abstraction.sets, self.abstraction.flow.live, known & self.tracked

        @cache
        def least(step: int, held: int) -> int | None:
            alike = sets.having(held, known & live[step] & ~held)
            return next((cost for cost, some in self.layers[step] if some & alike != sets.none), None)

        return lambda step, flags: least(step, flags & known & live[step]) if step in self.layers else 0

    def _optional_flags(self, budget: Budget) -> int:
        optional = 0
        for loop in self.abstraction.loops if self.abstraction.marks else ():
            gained = 0
            for node in loop & self.abstraction.marks.keys():
                gained |= self.abstraction.marks[node][0]
            if gained.bit_count() > _MOST_FLAGS_IN_A_LOOP:
                budget.spend(gained.bit_count() * len(self.abstraction.arcs) // 32 if self.query.costs else 0)
                optional |= sum(flag for flag in bits(gained) if self._can_do_without(flag))
        return optional

    def _can_do_without(self, flag: int) -> bool:
        query = self.query
        return not query.costs or not self.abstraction.within_reach(query.avoid, flag).isdisjoint(query.goals)

    def _distances(self, budget: Budget) -> dict[int, list[tuple[int, FlagSet]]]:
        """Backward Dijkstra over BDDs: for each node, the inventories within each cost of a goal, cheapest first."""
        abstraction, sets, avoid = self.abstraction, self.abstraction.sets, self.query.avoid
        rank = {node: position for position, node in enumerate(abstraction.order)}
        layers: dict[int, list[tuple[int, FlagSet]]] = {node: [] for node in abstraction.order}
        settled = dict.fromkeys(abstraction.order, sets.none)
        into, costs = abstraction.reverse_arcs(self.tracked), self.query.costs
        tentative = {(0, rank[goal]): sets.all for goal in self.query.goals if goal in rank and goal not in avoid}
        pending = sorted(tentative)
        while pending:
            cost, position = key = heappop(pending)
            node = abstraction.order[position]
            # Big diagrams are slow to work on, but also to measure.
            budget.spend(1 if budget.left % 32 else 1 + settled[node].node_count() // 16)
            new = settled[node].imp_strict(tentative.pop(key))
            if new == sets.none:
                continue
            settled[node] |= new
            if layers[node] and layers[node][-1][0] == cost:
                layers[node].pop()
            layers[node].append((cost, settled[node]))
            for source, before in into[node]:
                if source not in avoid and (preimage := before(new)) != sets.none:
                    key = cost + costs.get(source, 0), rank[source]
                    if key in tentative:
                        preimage |= tentative[key]
                    else:
                        heappush(pending, key)
                    tentative[key] = preimage
        return layers
