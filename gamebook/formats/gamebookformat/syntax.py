"""A .gamebook file's settings, introductions and sections, and the links and tags in them."""

import re
from dataclasses import dataclass, field

from gamebook.formats.source import Source
from gamebook.model.names import plain_id

_HEADING = re.compile(r"\* *+(?:([0-9]+) +)?(\w+)(?: +:(\S*):)?")
# Any tag closes the open one, as in [b]this[b].
_MARKUP = re.compile(r"\[\[([^\[\]]+)(?:\]\[([^\[\]]*))?\]\]|\[([^\[\]/]+)\]([^\[]*)\[[^\[\]]*\]|\[")


@dataclass
class Tag:
    """`[name about]inner[/name]`; or a link, `[[about name][inner]]`."""

    name: str
    about: str
    inner: str
    line: int
    is_link: bool = False


@dataclass
class ParsedPart:
    name: str
    line: int
    number: str = ""
    lines: list[str] = field(default_factory=list)
    text: str = ""
    tags: list[Tag] = field(default_factory=list)


@dataclass
class ParsedFile:
    settings: dict[str, str] = field(default_factory=dict)
    introductions: list[ParsedPart] = field(default_factory=list)
    sections: dict[str, ParsedPart] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def parse(source: Source) -> ParsedFile:
    written = ParsedFile()
    part: ParsedPart | None = None
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.startswith("*"):
            part = _section(line, number, written, source)
        elif line.startswith("="):
            written.introductions.append(part := ParsedPart(line[1:].strip(), number))
        elif not written.sections and (setting := re.fullmatch(r" *(\w+) *=(.*)", line)):
            written.settings[setting[1].lower()] = setting[2].strip()
        elif part:
            part.lines.append(line.strip())
        elif line.strip():
            raise source.error("this is in no section", number, "a section begins with a line such as `* 1 start`")
    if not written.sections:
        raise source.error("no section begins with `*`" if source.text.strip() else "the file is empty")
    for part in [*written.introductions, *written.sections.values()]:
        _read_markup(part, source)
    return written


def _section(line: str, number: int, written: ParsedFile, source: Source) -> ParsedPart:
    if not (heading := _HEADING.fullmatch(" ".join(line.split()))):
        raise source.error("this is not a section's heading", number, "write `* name`, `* 12 name` or `* name :tag:`")
    part = ParsedPart(heading[2], number, plain_id(heading[1] or ""))
    outputs = [tag for tag in (heading[3] or "").split(":") if tag.isupper()]
    if outputs and "HTML" not in outputs:
        written.left_out.append(f"{part.name} (line {number})")
    elif written.sections.setdefault(part.name, part) is not part:
        raise source.error(f"a second section is named {part.name}", number)
    return part


def _read_markup(part: ParsedPart, source: Source) -> None:
    text, words, line, place = "\n".join(part.lines), [], part.line + 1, 0
    for found in _MARKUP.finditer(text):
        line += text.count("\n", place, found.start())
        names, inner = (found[1] or found[3] or "").split(), " ".join((found[2] or found[4] or "").split())
        if not names:
            raise source.error("this [ opens a link or tag that is not closed", line)
        if found[1]:
            part.tags.append(Tag(names[-1], " ".join(names[:-1]), inner, line, is_link=True))
        else:
            part.tags.append(Tag(names[0], " ".join(names[1:]), inner, line))
        words += [text[place : found.start()], "" if names[0] == "img" and found[3] else inner or names[-1]]
        line, place = line + found[0].count("\n"), found.end()
    paragraphs = "".join([*words, text[place:]]).split("\n\n")
    part.text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip())
