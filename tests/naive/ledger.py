"""Brute-force answers to the questions of `items`."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import networkx as nx

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import all_parts, header_parts
from tests.naive.game import mark, unfold
from tests.naive.rules import Rules
from tests.naive.sheet import Sheet, Table

LIMIT = 60_000


class Rewritten(Rules):
    """The rules with one flag that can never be gained, and a "gain" node wherever one is."""

    def __init__(self, book, banned=None):
        super().__init__(book)
        self.banned = banned

    def statement(self, statement, then):
        if not isinstance(statement, s.Gain | s.Choose):
            return super().statement(statement, then)
        allowed = replace(statement, flags=tuple(flag for flag in statement.flags if flag != self.banned))
        return super().statement(allowed, lambda sheet: mark("gain", None, then, sheet))

    def game(self, first=None, flags=frozenset(), visited=frozenset()):
        sheet = Sheet(first or self.book.start, Table(self.book.params), flags, visited=visited)
        return unfold(self.approach(first) if first else self.beginning(), sheet, LIMIT)


def is_win(node):
    return (node.kind, node.detail) == ("stop", "win")


def roles(book):
    game = Rewritten(book).game()
    parts = [part for _, part in all_parts(book)]
    read = [node for part in parts for expr in s.expressions_of(part) for node in e.walk(expr)]
    read += [node for group in book.groups if group.maximum for node in e.walk(group.maximum)]
    tested = {node.name for node in read if isinstance(node, e.Flag)}
    moves = [part for part in parts if isinstance(part, s.Gain | s.Lose | s.Choose | s.Stash)]
    named = tested.union(*(part.flags for part in moves if not (isinstance(part, s.Stash) and part.restores)))
    given = {flag for part in parts if isinstance(part, s.Gain) for flag in part.flags}
    named.update(*(group.flags for group in book.groups if group.exclusive and given.intersection(group.flags)))
    gained = set().union(*(node.sheet.flags for node in game))

    def role(flag):
        if any(map(is_win, game)) and not any(map(is_win, Rewritten(book, flag).game())):
            return "essential"
        return "unused" if flag not in tested else "optional" if flag in gained else "unobtainable"

    return {flag: role(flag) for flag in named}


def visits(game):
    """The moments of entering a section, from "start", with an edge to "win" from those that can win there."""
    graph = nx.DiGraph()
    graph.add_nodes_from(["start", "win"])
    entries = {number: [after for _, after in node.edges] for number, node in enumerate(game) if node.kind == "enter"}
    for source, pending in {"start": [0], **entries}.items():
        graph.add_node(source)
        seen = set()
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                if number in entries or is_win(game[number]):
                    graph.add_edge(source, number if number in entries else "win")
                else:
                    pending += [after for _, after in game[number].edges]
    return graph


def by_link(game, graph):
    found = defaultdict(list)
    for a, b in graph.edges:
        if a != "start" and b != "win":
            found[game[a].detail, game[b].detail].append((a, b))
    return found


def required(game, links):
    graph = visits(game)
    taken = by_link(game, graph)
    if not nx.has_path(graph, "start", "win"):
        return set()
    return {link for link in links if not nx.has_path(nx.restricted_view(graph, [], taken[link]), "start", "win")}


def no_return(game, leads_to_a_win):
    """{link: (always, wander, the doomed sheets)} and the doomed sections, in a book with no dice or counters."""
    graph = visits(game)
    able = nx.ancestors(graph, "win")
    doomed = graph.subgraph(set(graph) - able - {"start", "win"})
    loops = nx.strongly_connected_components(nx.DiGraph(list(by_link(game, doomed))))
    loop_of = {section: frozenset(loop) for loop in loops for section in loop}

    def loop(number):
        return loop_of.get(game[number].detail, frozenset([game[number].detail]))

    def wander(first):
        most, pending = {first: len(loop(first))}, [first]
        while pending:
            for after in doomed[number := pending.pop()]:
                length = most[number] + (0 if loop(after) == loop(number) else len(loop(after)))
                if length > most.get(after, 0):
                    most[after] = length
                    pending.append(after)
        return max(most.values())

    points = {}
    for link, ways in by_link(game, graph).items():
        fallen = {b for a, b in ways if a in able and b not in able}
        if fallen and link[1] in leads_to_a_win:
            always = not any(b in able for _, b in ways)
            points[link] = always, max(map(wander, fallen)), [game[number].sheet for number in fallen]
    return points, {game[number].detail for number in doomed} - {game[n].detail for n in able - {"start"}}


def missing(book, graph, section, sheets, flags):
    """For a book with no actions and no `visited`: tries every inventory."""

    def subsets(some):
        return [frozenset(pick) for size in range(len(some) + 1) for pick in combinations(some, size)]

    wins = {held: any(map(is_win, Rewritten(book).game(section, held))) for held in subsets(flags)}

    def blamed(suspects):
        harmless = [flag for flag in suspects if all(wins[held | {flag}] for held in wins if wins[held])]
        richer = {sheet.flags | more for sheet in sheets for more in subsets(harmless)}
        return {flag for flag in suspects for held in richer if wins[held | {flag}] and not wins[held]}

    behind = {flag for key in nx.ancestors(graph, section) for flag in graph.nodes[key]["gains"]}
    behind |= {flag for part in header_parts(book) for flag in s.gained_by(part)}
    ahead = {flag for key in {section, *nx.descendants(graph, section)} for flag in graph.nodes[key]["gains"]}
    return blamed(set(flags) - (ahead - behind)) or blamed(flags)


def passes(book):
    """(held, reach, won) for a book with no header, whose conditions are flags joined by `and`, `or` and `not`."""

    def is_open(condition, held):
        if isinstance(condition, e.Op) and condition.op in ("and", "or"):
            return {"and": all, "or": any}[condition.op](is_open(arg, held) for arg in condition.args)
        return condition.name in held if isinstance(condition, e.Flag) else True

    def open_parts(parts, held):
        for part in parts:
            if is_open(s.condition_of(part), held):
                yield part
                yield from open_parts(getattr(part, "effects", ()), held)
            if isinstance(part, s.If) and part.otherwise:
                yield from open_parts([part.otherwise], held)

    rows, held = [], set()
    while not rows or rows[-1][2]:
        reach, won = [book.start], set()
        for key in reach:
            for part in open_parts((*book.sections[key].statements, *book.sections[key].choices), held):
                won.update(s.gained_by(part))
                if isinstance(part, s.Choice) and part.target not in reach:
                    reach.append(part.target)
        rows.append((held, len(reach), won - held))
        held = held | won
    return rows
