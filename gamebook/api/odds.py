"""`odds`, with its chart and its matrices."""

from collections.abc import Callable
from typing import Unpack

from gamebook.analyses import odds as analysis
from gamebook.analyses.common.detail import Names
from gamebook.analyses.common.rolled import Progress
from gamebook.analyses.odds import Odds
from gamebook.engine.odds.contract import Reader
from gamebook.model.book import Book
from gamebook.model.settings import Amount, Settings, configured
from gamebook.support.files import FilePath, check_output


def odds(
    book: Book,
    *,
    reader: Reader = "best",
    exact: bool = False,
    at_least: Amount | None = None,
    detail: bool = False,
    watch: Names = (),
    tally: Names = (),
    all_heroes: bool = False,
    max_memory: int | str | None = None,
    progress: Callable[[Progress], object] | None = None,
    matrix: FilePath | None = None,
    chart: FilePath | None = None,
    **settings: Unpack[Settings],
) -> Odds:
    """The exact chance of winning, for a reader who plays as well as can be, or at random.

    `exact` gives fractions. `at_least` is a chance for `enough` to test. `detail` adds what becomes of the readers
    and the best one's strategy; `watch` adds counters at the stop, and `tally` the values that they are set to.
    With rolled stats in a big book, those are for a typical hero unless `all_heroes`. `progress` is called as
    heroes are solved. Past `max_memory`, a size such as "4G", it raises LimitError.

    `matrix` writes the random reader's transition matrix as .csv, and the fundamental matrix beside it. `chart` draws
    the detail: .png, .svg or .pdf.

    >>> import gamebook
    >>> odds(gamebook.load("treasure-trail"), exact=True).win
    Fraction(899, 1944)
    """
    book = configured(book, **settings)
    if chart is not None:
        from gamebook.render.charts import SUFFIXES, odds_chart

        check_output(chart, book.file, SUFFIXES)
    if matrix is not None:
        from gamebook.analyses.markov import markov_chain
        from gamebook.render.matrices import matrix_paths, write_matrices

        matrix_paths(matrix, book)
        chain = markov_chain(book)
    result = analysis.odds(
        book,
        reader=reader,
        exact=exact,
        at_least=at_least,
        detail=detail or chart is not None,
        watch=watch,
        tally=tally,
        all_heroes=all_heroes,
        max_memory=max_memory,
        progress=progress,
    )
    if matrix is not None:
        write_matrices(chain, matrix, book)
    if chart is not None:
        odds_chart(result, chart, book)
    return result
