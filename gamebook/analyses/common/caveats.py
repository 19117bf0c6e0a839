"""The caveats that several answers share: what the book leaves unwritten, and what a search left unproved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamebook.analyses.common.result import SET_UP, Caveat
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts
from gamebook.model.names import in_order
from gamebook.model.readings import doubts
from gamebook.model.wording import counted
from gamebook.rules.steps import Stop

if TYPE_CHECKING:  # the engine is slow to load, and a plain map needs none of it
    from gamebook.engine.search.refinement import Found, RefinementSearch
    from gamebook.engine.static.dataflow import Dataflow


def todo_caveats(book: Book, key: str) -> list[Caveat]:
    """Every answer about plays carries these while the book has a todo or an unknown."""
    every = doubts(book)
    found, caveats = [doubt for doubt in every if not doubt.is_guess], []
    if guesses := len(every) - len(found):
        why = f"this uses {counted(guesses, 'guess', 'guesses')} from the prose, which may be wrong or miss things"
        caveats.append(Caveat(key, why))
    for is_todo, one, noun, effect in (
        (True, "a todo", "todos", "what is not written down is left out of every play"),
        (False, "an unknown condition", "unknown conditions", "the reader is taken to decide whether one holds"),
    ):
        if places := [doubt.section for doubt in found if doubt.is_todo == is_todo]:
            first = "the header" if places[0] is None else f"section {places[0]}"
            where = f"{one}, in {first}" if len(places) == 1 else f"{len(places):,} {noun}, the first in {first}"
            caveats.append(Caveat(key, f"the book has {where}; {effect}"))
    return caveats


def book_caveats(book: Book) -> list[Caveat]:
    """What any chance of winning must add, about all that the book leaves unwritten."""
    caveats = todo_caveats(book, "win")
    if bare := sum(isinstance(part, s.Fight) and not part.has_stats for _, part in all_parts(book)):
        caveats.append(Caveat("win", f"the book has {counted(bare, 'fight')} without stats, taken as won"))
    return caveats


def unmapped_caveats(flow: Dataflow) -> list[Caveat]:
    stops = (flow.program.steps[index] for index in flow.order)
    places = in_order(
        {stop.section or SET_UP for stop in stops if isinstance(stop, Stop) and stop.outcome == "unmapped"}
    )
    if not places:
        return []
    where = f"section {places[0]}" if len(places) == 1 else f"{len(places):,} sections, the first {places[0]}"
    return [Caveat("win", f"the map runs out at {where}; a play that leaves it counts as not won")]


def play_caveats(search: RefinementSearch, key: str) -> list[Caveat]:
    """What every answer about plays must add. Raises if a play can reach a fault in the book."""
    sound = search.refuse_faults()
    doubt = Caveat(key, "it is not proved that no play meets a fault, such as a division by zero")
    return [*todo_caveats(search.program.book, key), *([] if sound else [doubt])]


def search_caveats(found: Found) -> list[Caveat]:
    if found.proved:
        return []
    if found.play:
        return [Caveat("route", "this route works, but the search gave up before proving that none is shorter")]
    return [Caveat("route", "the search gave up: it found no route, but has not proved that there is none")]


def loop_caveats(is_proved: bool) -> list[Caveat]:
    why = "a loop is too big to solve as equations, so a way out as rare as one try in a trillion would be missed"
    return [] if is_proved else [Caveat("win", why)]
