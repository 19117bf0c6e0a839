"""Tables as CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable
from fractions import Fraction

from gamebook.model.book import Book
from gamebook.support.files import FilePath, write_output

Cell = str | int | float | Fraction | None

_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_csv(path: FilePath, rows: Iterable[Iterable[Cell]], book: Book) -> None:
    """Whole or not at all, and never over the book. None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_harmless, row) for row in rows)
    write_output(path, text.getvalue(), book.files)


def _harmless(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS) else cell
