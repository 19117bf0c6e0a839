"""`endings`: every way that a story can end, whether a play gets there, and what it takes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gamebook.analyses.common.caveats import play_caveats
from gamebook.analyses.common.reliance import own_flags, relied_on
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.common.walkthrough import Assumption, assumed, sections_of
from gamebook.analyses.endings.needs import needs
from gamebook.analyses.endings.places import EndingPlace, places, ways_out
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.model.book import all_parts
from gamebook.model.names import in_order
from gamebook.model.statements import Todo
from gamebook.model.wording import listed
from gamebook.rules.steps import Program, Step, Stop
from gamebook.rules.unknowns import assumptions


@dataclass(frozen=True)
class StoryEnding:
    """The endings of one `kind`, "win", "death" or "end", in a section; None is the header.

    `reachable` is true if a sure play gets there, false if no play can, and None if that is not settled.
    `route` is a shortest sure play, or else a shortest hopeful one, with what it `assumes`.
    No play gets there without the flags that it `needs`. It `restarts` if its only way out starts the story again.
    """

    section: str | None
    kind: str
    reachable: bool | None
    length: int | None
    route: list[str] | None
    needs: list[str]
    assumes: list[Assumption]
    label: str
    restarts: bool


@dataclass(frozen=True)
class Endings(Result):
    """Every ending that a book has, in the order of its sections.

    >>> import gamebook
    >>> book = gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")
    >>> [(ending.kind, ending.route) for ending in gamebook.endings(book).endings]
    [('death', ['1', '2']), ('win', ['1', '3'])]
    """

    endings: list[StoryEnding]
    caveats: list[Caveat]


def endings(compiled: CompiledBook, work: int | None = None) -> Endings:
    """`work` cuts the budgets for proving that the routes are shortest, and for what each ending needs."""
    program, found = compiled.program, places(compiled.flow)
    doubts, groups = assumptions(program), [place.steps for place in found]
    written = {id(part) for _, part in all_parts(compiled.book) if isinstance(part, Todo)}
    todos = [index for index in doubts if id(program.steps[index].source) in written]
    hopeful = Coverage(program, [*groups, todos], flow=compiled.flow)
    caveats = play_caveats(hopeful.search, "endings")
    if compiled.book.partial and program.stops("unmapped"):
        caveats.append(Caveat("endings", "the map is partial, and a play that leaves it gets to no ending"))
    stops = doubts.keys() - {index for index in todos if _is_at_the_end(compiled, program.steps[index])}
    sure = Coverage(_stopped(program, stops), groups) if stops else hopeful
    if work:
        hopeful.budget.left = sure.budget.left = work

    flags = own_flags(program)
    plays: dict[EndingPlace, SearchNode] = {}
    suspects: dict[EndingPlace, int] = {}
    gave_up: dict[str, list[EndingPlace]] = {"reachable": [], "route": []}
    for place in found:
        if None in (sure.happens(place.steps), sure.happens(place.steps) or hopeful.happens(place.steps)):
            gave_up["reachable"].append(place)
        if reading := next((own for own in (sure, hopeful) if own.happens(place.steps)), None):
            shortest = reading.shortest(place.steps)
            assert shortest.play is not None
            plays[place] = shortest.play
            suspects[place] = relied_on(reading.search, shortest.play, flags)
            gave_up["route"] += [] if shortest.proved else [place]
    needed, undecided = needs(hopeful.search, plays, suspects, work)

    def told(place: EndingPlace) -> StoryEnding:
        is_sure, play = sure.happens(place.steps), plays.get(place)
        is_ruled_out = hopeful.happens(place.steps) is False and hopeful.happens(todos) is False
        route = sections_of(program, play) if play else None
        return StoryEnding(
            place.section,
            place.kind,
            True if is_sure else False if is_ruled_out else None,
            None if route is None else len(route),
            route,
            in_order(program.flag_names(needed.get(place, 0))),
            assumed(program, play) if play and not is_sure else [],
            place.label,
            place.restarts,
        )

    return Endings([told(place) for place in found], [*_unproved(program, gave_up, undecided), *caveats])


def _is_at_the_end(compiled: CompiledBook, todo: Step) -> bool:
    """The todo is a section's own, and no play goes on from there: to enter the section is to have arrived."""
    section = compiled.book.sections.get(todo.section or "")
    if section is None or ways_out(compiled.flow, section):
        return False
    return any(part is todo.source for part in section.parts())


def _stopped(program: Program, stops: set[int]) -> Program:
    """The program in which a play goes no further than any of these steps."""
    steps = [Stop((), "end", section=step.section) if i in stops else step for i, step in enumerate(program.steps)]
    return replace(program, steps=steps)


def _unproved(
    program: Program, gave_up: dict[str, list[EndingPlace]], undecided: dict[EndingPlace, int]
) -> Iterator[Caveat]:
    def name(place: EndingPlace) -> str:
        return place.section or "the header"

    questions = {"reachable": "a play gets to these", "route": "there is a shorter route to these"}
    for key, some in gave_up.items():
        if some:
            yield Caveat(key, f"the search gave up on whether {questions[key]}: {listed(map(name, some))}")
    if left := [f"{flag} for {name(place)}" for place, mask in undecided.items() for flag in program.flag_names(mask)]:
        yield Caveat("needs", f"the search gave up on whether these are needed: {listed(left)}")
