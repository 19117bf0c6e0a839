"""Where the story starts: at section 1, or where the introduction's last words send the reader."""

from collections.abc import Mapping

from gamebook.formats.draft import Draft
from gamebook.formats.manuscript.passages import ManuscriptPassage, Places, shortened
from gamebook.model.expressions import Unknown
from gamebook.model.wording import listed
from gamebook.support.graphs import distances

_CLOSING = 400  # the characters at the end of an introduction, where it says how to begin


def begin(draft: Draft, front: ManuscriptPassage, places: Places, ways: Mapping[str, list[str]]) -> list[str]:
    """Sets the start, and returns any note of it. `ways` are the targets of each section's links."""
    links = [link for link in front.links if link.target in places.sections]
    lost = dict.fromkeys(link.target for link in front.links if link.target not in places.sections)
    if "1" not in places.sections and len(lost) > 1:
        note = f"the text before the first heading leads to {listed(lost)}, which no heading names; are some missing?"
        draft.setup.todo(note, front.line_at(front.links[0].start))
    told = [link for link in links if places.phrases.links(front.text[link.start : link.end])]
    last = {link.target: link for link in told if link.end > len(front.text) - _CLOSING}
    sentences = {target: shortened(front.sentence_at(link.start).text) for target, link in last.items()}
    closing = [target for target in last if not _is_aside(target, ways)]
    for target in [target for target in last if target not in closing]:
        note = f"this link in the introduction was not made a rule: “{sentences[target]}”"
        draft.setup.todo(note, front.line_at(last[target].start))
    if len(closing) > 1:
        draft.start = "introduction" if "introduction" not in places.sections else "introduction (0)"
        section = draft.section(draft.start, line=front.line_at(told[-1].start))
        for target in closing:
            section.link(target, when=Unknown(sentences[target]))
    elif closing and closing != ["1"]:
        draft.start = closing[0]
        return [f"the story starts at {draft.start}, as its introduction says"]
    return []


def _is_aside(target: str, ways: Mapping[str, list[str]]) -> bool:
    """Whether it leads to far less of the book than section 1 does, as "if your GRIT falls to zero, turn to 4" does."""
    reached, story = (distances([first], lambda id: ways.get(id, ())) for first in (target, "1"))
    is_own_way_in = target not in story and len(reached) > 1
    return "1" not in reached and 2 * len(reached) < len(story) and not is_own_way_in
