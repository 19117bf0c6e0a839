"""The rows of a CSV or TSV file, and what each of its columns is for."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass

from gamebook.formats.source import Source

NUMBER = re.compile(r"[0-9]+(?:[.,]0+|[A-Za-z])?")
_SEPARATORS = "\t;,| "
# The first role that has a word of the heading takes the column.
_HEADINGS = {
    "other": "weight|count|total|cost|chance|probability|timeset|x|y",
    "label": "label|text|description",
    "condition": "conditions?|requires?|requirements?|needs?|if",
    "target": "to|targets?|dest|destinations?|dst|next|goto|exits?|links?|choices?|options?|child(ren)?|successors?"
    "|vers|nach|ziel|destino|destinazione|hasta|para|a|à",
    "source": "from|source|src|origin|parent|de|von|da|desde|origen|origem|origine|quelle",
    "kinds": "kinds?|type|ending|outcome|result",
    "title": "title",
    "section": "sections?|paragraphs?|paragraphe|page|passage|node|entry|ref|reference|number|no|nr|id",
}


@dataclass(frozen=True)
class CsvRow:
    line: int
    cells: list[str]


def read_rows(source: Source) -> list[CsvRow]:
    """Those with something in them, split at the separator that makes the most of them look like links."""
    text, separators = source.text, _SEPARATORS
    if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        text, separators = text[hint.end() - 1 :], hint[1]
    if not text.strip():
        raise source.error("the file is empty")
    sample = text[:20_000]
    separator = max(separators, key=lambda separator: _fit(sample, separator))
    rows, line = [], 1
    try:
        reader = csv.reader(io.StringIO(_unpadded(text)), delimiter=separator, skipinitialspace=True, strict=True)
        for cells in reader:
            rows.append(CsvRow(line, [_tidied(cell) for cell in cells]))
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        cause = "a quote is never closed: the file may be cut off" if "end of data" in str(error) else str(error)
        raise source.error(f"cannot read this row: {cause}", line) from None
    rows = [row for row in rows if any(row.cells) and not row.cells[0].startswith("```")]
    margin = min((next(n for n, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [CsvRow(row.line, row.cells[margin:]) for row in rows]


def _tidied(cell: str) -> str:
    """A whole number in plain digits, however it was formatted; other text on one line."""
    cell = " ".join(cell.split())
    if re.fullmatch(r"\d{1,9}|\d([.,]\d{1,20})?[eE]\+?0?\d", cell):
        number = float(cell.replace(",", "."))
        return str(int(number)) if number.is_integer() else cell
    return cell


def _unpadded(text: str) -> str:
    return re.sub(r'" +(?=[,;\t|]|$)', '"', text, flags=re.MULTILINE)


def _fit(sample: str, separator: str) -> tuple[int, int]:
    rows: list[list[str]] = []
    with suppress(csv.Error, ValueError):
        rows += csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    split = [row for row in rows if len(row) > 1]
    firsts = [next(filter(None, map(str.strip, row)), "") for row in split]
    if separator == " ":  # names and labels have spaces too
        firsts = [row[0] for row in split if all(NUMBER.fullmatch(cell) for cell in row if cell)]
    return sum(bool(NUMBER.fullmatch(first)) for first in firsts), len(split) * (separator != " ")


def roles_of(headings: list[str], numbered: bool) -> list[str]:
    """What each column is for; nothing if the row does not read as a header. A blank heading continues targets."""
    roles = [_role(heading) for heading in headings]
    if "source" not in roles and "section" in roles:
        roles[roles.index("section")] = "source"
    if "source" not in roles and roles[0] == "other" and numbered:
        roles[0] = "source"
    if "source" not in roles or "target" not in roles or any(NUMBER.fullmatch(heading) for heading in headings):
        return []
    for column in range(1, len(roles)):
        if not headings[column] and roles[column - 1] == "target":
            roles[column] = "target"
    return ["other" if role == "section" else role for role in roles]


def _role(heading: str) -> str:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())
    return next((role for role, names in _HEADINGS.items() if any(re.fullmatch(names, w) for w in words)), "other")
