"""The odds of a game graph, by plain linear algebra."""

import math
from collections import defaultdict

import networkx as nx
import numpy as np
from scipy.sparse import csc_array, identity
from scipy.sparse.linalg import splu


def random_rows(game):
    rows = [defaultdict(float) for _ in game]
    for row, node in zip(rows, game, strict=True):
        for weight, after in node.edges:
            if weight:
                row[after] += float(weight)
    return rows


class Chain:
    """`rows[n]` is the chance of each node after n. Play begins at node 0."""

    def __init__(self, game, rows):
        self.game, self.rows = game, rows
        self.graph = nx.DiGraph((number, after) for number, row in enumerate(rows) for after in row)
        self.graph.add_nodes_from(range(len(game)))
        self.reached = nx.descendants(self.graph, 0) | {0}
        self.trapped = {n for part in nx.attracting_components(self.graph) for n in part if rows[n]}
        solve = self._solver(lambda number: number not in self.trapped)
        arrivals = solve(self._only([0]), "T")
        self.visits = {n: math.inf if n in self.trapped else arrivals[n] for n in self.reached}
        self.endless = sum(arrivals[n] for n in self.trapped & self.reached)
        self.values = solve(self._only([n for n, node in enumerate(game) if node[:2] == ("stop", "win")]))

    def totals(self, kind, key):
        """The mean passes through nodes of a kind, by `key(node)`."""
        totals = defaultdict(float)
        for number, mean in self.visits.items():
            if self.game[number].kind == kind:
                totals[key(self.game[number])] += mean
        return totals

    def lengths(self, most):
        """The chance of stopping after each number of sections, up to `most`."""
        entries = [n for n, node in enumerate(self.game) if node.kind == "enter"]
        stops = self._only([n for n, node in enumerate(self.game) if node.kind == "stop"])
        solve = self._solver(lambda number: number not in self.trapped and self.game[number].kind != "enter")
        lengths, inflow = {}, self._only([0])
        for length in range(most + 1):
            arrivals, inflow = solve(inflow, "T"), self._only([])
            lengths[length] = arrivals @ stops
            for number in entries:
                inflow[self.game[number].edges[0][1]] += arrivals[number]
        return lengths

    def longest(self):
        stops = [n for n in self.reached if not self.rows[n]]
        ending = self.graph.subgraph(self.reached & {n for layer in self._back_from(stops) for n in layer})
        parts, ahead = nx.condensation(ending), {}
        for part in reversed(list(nx.topological_sort(parts))):
            members = parts.nodes[part]["members"]
            enters = any(self.game[n].kind == "enter" for n in members)
            if enters and len(members) > 1:
                return None
            ahead[part] = enters + max((ahead[after] for after in parts[part]), default=0)
        return max(ahead.values(), default=None)

    def _back_from(self, numbers):
        return nx.bfs_layers(self.graph.reverse(copy=False), numbers)

    def _only(self, numbers):
        vector = np.zeros(len(self.game))
        vector[numbers] = 1
        return vector

    def _solver(self, moves_on):
        cells = [(c, n, after) for n, row in enumerate(self.rows) if moves_on(n) for after, c in row.items()]
        chances, sources, targets = zip((0.0, 0, 0), *cells, strict=True)
        moving = csc_array((chances, (sources, targets)), shape=(len(self.game),) * 2)
        return splu(csc_array(identity(len(self.game)) - moving)).solve


def best_values(game):
    """The best reader's chance from every node, by value iteration from below."""
    values = [float(node[:2] == ("stop", "win")) for node in game]
    moves = [
        (number, node.kind == "decision", [(float(weight), after) for weight, after in node.edges])
        for number, node in enumerate(game)
        if node.edges
    ]
    while True:
        before = values.copy()
        for number, decides, edges in reversed(moves):
            worths = [values[after] * (1 if decides else weight) for weight, after in edges]
            values[number] = max(worths) if decides else sum(worths)
        if all(new - old <= 1e-14 * new for new, old in zip(values, before, strict=True)):
            return values
