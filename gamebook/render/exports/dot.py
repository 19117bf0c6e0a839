"""The DOT of the whole map, as `draw` gives it."""

from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.render.exports.marks import losses
from gamebook.render.maps.drawing import draw


def write(book: Book) -> tuple[str, list[Caveat]]:
    kept = ("author", "endings", "broken")
    return draw(book).dot, losses(book, to_networkx(book), kept)
