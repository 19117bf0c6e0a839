"""In a notebook, a book shows as its map and a result as a table."""

import re
from base64 import b64encode
from dataclasses import fields, is_dataclass
from decimal import Decimal
from fractions import Fraction
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gamebook.analyses.common.result import Result
from gamebook.api.draw import draw
from gamebook.model.book import Book
from gamebook.render.maps.drawing import Drawing
from gamebook.render.maps.layout import render
from gamebook.support.errors import GamebookError

_WHOLE_MAP, _POSTER = 60, 500  # the most sections that are shown in each way
_MOST_ARROWS = 1500  # layout takes many seconds past this
_ROWS, _WORDS, _LETTERS = 20, 200, 2000
_CELL = 'style="text-align:left;vertical-align:top"'


def bundle(shown: Book | Result) -> dict[str, str]:
    """What cannot be drawn says why: showing a value must not raise."""
    try:
        if isinstance(shown, Book):
            return _map(shown)
        if isinstance(shown, Drawing):
            svg, losses = render(shown.dot, "svg")
            return _picture(svg, [caveat.why for caveat in (*shown.caveats, *losses)])
    except GamebookError as error:
        return {"text/html": f"<pre>{escape(repr(shown)[:200])}\nnot drawn: {escape(str(error))}</pre>"}
    return {"text/html": _answer(shown)}


def _map(book: Book) -> dict[str, str]:
    size = len(book.sections)
    view: dict[str, Any] = {"around": book.start} if size > _POSTER else {"episodes": size > _WHOLE_MAP}
    if draw(book, **view).dot.count(" -> ") > _MOST_ARROWS:
        raise GamebookError("it has too many links to lay out quickly; gamebook.draw writes the map to a file")
    with TemporaryDirectory() as folder:
        drawing = draw(book, path := Path(folder, "map.svg"), **view)
        part = [f"Only the start of {size:,} sections is shown; gamebook.draw writes the whole map"] * (size > _POSTER)
        return _picture(path.read_bytes(), [*part, *(caveat.why for caveat in drawing.caveats)])


def _picture(svg: bytes, notes: list[str]) -> dict[str, str]:
    """A big picture fits the cell, and a tick shows it at full size. Notebooks run no scripts of an output's."""
    image = f'<img alt="The map" src="data:image/svg+xml;base64,{b64encode(svg).decode()}"'
    size = re.search(rb'<svg width="(\d+)', svg)
    if size and int(size[1]) > 900:
        style = "<style>.gamebook-zoom:checked ~ div img {max-width: none !important}</style>"
        box = f'<div style="max-height:80vh;overflow:auto">{image} style="max-width:100%"></div>'
        html = f'{style}<div><input type="checkbox" class="gamebook-zoom" aria-label="Full size"> Full size{box}</div>'
    else:
        html = f'{image} style="max-width:100%">'
    return {"text/html": html + "".join(f"<p>{escape(note)}</p>" for note in notes), "image/svg+xml": svg.decode()}


def _entries(record: Any) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if not f.name.startswith("_")}


def _answer(result: Result) -> str:
    kept = {name: v for name, v in _entries(result).items() if v is not None or _is_answer(result, name)}
    return _table([], [[name, v] for name, v in kept.items() if v != [] or name != "caveats"], 0)


def _html(value: Any) -> str:
    if is_dataclass(value):
        return _records([value], [])
    if isinstance(value, dict) and value:
        if all(map(is_dataclass, value.values())):
            return _records(list(value.values()), list(value))
        if len(value) <= 6 and not any(isinstance(v, list | dict) for v in value.values()):
            return ", ".join(f"{_html(key)}: {_html(v)}" for key, v in value.items())
        return _table([], [list(entry) for entry in islice(value.items(), _ROWS)], len(value))
    if isinstance(value, list | tuple) and value:
        if all(map(is_dataclass, value)):
            return _records(list(value), [])
        joint = "<br>" if isinstance(value[0], list) else ", "
        more = [f"and {len(value) - _WORDS:,} more"] * (len(value) > _WORDS)
        return joint.join([*map(_html, value[:_WORDS]), *more])
    return _word(value)


def _is_answer(record: Any, name: str) -> bool:
    """None answers "no route", but in an optional field it only means that nobody asked."""
    return not next(f for f in fields(record) if f.name == name).metadata.get("optional")


def _records(records: list[Any], keys: list[Any]) -> str:
    """One row each, without the columns that are empty in them all."""
    rows = [_entries(record) for record in records[:_ROWS]]
    names = [name for name in rows[0] if any(row[name] not in (None, "", [], {}) for row in rows)]
    names.sort(key=lambda name: name != "set")  # a sweep's setting names its row
    lines = [[*keys[i : i + 1], *(row[name] for name in names)] for i, row in enumerate(rows)]
    return _table([""] * bool(keys) + names, lines, len(records))


def _table(headings: list[str], rows: list[list[Any]], total: int) -> str:
    head = "<tr>" + "".join(f"<th {_CELL}>{escape(name)}</th>" for name in headings) + "</tr>" if headings else ""
    body = "".join("<tr>" + "".join(f"<td {_CELL}>{_html(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    more = f"<div>and {total - _ROWS:,} more</div>" if total > _ROWS else ""
    return f'<table style="margin:0">{head}{body}</table>{more}'


def _word(value: Any) -> str:
    if value is None or value in ([], {}, ()):
        return "–"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) > 10**30:
        return f"≈ {Decimal(value.numerator) / value.denominator:.6g}"
    text = str(value)
    cut = f"… and {len(text) - _LETTERS:,} more characters" * (len(text) > _LETTERS)
    # MathJax would take a book's dollar signs for formulas.
    return escape(text[:_LETTERS] + cut).replace("$", "<span>$</span>").replace("\n", "<br>")
