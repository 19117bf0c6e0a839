"""`simulate`, with its chart."""

from collections.abc import Callable
from typing import Unpack

from gamebook.analyses import simulate as analysis
from gamebook.analyses.common.detail import Names, counter_names
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.rolled import Question
from gamebook.analyses.simulate import PLAYS, Simulation
from gamebook.api.compiling import compile_book
from gamebook.engine.odds.contract import Reader
from gamebook.model.book import Book
from gamebook.model.settings import Settings
from gamebook.support.files import FilePath, check_output


def simulate(
    book: Book,
    *,
    plays: int = PLAYS,
    seed: int = 0,
    reader: Reader = "best",
    watch: Names = (),
    tally: Names = (),
    max_length: int | None = None,
    max_memory: int | str | None = None,
    progress: Callable[[float], object] | None = None,
    chart: FilePath | None = None,
    **settings: Unpack[Settings],
) -> Simulation:
    """Play the book many times. The same seed gives the same answer.

    The random reader can play a book of any size. The best reader must first solve it, for each hero that is rolled.
    A play is cut after `max_length` sections, or that many rounds of one fight: by default 1,000, or five times the
    book's sections if that is more. `progress` is told what share of the plays have stopped.

    `chart` draws the result: .png, .svg or .pdf.

    >>> import gamebook
    >>> low, high = simulate(gamebook.load("treasure-trail"), seed=1).interval
    >>> low < 899 / 1944 < high
    True
    """
    compiled, names = compile_book(book, **settings), (counter_names(book, watch), counter_names(book, tally))
    question = Question(compiled, reader, memory_bytes(max_memory), False, *names)
    if chart is not None:
        from gamebook.render.charts import SUFFIXES, odds_chart

        check_output(chart, book.files, SUFFIXES)
    result = analysis.simulate(question, plays, seed, max_length, progress)
    if chart is not None:
        odds_chart(result, chart, compiled.book)
    return result
