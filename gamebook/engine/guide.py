"""How far a goal is in the relaxed game, for every inventory at once: the estimate that guides the searches."""

from contextlib import suppress
from heapq import heappop, heappush

from gamebook.engine.flaggame import FlagGame
from gamebook.engine.flagsets import FlagSet, bits, within_memory
from gamebook.engine.search import Budget, GaveUp, Quest

_KEYS_IN_A_LOOP = 10
_WORK_PER_NODE = 300


class Guide:
    """Exact if it can follow every flag. In an open world it follows only the keys that the goal cannot do without."""

    def __init__(self, game: FlagGame, quest: Quest) -> None:
        self.game, self.quest = game, quest
        self._known: dict[tuple[int, int], int | None] = {}
        self.followed = game.flags & ~self._optional_keys()
        with suppress(GaveUp), within_memory():
            self._layers = self._distances(Budget(_WORK_PER_NODE * len(game.arcs) + 20_000))
            return
        self.followed = 0
        self._layers = self._distances(Budget(10**12))

    @property
    def is_exact(self) -> bool:
        return self.followed == self.game.flags

    def estimate(self, step: int, flags: int) -> int | None:
        layers = self._layers.get(step)
        if layers is None:
            return 0
        key = step, flags & self.followed & self.game.flow.live[step]
        if key not in self._known:
            self._known[key] = next((cost for cost, some in layers if self.game.sets.contains(some, flags)), None)
        return self._known[key]

    def _optional_keys(self) -> int:
        optional = 0
        for loop in self.game.loops:
            keys = 0
            for node in loop & self.game.marks.keys():
                keys |= self.game.marks[node][0]
            if keys.bit_count() > _KEYS_IN_A_LOOP:
                optional |= sum(key for key in bits(keys) if self._can_do_without(key))
        return optional

    def _can_do_without(self, key: int) -> bool:
        return not self.quest.costs or not self.game.within_reach(self.quest.avoid, key).isdisjoint(self.quest.goals)

    def _distances(self, budget: Budget) -> dict[int, list[tuple[int, FlagSet]]]:
        """Dijkstra backwards over sets: for each node, the inventories at each cost from the goal, cheapest first."""
        game, sets, costs, avoid = self.game, self.game.sets, self.quest.costs, self.quest.avoid
        rank = {node: place for place, node in enumerate(game.order)}
        layers: dict[int, list[tuple[int, FlagSet]]] = {node: [] for node in game.order}
        settled = dict.fromkeys(game.order, sets.none)
        into = {
            node: [
                (sets.where(game.flow.formulas.weaken(guard, self.followed)), source, costs.get(source, 0))
                for guard, source in arcs
                if source not in avoid
            ]
            for node, arcs in game.arcs_into.items()
        }
        offers = {(0, rank[goal]): sets.all for goal in self.quest.goals if goal in rank and goal not in avoid}
        pending = sorted(offers)
        while pending:
            budget.spend()
            cost, place = key = heappop(pending)
            node = game.order[place]
            new = settled[node].imp_strict(offers.pop(key))
            if new == sets.none:
                continue
            settled[node] |= new
            if layers[node] and layers[node][-1][0] == cost:
                layers[node].pop()
            layers[node].append((cost, settled[node]))
            for guard, source, toll in into[node]:
                offer = new & guard
                if source in game.marks:
                    gain, lose = game.marks[source]
                    offer = sets.before(offer, gain & self.followed, lose & self.followed)
                if offer != sets.none:
                    key = cost + toll, rank[source]
                    if key in offers:
                        offer |= offers[key]
                    else:
                        heappush(pending, key)
                    offers[key] = offer
        return layers
