"""`route`: a shortest win, or the best one by some other measure, as a walkthrough."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Unpack

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.analyses.common.caveats import play_caveats, search_caveats
from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.analyses.common.walkthrough import RouteStep, sections_of, walkthrough
from gamebook.analyses.route import obstacles, scores
from gamebook.engine.search.goals import FIGHTS, aimed, counting_fights
from gamebook.engine.search.refinement import Found, RefinementSearch
from gamebook.graph import to_networkx
from gamebook.model.book import Book, find_section
from gamebook.model.expressions import TRUE, Expr
from gamebook.model.settings import Ids, Settings, configured, find_sections
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Program
from gamebook.support.errors import GamebookError, LimitError, Problem

if TYPE_CHECKING:
    from gamebook.analyses.common.solved import Solved


@dataclass(frozen=True)
class Route(Result):
    """A way through a book. With none, `route` is None and `blocked` says what is in the way.

    `shortest` is false where that is not proved. `value` is what was minimised or maximised.
    For the safest route, `value` is the best reader's chance of winning, and `chance` that of winning by this route.
    `setup` tells what comes before the first section, as each of the `steps` tells of one visit.

    >>> import gamebook
    >>> gamebook.route(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")).route
    ['1', '3']
    """

    route: list[str] | None = None
    length: int | None = None
    shortest: bool = True
    value: int | float | None = None
    setup: RouteStep | None = None
    steps: list[RouteStep] = field(default_factory=list)
    blocked: str | None = None
    chance: float | None = field(default=None, metadata=OPTIONAL)
    caveats: list[Caveat] = field(default_factory=list)


def route(
    book: Book,
    *,
    to: str | int | None = None,
    via: Ids | None = None,
    avoid: Ids | None = None,
    ignore_items: bool = False,
    minimize: str | None = None,
    maximize: str | None = None,
    safest: bool = False,
    max_memory: int | str | None = None,
    **settings: Unpack[Settings],
) -> Route:
    """A shortest win, and among those one with the fewest fights. The dice fall as well as they can.

    `to` is a section to reach instead of a win; `via` are sections to pass, in any order, and `avoid` sections not
    to. `minimize` and `maximize` take "fights", or an expression over the counters at the stop. `ignore_items`
    gives the naive route: a shortest path on the map. The question is NP-hard; past a budget, `shortest` is false.
    `safest` gives the best reader's likeliest win instead, solving the book as `odds` does, within `max_memory`.

    >>> import gamebook
    >>> book = gamebook.load("antevault")
    >>> route(book).length, route(book, ignore_items=True).length
    (26, 16)
    """
    book = configured(book, **settings)
    if ignore_items + (minimize is not None) + (maximize is not None) + safest > 1:
        raise GamebookError("give only one of --ignore-items, --minimize, --maximize and --safest")
    if max_memory is not None and not safest:
        raise GamebookError("--max-memory is only for --safest")
    wish = _Wish(None if to is None else find_section(book, to), find_sections(book, via), find_sections(book, avoid))
    if safest:
        return _safest(book, wish, max_memory)
    if ignore_items:
        return _naive(to_networkx(book), wish)
    program = lower(book)
    finder = RefinementSearch(program)
    caveats = play_caveats(finder, "route")
    measure = maximize if minimize is None else minimize
    try:
        answer = _shortest(finder, wish) if measure is None else _best(finder, wish, measure, maximize is not None)
    except ZeroDivisionError:
        raise GamebookError(Problem("in some play this divides by zero", text=measure or "")) from None
    return replace(answer, caveats=[*answer.caveats, *caveats])


@dataclass(frozen=True)
class _Wish:
    to: str | None
    via: Sequence[str]
    avoid: Sequence[str]

    def path(self, graph: nx.DiGraph) -> list[str] | None:
        goals = shape.winning_sections(graph) if self.to is None else [self.to]
        return shape.naive_route(graph, goals, self.via, self.avoid)

    def search(
        self, plain: RefinementSearch, program: Program, condition: Expr = TRUE, fights_first: bool = False
    ) -> tuple[Program, Found]:
        program = aimed(program, self.to, self.via, condition)
        finder = plain if program is plain.program else RefinementSearch(program)
        barred = [program.entries[section] for section in self.avoid]
        return program, finder.find(finder.shortest(finder.wins, barred, fights_first))


def _shortest(finder: RefinementSearch, wish: _Wish, fights_first: bool = False) -> Route:
    return _told(finder, wish, *wish.search(finder, finder.program, fights_first=fights_first))


def _best(finder: RefinementSearch, wish: _Wish, measure: str, most: bool) -> Route:
    of_fights = measure.strip().casefold() == "fights"
    if of_fights and not most:
        answer = _shortest(finder, wish, fights_first=True)
        return replace(answer, value=sum(len(step.fights) for step in answer.steps) if answer.route else None)
    base = counting_fights(finder.program) if of_fights else finder.program
    score = FIGHTS if of_fights else scores.read_score(base, measure)
    merit = score if most else -score
    # Any condition gives the same steps, so one program can tell every play that is found.
    program, first = wish.search(finder, base, (merit >= 0) | (merit < 0))
    if first.play is None:
        return _told(finder, wish, program, first)

    def shortest_with(condition: Expr) -> Found:
        return wish.search(finder, base, condition)[1]

    found, doubt = scores.highest(program, merit, first, shortest_with)
    assert found.play is not None
    value, answer = scores.score_of(program, score, found.play), _told(finder, wish, program, found)
    caveats = [*answer.caveats, *([Caveat("value", doubt)] if doubt else [])]
    return replace(answer, value=value if isinstance(value, int) else float(value), caveats=caveats)


def _safest(book: Book, wish: _Wish, max_memory: int | str | None) -> Route:
    from gamebook.analyses.common.solved import solved

    if wish.to is not None or wish.via or wish.avoid:
        fix = "the best reader goes wherever the odds are best; --win ID and --start ID do work with it"
        raise GamebookError(Problem("--safest cannot be given with --to, --via or --avoid", fix=fix))
    game = solved(book, max_memory=max_memory)
    return safest_route(game, float(game.solution.win))


def safest_route(game: "Solved", win: float) -> Route:
    """`win` is the chance of winning the game."""
    from gamebook.analyses.common.caveats import book_caveats, unmapped_caveats
    from gamebook.analyses.route.safest import likeliest_win

    book = game.program.book
    doubts = [replace(caveat, key="value") for caveat in (*book_caveats(book), *unmapped_caveats(game.machine.flow))]
    caveats = [*game.caveats("route"), *doubts]
    if not win:
        shortest = route(book)
        if shortest.route:
            raise LimitError(Problem("the book can be won, but the chance is too small to rank its wins", book.file))
        return Route(value=0.0, blocked=shortest.blocked, caveats=caveats)
    found = likeliest_win(game)
    setup, *steps = walkthrough(game.program, found.play)
    path = sections_of(game.program, found.play)
    return Route(path, len(path), False, win, setup, steps, chance=found.chance, caveats=[*caveats, *found.caveats])


def _told(finder: RefinementSearch, wish: _Wish, program: Program, found: Found) -> Route:
    caveats = search_caveats(found)
    if found.play is not None:
        setup, *steps = walkthrough(program, found.play)
        path = sections_of(program, found.play)
        return Route(path, len(path), found.proved, setup=setup, steps=steps, caveats=caveats)
    if not found.proved:
        return Route(shortest=False, blocked="the search gave up", caveats=caveats)
    graph = to_networkx(program.book)
    if on_the_map := wish.path(graph):
        return Route(blocked=obstacles.in_play(finder, graph, on_the_map, wish.via, wish.avoid))
    return _naive(graph, wish)


def _naive(graph: nx.DiGraph, wish: _Wish) -> Route:
    path = wish.path(graph)
    if path is None:
        return Route(blocked=obstacles.off_the_map(graph, wish.to, wish.via, wish.avoid))
    steps = []
    for section, target in pairwise([*path, None]):
        facts = graph.nodes[section]
        step = RouteStep(section, gains=facts["gains"], loses=facts["loses"], fights=facts["foes"])
        if target is not None:
            way = min(graph.edges[section, target]["choices"], key=lambda way: len(way["condition"]))
            step.choice, step.condition, step.needs = (
                way["label"] or f"Turn to {target}",
                way["condition"],
                way["needs"],
            )
        steps.append(step)
    return Route(path, len(path), steps=steps)
