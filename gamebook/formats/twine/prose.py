"""The plain text of a passage's markup."""

import html
import re

from gamebook.formats.twine.passage import TwinePassage

_NOT_TEXT = {"script", "stylesheet", "annotation", "Twine.private", "Twine.image", "Twine.audio", "Twine.video"}
_ABOUT = {"StoryTitle", "StoryAuthor", "StorySubtitle", "StoryData", "StorySettings", "StoryIncludes"}
_ADDRESS = re.compile(r"\|?[a-z][a-z0-9+.-]{0,20}://|mailto:|www\.|[./#?]\S*$|\S+\.(?:html?|pdf)$", re.IGNORECASE)


def plain_prose(text: str) -> str:
    text = re.sub(r"<br\b[^<>]*>|</p>", "\n", re.sub(r"\\ *\n", "", text), flags=re.IGNORECASE)
    text = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text))
    lines = "\n".join(" ".join(line.split()).strip("\\") for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def is_address(target: str) -> bool:
    """Whether a link that names no passage leads out of the story."""
    return bool(_ADDRESS.match(target[:2000]))


def is_text(passage: TwinePassage) -> bool:
    """Whether it is markup, and not a script, a picture or the story's own data."""
    return _NOT_TEXT.isdisjoint(passage.tags) and passage.name not in _ABOUT
