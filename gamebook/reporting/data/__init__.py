"""Everything that the page of `gamebook report` shows of a book. `contents.py` gives the shape."""

from gamebook.reporting.data.contents import Dossier, Missing
from gamebook.reporting.data.gathering import Stage, compile_dossier

__all__ = ["Dossier", "Missing", "Stage", "compile_dossier"]
