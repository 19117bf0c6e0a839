"""Finds some play to a goal by seeded local search, where the best dice and the plainest choices do not lead there.

It replays the nearest miss so far with a few dice and decisions changed, and keeps the result if it is no further off.
Nearness is the number of steps left, and then the branch distance of the guard that is in the way (Korel, 1990).
"""

import math
from collections import Counter
from random import Random

from gamebook.engine.budget import Budget
from gamebook.engine.machine import Machine, Move, SearchNode, as_node
from gamebook.engine.search.astar import Estimate, Query
from gamebook.model import expressions as e
from gamebook.rules.steps import Decide, Enter

_DEAD_ENDS = 25
_WIDEST_GAP = 10**9
_NEW_STEPS = 3_000
_PATIENCE = 40  # tries that come no nearer, after which the next is kept however far off it is
_CHANGE_RATES = (0.03, 0.1, 0.4, 1.0)
_Nearness = tuple[float, float]


class LocalSearch:
    """It ignores costs, and proves nothing. `estimate` only prunes the states from which no goal can be reached."""

    def __init__(self, machine: Machine, query: Query, estimate: Estimate, budget: Budget) -> None:
        self.machine, self.steps, self.estimate, self.budget = machine, machine.program.steps, estimate, budget
        self.distances = machine.flow.leading_to(set(query.goals).difference(query.avoid), query.avoid)
        self.random = Random(budget.left)
        self._edges: dict[int, list[int]] = {}
        if query.hint:
            self._follow(query.hint.from_start())

    def play(self, beginning: SearchNode | None = None) -> SearchNode:
        """A play to a goal; the first that it tries goes on from `beginning`. Raises BudgetExhausted."""
        best, end = self._replay(self._follow((beginning or self.machine.first).from_start()), 0, 0)
        path, stalled = self._follow(end.from_start()), 0
        while best[0]:
            # Most changes are near the end, where they are cheap to try, or in the set-up, where they do most.
            kept = 1 if self.random.random() < 0.2 else len(path) + 1 - int(len(path) ** self.random.random())
            span = int(_NEW_STEPS ** self.random.uniform(0.3, 1))
            nearness, end = self._replay(path[:kept], self.random.choice(_CHANGE_RATES), span)
            stalled = 0 if nearness < best else stalled + 1
            if nearness <= best or stalled > _PATIENCE:
                best, path, stalled = nearness, self._follow(end.from_start()), stalled * (nearness == best)
        return end

    def _follow(self, path: list[SearchNode]) -> list[SearchNode]:
        """Make this play's edges the ones to replay, at the steps that it passes."""
        edges: dict[int, list[int]] = {}
        for at in path[1:]:
            assert at.before
            edges.setdefault(at.before.step, []).append(at.edge)
        self._edges |= edges
        return path

    def _replay(self, kept: list[SearchNode], rate: float, span: int) -> tuple[_Nearness, SearchNode]:
        """The nearest state of a depth-first search on from `kept`, in whose first `span` steps edges may change."""
        self.budget.spend(1 + len(kept) // 32)
        visits, seen = Counter(at.step for at in kept[:-1]), set()
        luck = self.random.choice((None, None, 0.0, 1.0, self.random.random()))
        best: tuple[_Nearness, SearchNode] = (math.inf, 0), kept[-1]
        stack, dead_ends = [(kept[-1], True)], 0
        for taken in range(_NEW_STEPS + 2 * len(self._edges)):
            if not stack or dead_ends > _DEAD_ENDS:
                break
            node, is_fork = stack.pop()
            _, step, flags, counters, _ = node
            if self.distances.get(step) == 0:
                return (0, 0), node
            self.budget.spend()
            is_entry = isinstance(self.steps[step], Enter)
            if (is_entry and node[1:4] in seen) or ((is_fork or is_entry) and self.estimate(step, flags) is None):
                dead_ends += is_entry
                continue
            if is_entry:
                seen.add(node[1:4])
            moves = self.budget.paying_for(self.machine.moves(step, flags, counters))
            moves = [move for move in moves if move[1] in self.distances]
            dead_ends += not moves
            distance = self.distances.get(step, math.inf)
            if distance <= best[0][0] and all(self.distances[move[1]] >= distance for move in moves):
                best = min(best, ((distance, self._obstacle(node)), node), key=lambda near: near[0])
            if len(moves) > 1:
                self._order(step, visits[step], moves, taken < span and self.random.random() < rate, luck)
            visits[step] += 1
            stack += [(as_node((*move, node)), len(moves) > 1) for move in reversed(moves)]
        return best

    def _order(self, step: int, visit: int, moves: list[Move], is_changed: bool, luck: float | None) -> None:
        """Put first the move to try: a changed one, the replayed one, or else the best dice or the shortest way."""
        is_decision = isinstance(decision := self.steps[step], Decide)
        if is_changed and (is_decision or luck is None):
            self.random.shuffle(moves)
        elif is_changed and luck is not None:
            moves.insert(0, moves.pop(round(luck * (len(moves) - 1))))
        else:
            if isinstance(decision, Decide):
                moves.sort(key=lambda move: (decision.options[move[0]].rank, self.distances[move[1]]))
            if visit < len(edges := self._edges.get(step, ())):
                moves.sort(key=lambda move: move[0] != edges[visit])

    def _obstacle(self, node: SearchNode) -> float:
        """The least branch distance of the exits that lead nearer to a goal."""
        here, guards = self.distances.get(node.step, math.inf), self.machine.flow.guards[node.step]
        ways = zip(guards, self.steps[node.step].exits, strict=True)
        nearer = [guard for guard, to in ways if self.distances.get(to, here) < here]
        return min((self._gap(guard, True, node) for guard in nearer), default=0)

    def _gap(self, guard: e.Expr, wanted: bool, node: SearchNode) -> float:
        """How far the guard is from having the wanted truth: 0 if it has."""

        def value(expr: e.Expr) -> e.Rational:
            found: e.Rational = self.machine.formulas.compile(expr)(node.flags, node.counters)
            return found

        if bool(value(guard)) == wanted:
            return 0
        if not isinstance(guard, e.Op):
            return 1
        if guard.op in e.LOGIC:
            gaps = [self._gap(arg, wanted != (guard.op == "not"), node) for arg in guard.args]
            return sum(gaps) if (guard.op == "and") == wanted else min(gaps)
        if guard.op in e.COMPARISONS:
            first, *others = map(value, guard.args)
            return 1 + float(min(_WIDEST_GAP, *[max(first - other, other - first) for other in others]))
        return 1
