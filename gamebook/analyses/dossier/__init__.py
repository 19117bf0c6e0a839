"""Everything that the page of `gamebook report` shows of a book. `contents.py` gives the shape."""

from gamebook.analyses.dossier.compiling import Stage, compile_dossier
from gamebook.analyses.dossier.contents import Dossier, Missing

__all__ = ["Dossier", "Missing", "Stage", "compile_dossier"]
