"""How to get to each section: a shortest real play."""

from dataclasses import dataclass

from gamebook.analyses.common.caveats import play_caveats
from gamebook.analyses.common.result import Caveat
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.shortest_plays import ShortestPlays
from gamebook.model.wording import listed
from gamebook.rules.steps import Enter, Program


@dataclass(frozen=True)
class Arrival:
    """A real play to a section: `last` is its place in `Ways.visits`. `shortest` is false where that is not proved."""

    last: int
    length: int
    shortest: bool


@dataclass(frozen=True)
class Ways:
    """How to get to each section. The plays share their beginnings, as a tree.

    Each of `visits` is (the place of the visit before, or -1 at the start; the section). A section with no arrival
    is `never` entered by any play, or else `unknown`: the search gave up.
    """

    visits: list[tuple[int, str]]
    arrivals: dict[str, Arrival]
    never: list[str]
    unknown: list[str]
    caveats: list[Caveat]

    def to(self, section: str) -> list[str]:
        """The sections of the play, from the start to this one."""
        path, place = [], self.arrivals[section].last
        while place >= 0:
            place, visited = self.visits[place]
            path.append(visited)
        return path[::-1]


def find_ways(compiled: CompiledBook) -> Ways:
    book, program = compiled.book, compiled.program
    coverage = Coverage(program, [[entry] for entry in program.entries.values()], flow=compiled.flow)
    caveats = play_caveats(coverage.search, "ways")
    found = ShortestPlays(coverage).shortest()
    tree = _Tree(program)
    arrivals, never, unknown = {}, list[str](), list[str]()
    for section in book.sections:
        if (entry := program.entries[section]) in found:
            play, length, proved = found[entry]
            arrivals[section] = Arrival(tree.add(play), length, proved)
        else:
            (never if entry in coverage.ruled_out else unknown).append(section)
    if unknown:
        caveats.append(Caveat("ways", f"the search gave up on whether any play enters {listed(unknown)}"))
    if doubtful := [section for section, arrival in arrivals.items() if not arrival.shortest]:
        caveats.append(Caveat("ways", f"the way shown works, but is not proved shortest, to {listed(doubtful)}"))
    return Ways(list(tree.visits), arrivals, never, unknown, caveats)


class _Tree:
    """Plays that begin with the same sections share those visits."""

    def __init__(self, program: Program) -> None:
        self._steps = program.steps
        self.visits: dict[tuple[int, str], int] = {}
        self._known: dict[int, tuple[int, SearchNode]] = {}  # holding a trail keeps its id its own

    def add(self, play: SearchNode) -> int:
        at: SearchNode | None = play
        new = []
        while at is not None and id(at) not in self._known:
            new.append(at)
            at = at.before
        last = -1 if at is None else self._known[id(at)][0]
        for at in reversed(new):
            if isinstance(step := self._steps[at.step], Enter):
                last = self.visits.setdefault((last, step.section or ""), len(self.visits))
                self._known[id(at)] = last, at
        return last
