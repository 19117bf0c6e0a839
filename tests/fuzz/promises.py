"""What must hold for any input. Each function raises if it does not."""

import io
from contextlib import suppress
from functools import cache, partial

from click.testing import CliRunner

import gamebook
from gamebook import GamebookError
from gamebook.cli import main
from gamebook.formats.guesses import guessed
from gamebook.formats.kai import with_mechanics
from gamebook.formats.loading import read_stream
from gamebook.formats.overlays import laid_over
from gamebook.formats.source import Source
from gamebook.rules.lowering import lower
from tests.fuzz.cases import SEEDS


def _loaded(kind, data):
    """A kind that is only a part of what is read is joined to sound seeds."""
    match kind:
        case "harlowe" | "sugarcube" | "chapbook":
            return _loaded("twee", b':: StoryData\n{"format": "%b"}\n%b' % (kind.encode(), data))
        case "twine-json":
            return _loaded("json", data)
        case "guesses":
            return guessed(_loaded("txt", data))
        case "overlay":
            return laid_over(_sound("scenes.book"), Source(data, "fuzz.overlay"))
        case "mechanics" | "objects":
            files = {own: (SEEDS / f"all.{own}").read_bytes() for own in ("mechanics", "objects")} | {kind: data}
            return with_mechanics(_sound("salt.xml"), *(Source(own, f"{name}.xml") for name, own in files.items()))
    return read_stream(io.BytesIO(data), f"fuzz.{kind}")


@cache
def _sound(name):
    return gamebook.load(SEEDS / name)


def read(kind, data):
    """A book that reads back equal and lowers, or None after a refusal."""
    try:
        book = _loaded(kind, data)
    except GamebookError as error:
        assert str(error).strip()
        return None
    for format in ("book", "json"):
        written = gamebook.convert(book, to=format).text.encode()
        assert read_stream(io.BytesIO(written), f"again.{format}") == book, f"it reads back otherwise from {format}"
    try:
        lower(book)
    except GamebookError as error:
        if "which is the limit" not in str(error):
            raise
        return None
    return book


def study(book):
    exports = [partial(gamebook.convert, to=format) for format in ("dot", "graphml", "mermaid", "prism")]
    for question in (*exports, gamebook.analyze, gamebook.endings, gamebook.check, gamebook.items, gamebook.odds):
        with suppress(GamebookError):
            question(book).to_dict()


def command(arguments, book):
    """Whether it was answered."""
    result = CliRunner().invoke(main, arguments, input=book, catch_exceptions=False)
    assert result.exit_code in (0, 1) or (result.exit_code == 2 and result.stderr.strip())
    return result.exit_code != 2
