"""How the program meets its surroundings: exit statuses, errors and pipes."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import click

from gamebook.cli.console import adapt_to_console
from gamebook.support.errors import GamebookError

NO, UNANSWERED = 1, 2
_INTERRUPTED, _PIPE_CLOSED = 128 + signal.SIGINT, 141


class MainGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        _mend_streams()
        adapt_to_console()
        gc.set_threshold(200_000, 50, 50)  # searches make millions of tuples, and no cycles
        atexit.register(gc.freeze)  # or Python would search all that is loaded for cycles, only to leave
        kwargs.setdefault("prog_name", "gamebook")
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _failures_told():  # --help and --version are answered here
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_told():
            return super().invoke(ctx)


@contextmanager
def _failures_told() -> Iterator[None]:
    """Turns whatever keeps the answer from the user into a message and an exit status."""
    status = UNANSWERED
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
        return
    except GamebookError as error:
        message = str(error)
    except MemoryError:
        message = "the machine ran out of memory before the answer was found"
    except KeyboardInterrupt:
        message, status = "interrupted", _INTERRUPTED
    except BrokenPipeError:
        _discard(sys.stdout, sys.stderr)
        raise click.exceptions.Exit(_PIPE_CLOSED) from None
    except OSError as error:
        _discard(sys.stdout)
        message = f"{error.filename or 'cannot write the answer'}: {error.strerror}"
    try:
        click.echo(message, err=True)
    except OSError:
        _discard(sys.stderr)
    raise click.exceptions.Exit(status)


def _discard(*streams: TextIO) -> None:
    """Python would try their unwritten output again as it leaves, and complain."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _mend_streams() -> None:
    """Makes sure that an answer is either written whole, or raises OSError."""
    if sys.stdout is None:  # closed, so every write must fail, as it does on what was opened for reading
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", encoding="utf-8")
    elif isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):  # unbuffered, it drops the rest of a short write
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8")
