"""`analyze`: the whole study of a book."""

from dataclasses import dataclass, field

from gamebook.analyses.analyze.forced import forced_sections
from gamebook.analyses.common import shape
from gamebook.analyses.common.caveats import play_caveats, search_caveats
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.common.shape import Episode
from gamebook.analyses.common.walkthrough import Assumption, assumed, sections_of
from gamebook.engine.compiled import CompiledBook
from gamebook.model.wording import listed


@dataclass(frozen=True)
class Analysis(Result):
    """`bottlenecks` and `naive_route` are of the map, conditions ignored. `forced` and `route` are of real plays.

    `assumes` has the todos that `route` meets and the unknowns that it relies on.

    >>> import gamebook
    >>> gamebook.analyze(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")).bottlenecks
    ['1', '3']
    """

    title: str
    sections: int
    links: int
    reachable: int
    kinds: dict[str, list[str]]
    death_density: float
    bottlenecks: list[str]
    forced: list[str] | None
    forced_fights: list[str] | None
    episodes: list[Episode]
    cliques: list[list[str]]
    loops: list[list[str]]
    naive_route: list[str] | None
    route: list[str] | None
    caveats: list[Caveat]
    assumes: list[Assumption] = field(default_factory=list)


def analyze(compiled: CompiledBook) -> Analysis:
    book, graph = compiled.book, compiled.graph
    kinds = shape.by_kind(graph, graph)
    search = compiled.search
    caveats = play_caveats(search, "route")
    found = search.find(search.shortest(search.wins))
    caveats += search_caveats(found)
    route = found.play and sections_of(search.program, found.play)
    forced, undecided = forced_sections(search, found.play) if found.play else (None, [])
    if undecided:
        caveats.append(Caveat("forced", f"the search gave up on {listed(undecided)}, which may be forced too"))
    fighting = set(kinds["combat"])
    cliques, is_all = shape.cliques(graph)
    if not is_all:
        why = "the map has too many cliques to list"
        caveats.append(
            Caveat("cliques", f"{why}: these are the first {len(cliques):,} found, and may not be the largest")
        )
    bottlenecks, episodes = shape.bottlenecks_and_episodes(graph)
    return Analysis(
        title=book.title,
        sections=len(graph),
        links=graph.number_of_edges(),
        reachable=len(shape.reachable(graph)),
        kinds=kinds,
        death_density=len(kinds["death"]) / len(graph),
        bottlenecks=bottlenecks,
        forced=forced,
        forced_fights=None if forced is None else [section for section in forced if section in fighting],
        episodes=episodes,
        cliques=cliques,
        loops=shape.loops(graph),
        naive_route=shape.naive_route(graph, shape.winning_sections(graph)),
        route=route,
        caveats=caveats,
        assumes=assumed(search.program, found.play) if found.play and search.assumptions else [],
    )
