"""Twine 2's HTML: a published story, or an archive of stories."""

from gamebook.formats.markup import Element, parse_html
from gamebook.formats.source import Source
from gamebook.formats.text import tidy
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.story import Story
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.support.errors import did_you_mean


def read_html(source: Source) -> Book:
    stories = list(parse_html(source).iter("tw-storydata"))
    if not stories:
        raise source.error("this HTML holds no Twine 2 story", fix="export the story from Twine 2, or as Twee")
    if source.text.lower().count("</tw-storydata") < len(stories):
        raise source.error("the story stops short: the file seems to be cut off", source.text.count("\n") + 1)
    chosen = _chosen(stories, source)
    story = Story(
        title=chosen.get("name", ""), format=chosen.get("format", ""), version=chosen.get("format-version", "")
    )
    for data in chosen.iter("tw-passagedata"):
        name, line = " ".join(tidy(data.get("name", "")).splitlines()), data.sourceline or 0
        if not name.strip():
            raise source.error("this passage has no name", line)
        story.passages.append(TwinePassage(name, data.get("tags", "").split(), tidy(data.text_content()), line, line))
        if data.get("pid") == chosen.get("startnode", ""):
            story.start = name
    for script in chosen.iter("script"):
        line = script.sourceline or 0
        story.passages.append(TwinePassage("Story JavaScript", ["script"], script.text or "", line, line))
    if others := [f"“{data.get('name', '')}”" for data in stories if data is not chosen and source.story is None]:
        story.notes.append(
            f"this archive holds {len(stories)} stories, and only “{story.title}” was read; "
            f"to read {listed(others, 'or', most=len(others))}, name it with --story"
        )
    return story.book(source, "a Twine story")


def _chosen(stories: list[Element], source: Source) -> Element:
    if source.story is None:
        return next((data for data in stories if data.find(".//tw-passagedata") is not None), stories[0])
    wanted, names = tidy(source.story).strip(), [tidy(data.get("name", "")).strip() for data in stories]
    places = [place for place, name in enumerate(names) if name == wanted]
    places = places or [place for place, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(places) > 1:
        raise source.error(f"{len(places)} stories are called “{wanted}”", fix="rename one of them in Twine")
    if not places:
        choice = "choose from: " + ", ".join(f"“{name}”" for name in names)
        raise source.error(f"there is no story called “{wanted}”", fix=did_you_mean(wanted, names) or choice)
    return stories[places[0]]
