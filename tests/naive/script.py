"""A slow interpreter of the script tree, which shares only the tree with the product.

A value is a Python value, with a sorted tuple for a collection. `unread` says what unread code truly does.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v

MOST_VISITS = 4  # the generator tests no count above 3


class Page(NamedTuple):
    """A state of play. `offers` are on the page, each as its identity and whether it is the menu's."""

    name: str
    previous: str
    variables: tuple
    visits: tuple
    offers: tuple = ()
    deferred: object = None


def lines_in(lines, passages, within=()):
    for line in lines:
        yield line
        if isinstance(line, t.When):
            yield from lines_in(line.then + line.otherwise, passages, within)
        elif isinstance(line, t.Offer):
            yield from lines_in(line.lines, passages, within)
        elif isinstance(line, t.Include):
            yield from lines_in(passages[line.target.value].lines, passages)


def same(a, b):
    return isinstance(a, bool) == isinstance(b, bool) and a == b


def holds(value):
    return isinstance(value, tuple) or bool(value)


def operate(op, a, b=None, c=None):
    if op in ("<", "<=", ">", ">="):
        return a is not None and b is not None and {"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[op]
    if op in ("+", "-") and isinstance(a, tuple):
        return tuple(sorted(a + b if op == "+" else [item for item in a if item not in b]))
    if op in ("+", "-", "*", "/", "%", "min", "max") and None in (a, b):
        return None
    return {
        "and": lambda: holds(a) and holds(b),
        "or": lambda: holds(a) or holds(b),
        "not": lambda: not holds(a),
        "if": lambda: b if holds(a) else c,
        "=": lambda: same(a, b),
        "!=": lambda: not same(a, b),
        "+": lambda: f"{a}{b}" if isinstance(a, str) else a + b,
        "-": lambda: a - b,
        "*": lambda: a * b,
        "/": lambda: Fraction(a) / b,
        "%": lambda: a - b * math.trunc(Fraction(a) / b),
        "min": lambda: min(a, b),
        "max": lambda: max(a, b),
        "contains": lambda: b in a,
        "length": lambda: len(a),
        "defined": lambda: a is not None,
    }[op]()


class Interpreter:
    """`graph` maps each node to its moves, each a chance for the random reader and a node.

    A node is ("enter", page), ("wait", page), or an outcome with a passage's name.
    """

    def __init__(self, story, unread=None, most=3000):
        self.story, self.unread = story, unread or {}
        self.passages = {passage.name: passage for passage in story.passages}
        self.offers = {}
        blank = Page("", "", (), ())
        self.starts = [(p, self.go(page, story.start)) for p, page, _ in self.run(story.setup, blank, False)]
        self.graph, pending = {}, [node for _, node in self.starts]
        for node in pending:
            if node not in self.graph:
                if len(self.graph) > most:
                    raise OverflowError
                self.graph[node] = list(self.moves(*node))
                pending += [after for _, after in self.graph[node]]

    def values(self, value, page):
        """Each thing that it can come to, with its chance."""
        match value:
            case v.Constant(own):
                return [(1, own)]
            case v.Variable(name):
                return [(1, next((own for key, own, _ in page.variables if key == name), self.story.unset.value))]
            case v.PassageName(is_previous):
                return [(1, page.previous if is_previous else page.name)]
            case v.Visits(passage):
                return [(1, dict(page.visits).get(passage.value if passage else page.name, 0))]
            case v.RandomPick(options):
                return [(Fraction(p, len(options)), own) for option in options for p, own in self.values(option, page)]
            case v.RandomNumber(v.Constant(low), v.Constant(high)):
                return [(Fraction(1, high - low + 1), own) for own in range(low, high + 1)]
            case v.UnreadValue(words):
                return self.values(self.unread[words], page)
        parts = value.items if isinstance(value, v.Collection) else value.operands
        rows = product(*(self.values(part, page) for part in parts))
        rows = [(math.prod(p for p, _ in row), [own for _, own in row]) for row in rows]
        if isinstance(value, v.Collection):
            return [(p, tuple(sorted(row))) for p, row in rows]
        return [(p, operate(value.operator, *row)) for p, row in rows]

    def run(self, lines, page, in_menu):
        """Each way that the lines can finish: its chance, the page, and the node that it leaves for, if it does."""
        ways = {(page, None): Fraction(1)}
        for line in lines:
            following = Counter()
            for (before, left), p in ways.items():
                for q, after, leaves in [(1, before, left)] if left else self.step(line, before, in_menu):
                    following[after, leaves] += p * q
            ways = following
        return [(p, page, left) for (page, left), p in ways.items()]

    def step(self, line, page, in_menu):
        match line:
            case t.Put(name, value):
                rest = [own for own in page.variables if own[0] != name]
                for p, own in self.values(value, page):
                    yield p, page._replace(variables=tuple(sorted([*rest, (name, own, isinstance(own, bool))]))), None
            case t.Ask(name, options):
                yield from self.step(t.Put(name, v.RandomPick(options)), page, in_menu)
            case t.When(condition, then, otherwise):
                for p, own in self.values(condition, page):
                    for q, *rest in self.run(then if holds(own) else otherwise, page, in_menu):
                        yield p * q, *rest
            case t.Offer():
                self.offers[id(line)] = line
                yield 1, page._replace(offers=(*page.offers, (id(line), in_menu))), None
            case t.Go(target, is_deferred):
                for p, name in self.values(target, page):
                    if is_deferred or name not in self.passages:
                        yield p, page._replace(deferred=name if is_deferred else page.deferred), None
                    else:
                        yield p, page, self.go(page, name)
            case t.Include(target):
                yield from self.run(self.passages[target.value].lines, page, in_menu)
            case t.UnreadCode(words):
                yield from self.run(self.unread[words], page, in_menu)
            case t.Restart():
                yield 1, page, ("end", page.name)
            case _:
                yield 1, page, None

    def go(self, page, name):
        visits = Counter(dict(page.visits))
        visits[name] = min(visits[name] + 1, MOST_VISITS)
        kept = tuple(own for own in page.variables if own[0] not in self.story.temporary)
        previous = page.previous if name == page.name else page.name
        return "enter", Page(name, previous, kept, tuple(sorted(visits.items())))

    def settled(self, page, left):
        if left or page.deferred in self.passages:
            return left or self.go(page, page.deferred)
        return "wait", page._replace(deferred=None)

    def moves(self, kind, page):
        story = self.story
        if kind == "enter":
            for p, shown, left in self.run(self.lines_of(page.name), page, False):
                for q, *rest in [(1, shown, left)] if left else self.run(story.menu, shown, True):
                    yield p * q, self.settled(*rest)
        elif kind == "wait":
            yield from self.waiting(page)

    def lines_of(self, name):
        return self.story.header + self.passages[name].lines + self.story.footer

    def goes(self, lines):
        return any(isinstance(line, t.Go) for line in lines_in(lines, self.passages))

    def waiting(self, page):
        outcome = self.passages[page.name].outcome
        written = [line for line in lines_in(self.lines_of(page.name), self.passages) if isinstance(line, t.Offer)]
        if outcome or not any(self.goes(offer.lines) for offer in written):
            yield 1, (outcome or "end", page.name)
            return
        restarts = [own for own in page.offers if self.offers[own[0]].lines == (t.Restart(),)]
        ways = [own for own in page.offers if own not in restarts]
        if not ways or (restarts and all(in_menu for _, in_menu in ways)):
            yield 1, ("end" if restarts else "stuck", page.name)
            return
        for own in ways:
            offer, rest = self.offers[own[0]], list(page.offers)
            if not offer.repeats:
                rest.remove(own)
            for p, *after in self.run(offer.lines, page._replace(offers=tuple(rest)), own[1]):
                yield p / len(ways), self.settled(*after)

    def lengths(self):
        """The fewest passages entered on the way to each passage, and to each outcome at a passage."""
        best = {node: 1 for _, node in self.starts}
        for node in (pending := list(best)):
            for _, after in self.graph[node]:
                if (length := best[node] + (after[0] == "enter")) < best.get(after, math.inf):
                    best[after] = length
                    pending.append(after)
        found = {}
        for (kind, own), length in best.items():
            key = kind, getattr(own, "name", own)
            found[key] = min(length, found.get(key, length))
        return found

    def chance_to_win(self):
        """The random reader's, by solving the chain's linear equations."""
        from scipy.sparse import identity, lil_array
        from scipy.sparse.linalg import spsolve

        before = {node: [] for node in self.graph}
        for node, moves in self.graph.items():
            for _, after in moves:
                before[after].append(node)
        hopeful = {node: at for at, node in enumerate(own for own in self.graph if own[0] == "win")}
        for node in (pending := list(hopeful)):
            for own in before[node]:
                if own not in hopeful:
                    hopeful[own] = len(hopeful)
                    pending.append(own)
        if not hopeful:
            return 0.0
        steps = lil_array((len(hopeful), len(hopeful)))
        for node, at in hopeful.items():
            for p, after in self.graph[node]:
                if after in hopeful:
                    steps[at, hopeful[after]] += float(p)
        chances = spsolve((identity(len(hopeful)) - steps).tocsc(), [float(node[0] == "win") for node in hopeful])
        return sum(float(p) * chances[hopeful[node]] for p, node in self.starts if node in hopeful)
