"""`report`: one page that shows everything about a book."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Unpack

from gamebook.analyses.common.result import Caveat, Result, Stage
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings
from gamebook.reporting.data import gather
from gamebook.reporting.page.page import report_page
from gamebook.support.files import FilePath, check_output, write_output

SUFFIXES = (".html", ".htm")


@dataclass(frozen=True)
class Report(Result):
    """`missing` has the parts that cannot be worked out for this book, each with the reason.

    >>> import gamebook
    >>> gamebook.report(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")).missing
    {}
    """

    missing: dict[str, str]
    caveats: list[Caveat]
    _html: str = field(repr=False)

    @property
    def html(self) -> str:
        return self._html


def report(
    book: Book,
    path: FilePath | None = None,
    *,
    all_heroes: bool = False,
    max_memory: int | str | None = None,
    progress: Callable[[Stage], object] | None = None,
    **settings: Unpack[Settings],
) -> Report:
    """A page to explore the book in, which works offline. It is written to `path` if that is given.

    `all_heroes` adds the odds of every hero that the dice can roll. `max_memory` is for each solver, as in `odds`.
    `progress` is called as the work goes on, with `done`, `total` and what it is `waiting` for.

    >>> import gamebook
    >>> "Treasure" in report(gamebook.load("treasure-trail")).html
    True
    """
    compiled = compile_book(book, **settings)
    if path is not None:
        check_output(path, book.files, SUFFIXES)
    data = gather(compiled, all_heroes, max_memory, progress)
    html = report_page(data)
    if path is not None:
        write_output(path, html, book.files, SUFFIXES)
    return Report(data.missing, data.caveats, html)
