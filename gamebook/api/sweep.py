"""`sweep`, with its chart and its spreadsheet."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from gamebook.analyses import sweep as analysis
from gamebook.analyses.common.detail import Names, counter_names
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.rolled import Question
from gamebook.analyses.odds.thresholds import read_chance
from gamebook.analyses.sweep import Sweep, Vary
from gamebook.api.compiling import compile_book
from gamebook.engine.odds.contract import Reader
from gamebook.model.book import Book
from gamebook.model.settings import Amount, Settings
from gamebook.render.spreadsheet import TABLE_SUFFIXES, write_csv
from gamebook.render.sweep_table import sweep_table
from gamebook.support.errors import GamebookError
from gamebook.support.files import FilePath, check_output


def sweep(
    book: Book,
    vary: Vary,
    *,
    reader: Reader = "best",
    exact: bool = False,
    at_least: Amount | None = None,
    detail: bool = False,
    watch: Names = (),
    tally: Names = (),
    all_heroes: bool = False,
    max_memory: int | str | None = None,
    progress: Callable[[float], object] | None = None,
    chart: FilePath | None = None,
    csv: FilePath | None = None,
    **settings: Unpack[Settings],
) -> Sweep:
    """`odds`, with its options, for every combination of the values in `vary`: numbers, or text such as "4,6,8..12".

    `progress` is told what share of the work is done.

    `chart` draws a line, a heat map or `tally`'s bar charts: .png, .svg or .pdf. `csv` writes the table.

    >>> import gamebook
    >>> [row.win for row in sweep(gamebook.load("treasure-trail"), {"stop": "1..2"}, exact=True).rows]
    [Fraction(1, 6), Fraction(7, 36)]
    """
    compiled = compile_book(book, **settings)
    book, memory, watched = compiled.book, memory_bytes(max_memory), counter_names(book, watch)
    axes, tallied = analysis.read_axes(book, vary, settings.get("set") or ()), counter_names(book, tally)
    if csv is not None:
        if chart is not None and Path(csv).resolve() == Path(chart).resolve():
            raise GamebookError("--csv and --chart name the same file")
        check_output(csv, book.files, TABLE_SUFFIXES, any_name=True)
    if chart is not None:
        from gamebook.render.charts import SUFFIXES, check_panels, sweep_chart

        check_output(chart, book.files, SUFFIXES)
        check_panels(list(map(len, axes.values())), len(tallied))
    question = Question(compiled, reader, memory, exact, watched, tallied, read_chance(at_least), detail, all_heroes)
    result = analysis.sweep(question, axes, progress or (lambda share: None))
    if csv is not None:
        result = replace(result, kept=write_csv(csv, sweep_table(result), book))
    if chart is not None:
        sweep_chart(result, chart, book)
    return result
