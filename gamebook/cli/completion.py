"""What the shell offers when Tab is pressed."""

import glob
import os
from collections.abc import Iterable

import click
from click.shell_completion import CompletionItem

from gamebook.support.datafiles import bundled_books


def books(ctx: click.Context, argument: click.Parameter, begun: str) -> list[CompletionItem]:
    """Bash takes either our words or its own files, so beside a bundled book we must list the files too."""
    if begun and (names := _beginning(begun, bundled_books())):
        files = [path + os.sep * os.path.isdir(path) for path in glob.glob(f"{glob.escape(begun)}*")]
        return [CompletionItem(name) for name in sorted({*names, *files})]
    return [CompletionItem(begun, type="file")]


def formats_read(ctx: click.Context, option: click.Parameter, begun: str) -> list[str]:
    from gamebook.formats.registry import FORMATS

    return _beginning(begun, (row.name for row in FORMATS.all().values() if row.read))


def formats_written(ctx: click.Context, option: click.Parameter, begun: str) -> list[str]:
    from gamebook.api.convert import writers

    return _beginning(begun, (row.name for row in writers()))


def rules(ctx: click.Context, option: click.Parameter, begun: str) -> list[str]:
    from gamebook.rules.registry import RULE_SETS

    return _beginning(begun, RULE_SETS.all())


def _beginning(begun: str, names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name.startswith(begun))
