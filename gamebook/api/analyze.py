"""`analyze`, with its map."""

from dataclasses import replace
from typing import Unpack

from gamebook.analyses import analyze as analysis
from gamebook.analyses.analyze import Analysis
from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings
from gamebook.support.files import FilePath, check_output


def analyze(book: Book, *, map: FilePath | None = None, **settings: Unpack[Settings]) -> Analysis:
    """The shape of a book's map, its shortest win, and the sections and fights that no win avoids.

    `map` also draws it, with the route marked: .svg, .png, .pdf or .dot.

    >>> import gamebook
    >>> study = analyze(gamebook.load("deathtrap-dungeon"))
    >>> study.bottlenecks[:4], len(study.naive_route), len(study.route)
    (['1', '66', '37', '239'], 64, 98)
    """
    compiled = compile_book(book, **settings)
    if map is None:
        return analysis.analyze(compiled)
    from gamebook.render.maps.drawing import SUFFIXES, draw_map

    check_output(map, book.files, SUFFIXES)
    study = analysis.analyze(compiled)
    return replace(study, caveats=[*study.caveats, *draw_map(compiled, map, study.route).caveats])
