"""Everything that the page of `gamebook report` shows of a book. `contents.py` gives the shape."""

from gamebook.reporting.data.contents import ReportData
from gamebook.reporting.data.gathering import gather
from gamebook.reporting.data.missing import Missing

__all__ = ["Missing", "ReportData", "gather"]
