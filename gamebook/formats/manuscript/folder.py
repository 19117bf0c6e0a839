"""A folder with a file for each section: 12.txt, sect12.htm or 012 The cave.md."""

import re
from pathlib import Path
from urllib.parse import unquote

from gamebook.formats.manuscript.lines import Manuscript, ManuscriptLine, text_manuscript
from gamebook.formats.manuscript.markdown import markdown_manuscript
from gamebook.formats.manuscript.open_document import odt_manuscript
from gamebook.formats.manuscript.rich_text import rtf_manuscript
from gamebook.formats.manuscript.web import html_manuscript
from gamebook.formats.manuscript.word import word_manuscript
from gamebook.formats.source import Source, folder_sources
from gamebook.model.names import in_order, plain_id
from gamebook.model.wording import listed
from gamebook.support.files import section_files, section_of

_TO_FILE = re.compile(r"\]\((?:\./)?([^()/:#]{1,200}\.(?:md|markdown))(?:#[^()]{0,200})?\)")


def folder_manuscript(source: Source) -> Manuscript:
    assert source.folder
    paths: dict[str, Path] = {}
    for path in section_files(source.folder):
        if (other := paths.setdefault(id := plain_id(section_of(path)), path)) != path:
            raise source.error(f"both {other.name} and {path.name} are section {id}", fix="move or rename one")
    if not paths:
        fix = "name the book's file, or give each section a file with its number, such as 12.txt"
        raise source.error("this folder holds no .twee or .tw file, and no file of a section", fix=fix)
    ids, lines, notes = in_order(paths), [], []
    for id, file in zip(ids, folder_sources(source, [paths[id] for id in ids]), strict=True):
        name, own = paths[id].name, _manuscript(file)
        lines += [ManuscriptLine(id, 1, key=id, anchors=[name, f"{name}#"], file=file.file), *_body(own.lines, id)]
        notes += [f"{name}: {note}" for note in (*own.notes, *file.notes)]
    read = set(paths.values())
    if others := [path.name for path in sorted(source.folder.iterdir()) if path not in read and path.name[0] != "."]:
        notes.append(f"left out, not being the file of a section: {listed(others)}")
    return Manuscript(lines, notes=tuple(notes))


def _manuscript(file: Source) -> Manuscript:
    match Path(file.file).suffix.lower():
        case ".txt":
            return text_manuscript(file.text)
        case _ if not file.data.strip():
            return Manuscript([])
        case ".md" | ".markdown":
            return markdown_manuscript(_TO_FILE.sub(lambda to: f"](#{unquote(to[1]).replace(' ', '%20')})", file.text))
        case ".docx":
            return word_manuscript(file)
        case ".odt":
            return odt_manuscript(file)
        case ".rtf":
            return rtf_manuscript(file)
        case _:
            return html_manuscript(file)


def _body(lines: list[ManuscriptLine], id: str) -> list[ManuscriptLine]:
    """Without a heading that only repeats the section's number. No heading within it starts or ends a section."""
    first = next((line for line in lines if line.text.strip()), None)
    if first and re.fullmatch(rf"\W*(?:section )?0*{id}\W*", first.text, re.IGNORECASE) and not first.links:
        first.text = ""
    for line in lines:
        line.key, line.level = "", 0
    return lines
