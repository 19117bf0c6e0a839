"""What must hold for any input. Each function raises if it does not."""

import io
from contextlib import suppress

from click.testing import CliRunner

import gamebook
from gamebook import GamebookError
from gamebook.cli import main
from gamebook.formats.loading import read_stream
from gamebook.rules.lowering import lower


def read(extension, data):
    """A book that reads back equal and lowers, or None after a refusal."""
    try:
        book = read_stream(io.BytesIO(data), f"fuzz.{extension}")
    except GamebookError as error:
        assert str(error).strip()
        return None
    for format in ("book", "json"):
        written = gamebook.convert(book, to=format).text.encode()
        assert read_stream(io.BytesIO(written), f"again.{format}") == book, f"it reads back otherwise from {format}"
    lower(book)
    return book


def study(book):
    for question in (gamebook.analyze, gamebook.check, gamebook.items, gamebook.odds):
        with suppress(GamebookError):
            question(book).to_dict()


def command(arguments, book):
    """Whether it was answered."""
    result = CliRunner().invoke(main, arguments, input=book, catch_exceptions=False)
    assert result.exit_code in (0, 1) or (result.exit_code == 2 and result.stderr.strip())
    return result.exit_code != 2
