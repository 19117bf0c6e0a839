"""The DOT of the whole map, as `draw` gives it."""

from gamebook.engine.compiled import CompiledBook
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.render.exports.marks import losses
from gamebook.render.maps.drawing import draw_map


def write(book: Book) -> tuple[str, list[Caveat]]:
    kept = ("author", "endings", "broken")
    compiled = CompiledBook(book)
    return draw_map(compiled).dot, losses(book, compiled.graph, kept)
