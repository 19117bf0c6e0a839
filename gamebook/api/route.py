"""`route`."""

from typing import Unpack

from gamebook.analyses import route as analysis
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.route import Goal, Route
from gamebook.api.compiling import compile_book
from gamebook.engine.compiled import CompiledBook
from gamebook.model.book import Book, find_section
from gamebook.model.settings import Ids, Settings, find_sections
from gamebook.support.errors import GamebookError, Problem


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
    sure: bool = False,
    max_memory: int | str | None = None,
    **settings: Unpack[Settings],
) -> Route:
    """A shortest win, and among those one with the fewest fights. The dice fall as well as they can.

    `to` is a section to reach instead of a win; `via` are sections to pass, in any order, and `avoid` sections not
    to. `minimize` and `maximize` take "fights", or an expression over the counters at the stop. `ignore_items`
    gives the naive route: a shortest path on the map. The question is NP-hard; past a budget, `shortest` is false.
    `safest` gives the best reader's likeliest win instead, solving the book as `odds` does, within `max_memory`.
    Of routes that are equally good, it gives the one that `assumes` least. With `sure`, it assumes nothing.

    >>> import gamebook
    >>> book = gamebook.load("antevault")
    >>> route(book).length, route(book, ignore_items=True).length
    (26, 16)
    """
    compiled = compile_book(book, **settings)
    if ignore_items + (minimize is not None) + (maximize is not None) + safest > 1:
        raise GamebookError("give only one of --ignore-items, --minimize, --maximize and --safest")
    if max_memory is not None and not safest:
        raise GamebookError("--max-memory is only for --safest")
    goal = Goal(None if to is None else find_section(book, to), find_sections(book, via), find_sections(book, avoid))
    if ignore_items and sure:
        raise GamebookError("--sure cannot be given with --ignore-items, whose route ignores every condition")
    if ignore_items:
        return analysis.naive(compiled.graph, goal)
    if safest and (goal.to is not None or goal.via or goal.avoid):
        fix = "the best reader goes wherever the odds are best; --win ID and --start ID do work with it"
        raise GamebookError(Problem("--safest cannot be given with --to, --via or --avoid", fix=fix))

    def find(reading: CompiledBook) -> Route:
        if not safest:
            return analysis.route(reading, goal, maximize if minimize is None else minimize, maximize is not None)
        from gamebook.analyses.common.solved import solved

        game = solved(reading, memory_bytes(max_memory))
        return analysis.safest_route(game, float(game.solution.win))

    return analysis.sure_route(compiled, goal, find) if sure else find(compiled)
