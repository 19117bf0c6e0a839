"""Twee 3: one file, or a folder of them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from gamebook.formats.script.tree import Malformed
from gamebook.formats.source import Source, folder_sources
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.story import Story
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.support.files import twee_files

_HEADER = re.compile(r"^::((?:[^\\\[{\n]|\\.?)*+)(?:\[((?:[^\\\]\n]|\\.)*+)\])?(.*)\n?", re.MULTILINE)


def read_twee(source: Source) -> Book:
    story = Story()
    for file in _files(source.folder, source) if source.folder else [source]:
        headers = list(_HEADER.finditer(file.text))
        if source.folder:
            story.notes += [f"{Path(file.file).relative_to(source.folder)}: {note}" for note in file.notes]
        if not headers and not source.folder:
            raise source.error("no passage begins with `::`, as in Twee" if file.text.strip() else "the file is empty")
        if file.text[: headers[0].start() if headers else None].strip():
            story.notes.append(f"left out: the text in {Path(file.file).name} that is in no passage")
        for passage in _passages(file, headers, file.file if source.folder else ""):
            if passage.name == "StoryTitle":
                if story.title and story.title != passage.text.strip():
                    raise file.error("a second story begins here", passage.line, "name one story's file or folder")
                story.title = passage.text.strip()
            elif passage.name == "StoryAuthor":
                story.author = passage.text.strip()
            elif passage.name == "StoryData":
                _read_data(passage, story)
            else:
                story.passages.append(passage)
    return story.book(source, "Twee")


def _files(folder: Path, source: Source) -> Iterator[Source]:
    paths = twee_files(folder)
    if not paths:
        raise source.error("this folder holds no .twee or .tw file", fix="name the book's file")
    return folder_sources(source, paths)


def _passages(source: Source, headers: list[re.Match[str]], file: str) -> Iterator[TwinePassage]:
    line, counted = 1, 0
    for number, header in enumerate(headers, 1):
        line, counted = line + source.text.count("\n", counted, header.start()), header.start()
        name, tags = (re.sub(r"\\(.)", r"\1", part or "").strip() for part in header.group(1, 2))
        if not name:
            raise source.error("this passage has no name", line)
        if header[3].lstrip().startswith("["):
            raise source.error("this passage's tags are not closed with ]", line)
        text = source.text[header.end() : headers[number].start() if number < len(headers) else None]
        yield TwinePassage(name, tags.split(), text.rstrip(), line, line + 1, file)


def _read_data(passage: TwinePassage, story: Story) -> None:
    try:
        data = json.loads(passage.text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        data = dict(re.findall(r'"(start|format|format-version)"\s*:\s*"([^"\\\n]*)"', passage.text))
        kept = f"only its {listed(data)} could be read" if data else "it was left out"
        story.faults.append(Malformed(f"StoryData is not a JSON object: {kept}", file=passage.file, line=passage.line))
    story.start, story.format, story.version = (
        str(data.get(key) or "") for key in ("start", "format", "format-version")
    )
