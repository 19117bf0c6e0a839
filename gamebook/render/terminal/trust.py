"""The lines that say how far an answer can be trusted, for a book with todos or unknowns."""

from collections.abc import Sequence

from gamebook.analyses.common.walkthrough import Assumption
from gamebook.model.book import Book
from gamebook.model.readings import doubts
from gamebook.model.wording import counted, listed
from gamebook.render.terminal.page import Page, styled

_ASSUMPTIONS_SHOWN = 5


def gaps(book: Book) -> str:
    """As "3 todos and 1 unknown"; empty for a whole book."""
    kinds = ["guess" if doubt.is_guess else "todo" if doubt.is_todo else "unknown" for doubt in doubts(book)]
    plurals = {"todo": "todos", "unknown": "unknowns", "guess": "guesses"}
    return listed(counted(kinds.count(kind), kind, plurals[kind]) for kind in plurals if kind in kinds)


def opening(book: Book, consequence: str = "So this may not hold for the real book") -> Page:
    """A new page, which begins with a warning unless the book is whole."""
    if not (left := gaps(book)):
        return Page()
    warning = f"This book is not all written down: it has {left}. {consequence}."
    return Page().text(styled(warning, "yellow"), styled(" (gamebook check --todos lists them.)", "dim"))


def route_opening(book: Book, is_found: bool, assumes: Sequence[Assumption]) -> Page:
    if not is_found:
        return opening(book)
    if not assumes:
        return opening(book, "This route meets none of them, so it is sure")
    return opening(book, f"This route rests on {len(assumes):,} of them, and may not work")


def list_assumptions(page: Page, assumes: Sequence[Assumption]) -> None:
    page.heading(f"That route assumes {counted(len(assumes), 'thing')}", "gamebook route shows each at its step")
    page.table([">", ""], [(one.section or "set-up", one.words) for one in assumes[:_ASSUMPTIONS_SHOWN]], indent=2)
    if len(assumes) > _ASSUMPTIONS_SHOWN:
        page.text(styled(f"and {len(assumes) - _ASSUMPTIONS_SHOWN:,} more", "dim"), indent=2)
