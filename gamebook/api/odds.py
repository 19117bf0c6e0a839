"""`odds`, with its chart and its matrices."""

from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

from gamebook.analyses import odds as analysis
from gamebook.analyses.common.detail import Names, counter_names
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.rolled import Progress, Question
from gamebook.analyses.odds import Odds
from gamebook.analyses.odds.thresholds import read_chance
from gamebook.api.compiling import compile_book
from gamebook.engine.odds.contract import Reader
from gamebook.model.book import Book
from gamebook.model.settings import Amount, Settings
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
    within: Amount | None = None,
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
    heroes are solved.

    Past `max_memory`, a size such as "4G", the best reader's `win` is the lower of two `bounds`, with a caveat; where
    there are none, it raises LimitError. `within` is a gap between the bounds that is small enough to stop at.

    `matrix` writes the random reader's transition matrix as .csv, and the fundamental matrix beside it. `chart` draws
    the detail: .png, .svg or .pdf.

    >>> import gamebook
    >>> odds(gamebook.load("treasure-trail"), exact=True).win
    Fraction(899, 1944)
    """
    compiled, detail = compile_book(book, **settings), detail or chart is not None
    book, memory, names = compiled.book, memory_bytes(max_memory), [counter_names(book, n) for n in (watch, tally)]
    question = Question(compiled, reader, memory, exact, names[0], names[1], read_chance(at_least), detail, all_heroes)
    question = replace(question, within=read_chance(within, "--within"))
    if chart is not None:
        from gamebook.render.charts import SUFFIXES, odds_chart

        check_output(chart, book.files, SUFFIXES)
    if matrix is not None:
        from gamebook.analyses.markov import markov_chain
        from gamebook.render.matrices import matrix_paths, write_matrices

        matrix_paths(matrix, book)
        chain = markov_chain(compiled)
    result = analysis.odds(question, progress)
    if matrix is not None:
        write_matrices(chain, matrix, book)
    if chart is not None:
        odds_chart(result, chart, book)
    return result
