"""Which format a file is in, by its name and its content."""

import re
from pathlib import PurePath

from gamebook.formats.guarding import plugged_in
from gamebook.formats.registry import FORMATS, Format, called, ours
from gamebook.formats.source import Source
from gamebook.support.errors import GamebookError
from gamebook.support.files import twee_files

_AS_TABLE = "save the sheet of links as .csv"
# What people may well have, and we do not read: how it begins, what it is, and what to do.
_FOREIGN = (
    (rb"\xd0\xcf\x11\xe0", "an old or locked Word or Excel file", "save it as .docx or .csv, with no password"),
    (rb"PK.{28}mimetype.{0,80}opendocument\.spreadsheet", "an OpenDocument spreadsheet", _AS_TABLE),
    (rb".{60}BOOKMOBI", "a Kindle book", "save it as .epub"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}|(<\?xml[^>]*>\s*)?<(!DOCTYPE )?svg\b",
        "a picture, not a text file",
        "type its links into a .csv file, or save its words as .txt",
    ),
)
_ZIPPED = ("odt", "docx", "epub")
_UNMISTAKABLE = ("pdf", "rtf")  # whatever the file is called
_UNTELLING = (".txt", ".xml")  # extensions that people give to files of many formats


def format_of(source: Source, name: str | None = None) -> Format:
    """The one called `name`, or else what the extension says, with the content to settle a doubt."""
    rows, extension = ours(), PurePath(source.file).suffix.lower()
    is_ours = extension == ".book" if name is None else any(row.name == name for row in rows)
    others = [] if is_ours else [row for row in plugged_in() if row.read]  # looking for plug-ins takes time
    chosen = None if name is None else called(name, [*rows, *others], "read")
    if source.folder:
        if chosen and chosen.name not in ("twee", "folder"):
            raise source.error(f"a folder is not read as {chosen.name}", fix="name a file in it")
        return chosen or called("twee" if twee_files(source.folder) else "folder", rows, "read")
    named = [row for row in rows if extension in row.extensions]
    if chosen in others or (not chosen and (chosen := _claimant(others, source, extension, bool(named)))):
        assert chosen
        return chosen
    try:
        _refuse_foreign(source)
        return chosen or _ours(source, named, extension, [*rows, *others])
    except GamebookError as error:
        raise type(error)(*error.problems, *FORMATS.excuses()) from None


def _claimant(others: list[Format], source: Source, extension: str, is_shared: bool) -> Format | None:
    """The plug-in whose file this is. Where the extension is also ours, the content must say so."""
    named = [row for row in others if extension in row.extensions]
    if found := _first(named or ([] if is_shared and extension not in _UNTELLING else others), source):
        return found
    if len(named) > 1 and not is_shared:
        fix = f"name one with --format: {', '.join(row.name for row in named)}"
        raise source.error(f"several plug-ins read {extension} files", fix=fix)
    return named[0] if named and not is_shared else None


def _ours(source: Source, named: list[Format], extension: str, known: list[Format]) -> Format:
    """`named` are those of ours that have the extension, and `known` are all that a user could name."""
    rows = ours()
    if source.data.startswith(b"PK\3\4"):
        return _zipped(source, [row for row in rows if row.name in _ZIPPED], extension)
    if found := _first([row for row in rows if row.name in _UNMISTAKABLE], source):
        return found
    if named and extension not in _UNTELLING:
        return _first(named[:-1], source) or named[-1]
    if found := _first(rows, source):
        return found
    if extension == ".txt":
        return named[-1]
    if extension == ".xml" and source.glimpse.strip():
        raise source.error("this is neither Project Aon XML nor GraphML", fix="if it is, name it with --format")
    if source.data.strip() and "section" not in source.text.lower():
        fix = f"name it with --format: {', '.join(sorted(row.name for row in known))}"
        raise source.error("cannot tell what format this is in", fix=fix)
    # Most likely a .book file with slips in it, which its reader will point out.
    return called("book", rows, "read")


def _first(rows: list[Format], source: Source) -> Format | None:
    return next((row for row in rows if row.recognises and row.recognises(source)), None)


def _zipped(source: Source, rows: list[Format], extension: str) -> Format:
    if found := _first(rows, source) or next((row for row in rows if extension in row.extensions), None):
        return found
    raise source.error("this is a zip archive, not a .docx, .odt or .epub", fix="unpack it, and name the book in it")


def _refuse_foreign(source: Source) -> None:
    for beginning, what, fix in _FOREIGN:
        if re.match(beginning, source.data[:1000], re.DOTALL):
            raise source.error(f"cannot read it: this is {what}", fix=fix)
    if source.data.startswith(b"PK\3\4") and b"xl/workbook." in source.data:
        raise source.error("cannot read it: this is an Excel workbook", fix=_AS_TABLE)
