"""The benchmark dungeons, as .book and as JSON."""

import gamebook
from benchmarks.harness import BOOKS


def _book(sections: int) -> bytes:
    return (BOOKS / f"dungeon-{sections}.book").read_bytes()


def _json(sections: int) -> bytes:
    return gamebook.convert(gamebook.parse(_book(sections).decode()), to="json").text.encode()


SAMPLES = {"book": _book, "json": _json}
