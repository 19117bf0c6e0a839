"""What to say when a book has too many states to solve."""

from collections.abc import Iterable

from gamebook.engine.flow import Flow
from gamebook.engine.machine import Place
from gamebook.engine.odds.contract import Reader
from gamebook.errors import LimitError, Problem


def too_big(flow: Flow, reader: Reader, places: Iterable[Place], memory_bytes: int) -> LimitError:
    return LimitError(Problem("the book has too many states", flow.program.book.file))
