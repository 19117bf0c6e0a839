"""The page of `endings`: those that a play gets to, those in doubt, and those out of reach."""

import textwrap

from gamebook.analyses.endings import Endings, StoryEnding
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.trust import opening

_KINDS = {"win": "green", "end": "", "death": "red"}
_ROUTE = 5
_QUOTE = 50


def endings_page(found: Endings, book: Book) -> Page:
    page = opening(book, "An ending that they could change is not settled").heading(book.title or "Untitled book")
    return list_endings(page, found, book)


def list_endings(page: Page, found: Endings, book: Book) -> Page:
    if not found.endings:
        return page.text("It has no ending: nothing says `win`, `death` or `end`.")
    ordered = [ending for kind in _KINDS for ending in found.endings if ending.kind == kind]
    reached, in_doubt, never = ([own for own in ordered if own.reachable is state] for state in (True, None, False))
    shares = {"in reach": reached, "not settled": in_doubt, "out of reach": never}
    summary = listed(f"{len(some):,} {words}" for words, some in shares.items() if some)
    page.text(f"{counted(len(ordered), 'ending')}: {summary}.")
    if reached:
        rows = [[*_named(own, book), own.length, _needs(own), _route(own)] for own in reached]
        page.heading("In reach").table(["ending", "kind", ">length", "needs", "shortest route"], rows, indent=2)
    if in_doubt:
        rows = [[*_named(own, book), own.length or "-", _needs(own), _why(own)] for own in in_doubt]
        page.heading("Not settled").table(["ending", "kind", ">length", "needs", "why"], rows, indent=2)
    if never:
        page.heading("Out of reach", "no play gets there")
        page.table(["ending", "kind"], [_named(own, book) for own in never], indent=2)
    if any(len(own.route or ()) > _ROUTE for own in reached):
        page.line("").text(styled("`gamebook route --to ID` tells the whole way to a section.", "dim"))
    return page


def _named(ending: StoryEnding, book: Book) -> list[object]:
    words = ending.label or (book.sections[ending.section].title if ending.section else "")
    name = (ending.section or "the header") + (f" “{words}”" if words and words != ending.section else "")
    return [name, styled("starts again" if ending.restarts else ending.kind, _KINDS[ending.kind])]


def _needs(ending: StoryEnding) -> str:
    return listed(ending.needs, most=5) or "-"


def _route(ending: StoryEnding) -> str:
    route = ending.route or ["the set-up"]
    return " → ".join(route if len(route) <= _ROUTE else [route[0], "…", *route[2 - _ROUTE :]])


def _why(ending: StoryEnding) -> str:
    if not ending.assumes:
        return "no route was found, but none is ruled out"
    last, count = ending.assumes[-1], len(ending.assumes)
    quoted = f"“{textwrap.shorten(last.words, _QUOTE, placeholder='…')}” at {last.section or 'the start'}"
    return f"assumes {count:,} things, last {quoted}" if count > 1 else f"assumes {quoted}"
