"""Adds lines to an overlay's file, and leaves every line that it has as it is."""

import re
from pathlib import Path

from gamebook.support.errors import GamebookError, Problem
from gamebook.support.files import write_whole

_HEADING = re.compile(r"^[^\S\n]*(?:add\s+)?section\b(?!\s*[-+*]?=)", re.IGNORECASE | re.MULTILINE)
_BOM = "\ufeff"


def add_to_overlay(path: Path, lines: str) -> None:
    """Those above the first heading go to the end of the file's header, and the rest to the end of the file."""
    old = overlay_text(path)
    mark, old = _BOM * old.startswith(_BOM), old.removeprefix(_BOM)
    line_end = "\r\n" if "\r\n" in old else "\n"
    old += line_end * (not old.endswith("\n") and bool(old))
    (header, sections), (more_header, more) = _parted(old), _parted(lines.replace("\n", line_end))
    write_whole(path, (mark + header + more_header + sections + more).encode(errors="replace"))


def overlay_text(path: Path) -> str:
    """Empty if there is no such file. Raises if it is one that lines cannot be added to."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise GamebookError(Problem(f"cannot read it: {error.strerror}", str(path))) from None
    except UnicodeDecodeError:
        raise GamebookError(Problem("lines can be added only to UTF-8", str(path), fix="save it as UTF-8")) from None


def _parted(text: str) -> tuple[str, str]:
    at = heading.start() if (heading := _HEADING.search(text)) else len(text)
    return text[:at], text[at:]
