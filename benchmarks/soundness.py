"""The speed of `items` and `check`, as whole processes, beside `analyze` on the same book."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BOOKS, Figure, Run, run_gamebook

_TARGETS = ("deathtrap-dungeon", str(BOOKS / "dungeon-400.book"), str(BOOKS / "open-world-400.book"))
_SECONDS, _MEGABYTES = 3, 300
_ANSWERED = (0, 1)


def items() -> Iterator[Figure]:
    return _figures("items")


def check() -> Iterator[Figure]:
    return _figures("check")


def _figures(command: str) -> Iterator[Figure]:
    for book in _TARGETS:
        run, study = run_gamebook(command, book, "--json", statuses=_ANSWERED), run_gamebook("analyze", book, repeats=1)
        met = run.seconds < _SECONDS and run.megabytes < _MEGABYTES and not _unproved(run)
        target = f"< {_SECONDS} s, < {_MEGABYTES} MB, proved"
        yield Figure(f"{command} {Path(book).stem}", _told(run), f"analyze: {study.seconds:.2f} s", target, met)
    run = run_gamebook(command, str(BOOKS / "dungeon-4000.book"), "--json", repeats=1, statuses=(*_ANSWERED, 2))
    yield Figure(f"{command} dungeon-4000", _told(run))


def _unproved(run: Run) -> bool:
    """The passes table is an upper bound by its definition, not for want of time."""
    return any(caveat["key"] != "passes" for caveat in json.loads(run.output)["caveats"])


def _told(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB, {'not all proved' if _unproved(run) else 'proved'}"
