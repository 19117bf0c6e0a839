"""Twine 2's HTML: a published story, or an archive of stories."""

from gamebook.formats.markup import parse_html
from gamebook.formats.source import Source
from gamebook.formats.text import tidy
from gamebook.formats.twine.story import Passage, Story
from gamebook.model.book import Book
from gamebook.model.wording import listed


def read_html(source: Source) -> Book:
    stories = list(parse_html(source).iter("tw-storydata"))
    if not stories:
        raise source.error("this HTML holds no Twine 2 story", fix="export the story from Twine 2, or as Twee")
    if source.text.lower().count("</tw-storydata") < len(stories):
        raise source.error("the story stops short: the file seems to be cut off", source.text.count("\n") + 1)
    chosen = next((data for data in stories if data.find(".//tw-passagedata") is not None), stories[0])
    story = Story(title=chosen.get("name", ""), format=chosen.get("format", ""))
    for data in chosen.iter("tw-passagedata"):
        name, line = " ".join(tidy(data.get("name", "")).strip().splitlines()), data.sourceline or 0
        if not name:
            raise source.error("this passage has no name", line)
        story.passages.append(Passage(name, data.get("tags", "").split(), tidy(data.text_content()), line, line))
        if data.get("pid") == chosen.get("startnode", ""):
            story.start = name
    for script in chosen.iter("script"):
        line = script.sourceline or 0
        story.passages.append(Passage("Story JavaScript", ["script"], script.text or "", line, line))
    if others := [f"“{data.get('name', '')}”" for data in stories if data is not chosen]:
        story.notes.append(
            f"this archive holds {len(stories)} stories, and only “{story.title}” was read; "
            f"to read {listed(others, 'or', most=len(others))}, publish it from Twine to a file of its own"
        )
    return story.book(source, "a Twine story")
