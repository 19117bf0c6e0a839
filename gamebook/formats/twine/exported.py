"""Twine 2's JSON."""

import json
import re

from gamebook.formats.source import Source
from gamebook.formats.text import NO_CHARACTER, tidy
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.story import Story
from gamebook.model.book import Book


def read_json(source: Source) -> Book:
    try:
        data = json.loads(source.text)
    except json.JSONDecodeError as error:
        raise source.error(f"this is not JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise source.error("this JSON is nested too deep, or has too long a number") from None
    if not isinstance(data, dict) or not isinstance(data.get("passages"), list):
        raise source.error("this JSON holds no Twine 2 story: it has no list of passages")

    def text(holder: dict[str, object], key: str, line: int = 0) -> str:
        value = holder.get(key)
        if value is not None and (not isinstance(value, str) or NO_CHARACTER.search(value)):
            raise source.error(f"“{key}” is not text", line)
        return tidy(value or "")

    story = Story(text(data, "name"), "", text(data, "format"), text(data, "format-version"), text(data, "start"))
    for passage, line in zip(data["passages"], _lines(source.text, len(data["passages"])), strict=True):
        if not isinstance(passage, dict) or not (name := text(passage, "name", line)).strip():
            raise source.error("this passage has no name", line)
        tags = passage.get("tags") or []
        if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
            raise source.error(f"the tags of {name} are not a list of words", line)
        name, written = " ".join(name.splitlines()), text(passage, "text", line)
        story.passages.append(TwinePassage(name, tags, written, line, line, is_one_line=True))
    story.passages.append(TwinePassage("Story JavaScript", ["script"], text(data, "script"), 0, 0, is_one_line=True))
    return story.book(source, "a Twine story")


def _lines(text: str, count: int) -> list[int]:
    """The line of each passage's text; or zeros, if other keys have that name too."""
    keys = (len(re.findall(r'(?<!\\)"text"\s*:', line)) for line in text.split("\n"))
    lines = [number for number, found in enumerate(keys, 1) for _ in range(found)]
    return lines if len(lines) == count else [0] * count
