"""Tables as CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable
from fractions import Fraction

from gamebook.model.book import Book
from gamebook.support.files import FilePath, write_output

Cell = str | int | float | Fraction | None

TABLE_SUFFIXES = (".csv", ".tsv")
_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_csv(path: FilePath, rows: Iterable[Iterable[Cell]], book: Book) -> str | None:
    """Writes as `write_output` does, and gives what that gives. None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_harmless, row) for row in rows)
    return write_output(path, text.getvalue(), book.files, TABLE_SUFFIXES)


def _harmless(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS) else cell
