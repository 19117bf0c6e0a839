"""`route`: a shortest win, or the best one by some other measure, as a walkthrough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.analyses.common.caveats import book_caveats, play_caveats, search_caveats, unmapped_caveats
from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.analyses.common.walkthrough import Assumption, RouteStep, assumed, sections_of, walkthrough
from gamebook.analyses.route import obstacles, scores
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.goals import FIGHTS, aimed, counting_fights
from gamebook.engine.search.refinement import Found, RefinementSearch
from gamebook.model.expressions import TRUE, Expr
from gamebook.model.wording import listed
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
    `assumes` has the todos that the route meets and the unknowns that it relies on; with none, it is sure.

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
    assumes: list[Assumption] = field(default_factory=list)


@dataclass(frozen=True)
class Goal:
    """To enter the section `to`, or else to win, having passed all of `via` and none of `avoid`."""

    to: str | None = None
    via: Sequence[str] = ()
    avoid: Sequence[str] = ()

    def path(self, graph: nx.DiGraph) -> list[str] | None:
        goals = shape.winning_sections(graph) if self.to is None else [self.to]
        return shape.naive_route(graph, goals, self.via, self.avoid)

    def search(
        self, plain: RefinementSearch, program: Program, condition: Expr = TRUE, fights_first: bool = False
    ) -> tuple[Program, Found]:
        program = aimed(program, self.to, self.via, condition)
        search = plain if program is plain.program else RefinementSearch(program)
        barred = [program.entries[section] for section in self.avoid]
        return program, search.find(search.shortest(search.wins, barred, fights_first))


ANY_WIN = Goal()


def route(compiled: CompiledBook, goal: Goal = ANY_WIN, measure: str | None = None, most: bool = False) -> Route:
    """A shortest play to the goal; or with a `measure`, the one with the least of it, or the `most`."""
    caveats = play_caveats(compiled.search, "route")
    try:
        answer = _shortest(compiled, goal) if measure is None else _best(compiled, goal, measure, most)
    except ZeroDivisionError:
        raise GamebookError(Problem("in some play this divides by zero", text=measure or "")) from None
    return replace(answer, caveats=[*answer.caveats, *caveats])


def _shortest(compiled: CompiledBook, goal: Goal, fights_first: bool = False) -> Route:
    return _told(compiled, goal, *goal.search(compiled.search, compiled.program, fights_first=fights_first))


def _best(compiled: CompiledBook, goal: Goal, measure: str, most: bool) -> Route:
    of_fights = measure.strip().casefold() == "fights"
    if of_fights and not most:
        answer = _shortest(compiled, goal, fights_first=True)
        return replace(answer, value=sum(len(step.fights) for step in answer.steps) if answer.route else None)
    base = counting_fights(compiled.program) if of_fights else compiled.program
    score = FIGHTS if of_fights else scores.read_score(base, measure)
    merit = score if most else -score
    # Any condition gives the same steps, so one program can tell every play that is found.
    program, first = goal.search(compiled.search, base, (merit >= 0) | (merit < 0))
    if first.play is None:
        return _told(compiled, goal, program, first)

    def shortest_with(condition: Expr) -> Found:
        return goal.search(compiled.search, base, condition)[1]

    found, doubt = scores.highest(program, merit, first, shortest_with)
    assert found.play is not None
    value, answer = scores.score_of(program, score, found.play), _told(compiled, goal, program, found)
    caveats = [*answer.caveats, *([Caveat("value", doubt)] if doubt else [])]
    return replace(answer, value=value if isinstance(value, int) else float(value), caveats=caveats)


def safest_route(game: "Solved", win: float) -> Route:
    """The best reader's likeliest win. `win` is the chance of winning the game."""
    from gamebook.analyses.route.safest import likeliest_win

    book = game.program.book
    doubts = [replace(caveat, key="value") for caveat in (*book_caveats(book), *unmapped_caveats(game.machine.flow))]
    caveats = [*game.caveats("route"), *doubts]
    if not win:
        shortest = route(game.compiled)
        if shortest.route:
            raise LimitError(Problem("the book can be won, but the chance is too small to rank its wins", book.file))
        return Route(value=0.0, blocked=shortest.blocked, caveats=caveats)
    found = likeliest_win(game)
    answer = _walked(game.program, found.play)
    return replace(answer, shortest=False, value=win, chance=found.chance, caveats=[*caveats, *found.caveats])


def sure_route(compiled: CompiledBook, goal: Goal, find: Callable[[CompiledBook], Route]) -> Route:
    """What `find` gives for the sure reading. Where that has no route, it says if one that assumes something exists."""
    answer = find(compiled.sure)
    if not compiled.doubts:
        return answer
    if answer.route is not None:
        why = "this route is sure, but one that meets a todo or an unknown may turn out better"
        return replace(answer, caveats=[*answer.caveats, Caveat("route", why)])
    if not answer.shortest:
        return answer
    hopeful = route(compiled, goal)
    if not hopeful.assumes:
        return replace(answer, blocked=hopeful.blocked or answer.blocked, caveats=hopeful.caveats)
    places = listed(dict.fromkeys(assumption.section or "the start" for assumption in hopeful.assumes))
    return replace(answer, blocked=f"every way meets a todo or hangs on an unknown; the shortest does so at {places}")


def _walked(program: Program, play: SearchNode) -> Route:
    setup, *steps = walkthrough(program, play)
    path = sections_of(program, play)
    return Route(path, len(path), setup=setup, steps=steps, assumes=assumed(program, play))


def _told(compiled: CompiledBook, goal: Goal, program: Program, found: Found) -> Route:
    caveats = search_caveats(found)
    if found.play is not None:
        return replace(_walked(program, found.play), shortest=found.proved, caveats=caveats)
    if not found.proved:
        return Route(shortest=False, blocked="the search gave up", caveats=caveats)
    graph = compiled.graph
    if on_the_map := goal.path(graph):
        return Route(blocked=obstacles.in_play(compiled.search, graph, on_the_map, goal.via, goal.avoid))
    return naive(graph, goal)


def naive(graph: nx.DiGraph, goal: Goal) -> Route:
    """A shortest path on the map, conditions ignored."""
    path = goal.path(graph)
    if path is None:
        return Route(blocked=obstacles.off_the_map(graph, goal.to, goal.via, goal.avoid))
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
