"""Everything that the page of `gamebook report` shows of a book. `contents.py` gives the shape."""

from gamebook.reporting.data.contents import Missing, ReportData
from gamebook.reporting.data.gathering import gather

__all__ = ["Missing", "ReportData", "gather"]
