"""What stands for a part of the report that cannot be worked out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gamebook.support.errors import GamebookError, line_name

Part = TypeVar("Part")


@dataclass(frozen=True)
class Missing:
    """Stands for a part that cannot be worked out for this book. `fix` says what to do, if anything can be done."""

    why: str
    fix: str = ""


def attempt(work: Callable[[], Part]) -> Part | Missing:
    try:
        return work()
    except GamebookError as error:
        first = error.problems[0]
        of = "" if first.file.startswith("<") else f" of {Path(first.file).name}"
        return Missing(f"{line_name(first.line)}{of}: " * bool(first.line) + first.message, first.fix)
