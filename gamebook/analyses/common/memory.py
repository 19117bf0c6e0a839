"""The limit on memory, as a user gives it."""

import re
from fractions import Fraction

from gamebook.support.errors import GamebookError, Problem

DEFAULT = "2G"
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?) *(?:([kmgt])(?:i?b)?|b)?", re.IGNORECASE)
_LEAST = 1 << 20


def memory_bytes(size: int | str | None) -> int:
    """From a size such as "500M" or "4G", or a number of bytes. None is the default."""
    fix = "give a size such as 500M or 4G"
    found = _SIZE.fullmatch(str(DEFAULT if size is None else size).strip())
    if not found:
        raise GamebookError(Problem(f"--max-memory cannot be {size!r}", fix=fix))
    amount = int(Fraction(found[1]) * 1024 ** " kmgt".index((found[2] or " ").lower()))
    if amount < _LEAST:
        raise GamebookError(Problem(f"--max-memory {size} is under 1M, too little for any book", fix=fix))
    return amount
