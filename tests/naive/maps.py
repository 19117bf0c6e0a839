"""Brute-force answers about the map: sections and links, conditions ignored."""

from itertools import combinations, permutations

from gamebook.model.book import target_of
from gamebook.model.statements import Choice, Ending, Fight, Goto, nested


def links(book):
    """{section: the written sections that it leads to}"""

    def target(id, part):
        match part:
            case Choice(scene=""):
                return target_of(book, id, part)
            case Goto():
                return part.target
            case Fight():
                return part.escape
        return None

    return {
        id: {target(id, part) for part in (*nested(book.each), *section.parts())} & book.sections.keys()
        for id, section in book.sections.items()
    }


def winning(book):
    return {id for id, section in book.sections.items() if Ending("win") in map(_unlabelled, section.parts())}


def fighting(book):
    return {id for id, section in book.sections.items() if any(isinstance(part, Fight) for part in section.parts())}


def distances(book, source, without=None):
    """{section: how many sections a shortest path from `source` to it holds}"""
    onward, found, frontier, length = links(book), {}, {source}, 1
    while frontier := frontier - found.keys() - {without}:
        found |= dict.fromkeys(frontier, length)
        frontier, length = {after for id in frontier for after in onward[id]}, length + 1
    return found


def shortest_path_length(book):
    reached = distances(book, book.start)
    return min((reached[id] for id in winning(book) & reached.keys()), default=None)


def bottlenecks(book):
    reached, wins = distances(book, book.start), winning(book)
    if not wins & reached.keys():
        return []
    return [id for id in reached if not wins & distances(book, book.start, without=id).keys()]


def cliques(book):
    onward = links(book)
    found = [
        frozenset(ids)
        for size in range(3, len(onward) + 1)
        for ids in combinations(onward, size)
        if all(b in onward[a] for a, b in permutations(ids, 2))
    ]
    return {clique for clique in found if not any(clique < other for other in found)}


def loops(book):
    reach = {id: distances(book, id) for id in book.sections}
    returning = [id for id, onward in links(book).items() if any(id in reach[after] for after in onward)]
    return {frozenset(other for other in reach[id] if id in reach[other]) for id in returning}


def _unlabelled(part):
    return Ending(part.outcome) if isinstance(part, Ending) else part
