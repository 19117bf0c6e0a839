"""Markdown, and Magebook's dialect of it. Blocks are left as typed, since a list's numbers may be those of sections."""

import re
from collections import Counter
from urllib.parse import unquote

from markdown_it import MarkdownIt

from gamebook.formats.manuscript.lines import Hyperlink, Manuscript, ManuscriptLine, Typist

_HEADING = re.compile(r" {0,3}(#{1,6})(?!#)(?:\s|(?=\d))(.*)")
_KEY = re.compile(r"\{#([^{}]+)\}")
_RULE = re.compile(r" {0,3}(?:={3,}|-{3,}|\|[-:| ]+)\s*")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]+)\]: *(#\S+|<>|https?:\S+)")
_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->|^```[^\n]*\n(?:(?!```).)*```", re.DOTALL | re.MULTILINE)
_FLAG = re.compile(r"!(?:\[\])?\[flag-(\w+)\](?:\([^()]*\))?")
_SHORT_LINK = re.compile(r"\[([^\[\]]+)\]")
_ATTRIBUTE = re.compile(r"""\b(id|name|href)=["']?([^"'\s>]+)""")
_FOOTNOTE = re.compile(r"^ {0,3}\[\^([^\[\]\s]+)\]:(.*(?:\n(?: {4}|\t).*)*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^([^\[\]\s]+)\]")
_STRUCK = re.compile(r"~~([^~\s](?:[^~]*[^~\s])?)~~(?!~)")
_MARKED_UP = re.compile(r"[*_`\[<&\\\t]")
_MAGEBOOK_LEVEL = 3


def markdown_manuscript(text: str) -> Manuscript:
    text = _HIDDEN.sub(_line_ends, text)
    rows = _FOOTNOTE.sub(_line_ends, text).split("\n")
    reader = _MarkdownReader(rows)
    for name, words in _FOOTNOTE.findall(text):
        reader.typist.footnotes[name].text = words
    lines = reader.lines()
    top = "\n".join(rows[:20])
    settings = {key.lower(): value.strip(" \"'") for key, value in re.findall(r"(?m)^(\w+): *(.*)", top)}
    _read_magebook(lines, short_links=settings.get("disableshortlinks") != "true")
    titles = [line.text for line in lines if line.level == 1 and not line.text[0].isdigit()]
    return Manuscript(lines, settings.get("title") or "".join(titles[:1]), settings.get("author", ""))


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


class _MarkdownReader:
    def __init__(self, rows: list[str]) -> None:
        self.rows, self.typist, self.parser = rows, Typist(), MarkdownIt("commonmark")
        defined = filter(None, map(_DEFINITION.match, rows))
        self.references = {found[1].upper(): {"href": found[2], "title": ""} for found in defined}

    def lines(self) -> list[ManuscriptLine]:
        paragraph: list[str] = []
        for number, (row, below) in enumerate(zip([*self.rows, ""], [*self.rows[1:], "", ""], strict=True), 1):
            heading = _HEADING.match(row)
            underlined = not paragraph and _RULE.fullmatch(below) and "|" not in below and 0 < len(row.strip()) < 40
            if row.strip() and not (heading or underlined or _RULE.fullmatch(row) or _DEFINITION.match(row)):
                paragraph.append(row.lstrip("> ").replace("|", " "))
                continue
            self._paragraph("\n".join(paragraph), number - len(paragraph))
            paragraph = []
            if heading:
                self._heading(heading[2].rstrip("# "), len(heading[1]), number)
            elif underlined:
                self._heading(row, 1 if "=" in below else 2, number)
        return self.typist.lines

    def _heading(self, text: str, level: int, number: int) -> None:
        key = _KEY.search(text)
        words = _KEY.sub("", text).strip() or (key[1] if key else "")
        self.typist.anchor(key[1].strip() if key else words.strip("*_ ."))
        self.typist.anchor(re.sub(r"[^\w-]", "", words.lower().replace(" ", "-")))  # as GitHub names it
        self.typist.level = level
        self._paragraph(words, number)
        self.typist.level = 0

    def _paragraph(self, text: str, number: int) -> None:
        typist, link, bold = self.typist, "", False
        typist.number = number
        for name in _FOOTNOTE_MARK.findall(text):
            typist.cite(name)
        text = _FOOTNOTE_MARK.sub("", text)
        if any(letter.isalpha() for found in _STRUCK.findall(text) for letter in found):  # ~~12~~ can be a heading
            typist.strike(" ".join(_STRUCK.findall(text)))
            text = _STRUCK.sub(_line_ends, text)
        flags = _FLAG.findall(text)
        text = re.sub(r"\[\]\( *#([^()\s]+) *\)", r"[\1](#\1)", _FLAG.sub("", text))
        if not _MARKED_UP.search(text):  # most paragraphs, and the parser is slow
            typist.write("\n".join(row.strip(" ") for row in text.split("\n")))
            text = ""
        for token in self.parser.parseInline(text, {"references": self.references})[0].children or () if text else ():
            if token.type in ("text", "text_special", "code_inline"):
                typist.write(token.content, link, bold)
            elif token.type in ("softbreak", "hardbreak"):
                typist.write("\n")
            elif token.tag == "strong":
                bold = token.nesting > 0
            elif token.tag == "a" or token.content.lower() == "</a>":
                link = _anchor(str(token.attrs.get("href", "")))
            elif token.type == "html_inline":
                if token.content.lower().startswith("<br"):
                    typist.end_line()
                for attribute, value in _ATTRIBUTE.findall(token.content):
                    if attribute == "href":
                        link = _anchor(value)
                    else:
                        typist.anchor(value)
        typist.end_paragraph()
        if ending := "death" if "death" in flags else "end" if "final" in flags else "":
            typist.lines.append(ManuscriptLine(number=number, ending=ending))


def _anchor(address: str) -> str:
    return unquote(address[1:]).strip() if address.startswith("#") and "://" not in address else ""


def _read_magebook(lines: list[ManuscriptLine], short_links: bool) -> None:
    """Where links lead to `###` headings, each of those is a section, and `[key]` is a link to it."""
    headings = {anchor: line for line in lines if line.level for anchor in line.anchors}
    short = [(line, found) for line in lines if short_links for found in _SHORT_LINK.finditer(line.text)]
    wanted = [link.anchor for line in lines for link in line.links] + [found[1].strip() for _, found in short]
    levels = Counter(headings[anchor].level for anchor in wanted if anchor in headings)
    if not levels or levels.most_common(1)[0][0] != _MAGEBOOK_LEVEL:
        return
    for line in lines:
        if line.level == _MAGEBOOK_LEVEL and len(line.anchors) > 1:  # a heading's second line has none
            line.key = line.anchors[-2]
    for line, found in short:
        if (key := found[1].strip()) in headings or key.isdecimal():
            line.links.append(Hyperlink(*found.span(), key))
