"""How the program meets its surroundings: exit statuses, errors and pipes."""

import gc
import os
import signal
import sys
from typing import Any

import click

from gamebook.cli.console import adapt_to_console
from gamebook.support.errors import GamebookError

NO, UNANSWERED = 1, 2
_INTERRUPTED, _PIPE_CLOSED = 128 + signal.SIGINT, 141


class MainGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        adapt_to_console()
        gc.set_threshold(200_000, 50, 50)  # searches make millions of tuples, and no cycles
        kwargs.setdefault("prog_name", "gamebook")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except GamebookError as error:
            click.echo(str(error), err=True)
        except MemoryError:
            click.echo("the machine ran out of memory before the answer was found", err=True)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            # Python would try the unwritten output again as it leaves, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(_PIPE_CLOSED)
            click.echo(f"{error.filename or 'cannot write the answer'}: {error.strerror}", err=True)
        raise click.exceptions.Exit(UNANSWERED)
