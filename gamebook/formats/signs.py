"""Cheap tests of what a file holds, for when its name does not tell."""

import re
from collections.abc import Callable

from gamebook.formats.source import Source

Sign = Callable[[Source], bool]

_LINES = 400
_SECTION = re.compile(r'^[ \t]*section +[^\s:]+ *($|["#]|->|win\b|death\b|end\b)', re.MULTILINE)
_BOOK_LINE = re.compile(
    r"""\s*(>|->|(section|title|author|start|rules|param|counter|gain|learn|lose|roll|test|goto)\ \S+\s*$
    |(section\ \S+|title|author|fight|may|action|todo|win|death|end)\ *("|->|$)|section\ \S+\ (win|death|end)
    |(?-i:if|each)\b.*:\ *\S|[\w ]{1,60}[-+*]?=)""",
    re.IGNORECASE | re.VERBOSE,
)
_ROW = re.compile(r'"?\w{1,20}"?[,;\t] *("?\w{0,20}"?)([,;\t]|$)')


def has(*patterns: str) -> Sign:
    return lambda source: all(re.search(p, source.glimpse, re.IGNORECASE | re.MULTILINE) for p in patterns)


def markup_with(pattern: str) -> Sign:
    return has(r"\A\s*<[!?a-z]", pattern)


def begins(mark: bytes) -> Sign:
    return lambda source: source.data.startswith(mark)


def zip_of(member: bytes) -> Sign:
    return lambda source: source.data.startswith(b"PK\3\4") and member in source.data


def is_book(source: Source) -> bool:
    """A manuscript may have headings such as "Section 12" too, but most of its lines are sentences."""
    lines = [line for line in _first_lines(source) if not line.lstrip().startswith("#")]
    share = _share(_BOOK_LINE, lines)
    return (share >= 0.4 and bool(_SECTION.search(source.glimpse))) or (share > 0.7 and has(r"^[ \t]*section ")(source))


def is_compiled_ink(source: Source) -> bool:
    return has(r'\A\s*\{\s*"inkVersion"')(source)


def is_edge_list(source: Source) -> bool:
    return _share(_ROW, _first_lines(source)) > 0.7


def is_manuscript(source: Source) -> bool:
    """Two numbered headings, and no sign of a .book file with slips in it."""
    headings = re.finditer(r"^[ \t#*_]{0,40}(Section |SECTION )?[0-9]+\b", source.glimpse, re.MULTILINE)
    return bool(next(headings, None) and next(headings, None)) and not has(r"^[ \t]*([0-9]+ *)?->")(source)


def _first_lines(source: Source) -> list[str]:
    return [line.strip(" ")[:200] for line in source.glimpse.split("\n", _LINES)[:_LINES] if line.strip()]


def _share(pattern: re.Pattern[str], lines: list[str]) -> float:
    return sum(bool(pattern.match(line)) for line in lines) / max(len(lines), 1)
