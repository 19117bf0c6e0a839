"""From a manuscript's lines to a book."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gamebook.formats.draft import Draft
from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.bare_links import bare_forms
from gamebook.formats.manuscript.headings import Heading, Outline, outline
from gamebook.formats.manuscript.lines import BOLD, Manuscript, ManuscriptLine
from gamebook.formats.manuscript.mechanics import Mechanics
from gamebook.formats.manuscript.page_links import follow_printed_numbers, lead_to_pages
from gamebook.formats.manuscript.passages import ManuscriptPassage, Places
from gamebook.formats.manuscript.phrases import Phrases
from gamebook.formats.manuscript.start import begin
from gamebook.formats.manuscript.stat_blocks import stat_blocks
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed


@dataclass
class _Part:
    """A section's lines, each with the place where its text begins."""

    id: str
    title: str
    lines: list[tuple[ManuscriptLine, int]]
    todos: list[tuple[str, int]] = field(default_factory=list)


def read_manuscript(manuscript: Manuscript, source: Source) -> Book:
    lines, phrases = manuscript.lines, Phrases(source.link_phrases)
    if not any(line.text.strip() for line in lines):
        raise source.error("the file is empty" if not source.data.strip() else "there is no text in this file")
    if paged := lead_to_pages(lines):
        follow_printed_numbers(lines)
    found = outline(lines, phrases)
    if not found.headings:
        raise source.error("found no numbered sections", fix="start each section with its number, on a line of its own")
    _drop_preface(lines, found)
    end = _story_end(lines, found)
    parts = _parts(lines, found, end)
    places = Places({part.id for part in parts}, dict.fromkeys(manuscript.unread) | _anchors(lines, parts), phrases)
    passages = [ManuscriptPassage(part.lines, places) for part in parts]
    linked = {link.target for passage in passages for link in passage.links if passage.text[link.start] != "("}
    if bare := bare_forms([passage.text for passage in passages], {part.id for part in parts}, linked):
        wider = replace(places, phrases=Phrases(source.link_phrases, bare, places.sections))
        passages = [ManuscriptPassage(part.lines, wider) for part in parts]
    if not any(passage.links for passage in passages) and len(parts) > 1:
        fix = 'if it does not say "turn to 12", give its own words with --link-phrase'
        raise source.error(f"found {len(parts):,} numbered sections, but no link from one to another", fix=fix)
    front = ManuscriptPassage([(lines[i], 0) for i in range(min(found.headings)) if i not in found.pages], places)
    draft = Draft(source.file, manuscript.title, manuscript.author, front.prose)
    ways = {part.id: [link.target for link in passage.links] for part, passage in zip(parts, passages, strict=True)}
    notes = [*manuscript.notes, *begin(draft, front, places, ways)]
    notes += _fill(draft, parts, passages, front)
    if paged:
        notes.append("its hyperlinks lead only to pages, so the printed numbers were followed")
    if bare:
        notes.append(f"bare numbers were read as links, as in {listed(f'“{form.example}”' for form in bare)}")
    if kinds := Counter(aside.kind for line in lines for aside in line.asides):
        notes += [f"left out {kind} in {counted(count, 'place')}" for kind, count in kinds.items()]
    if found.pages:
        notes.append(f"left out {counted(len(found.pages), 'page number')}")
    if end < len(lines):
        notes.append(f"left out what follows the last section, from “{lines[end].text.strip()}”")
    return draft.imported("a manuscript", *notes)


def _drop_preface(lines: list[ManuscriptLine], found: Outline) -> None:
    """Named chapters before section 1, such as the rules, are no sections if they lead nowhere else in the story."""
    first = next((index for index, heading in found.headings.items() if heading.id == "1"), 0)
    preface = [index for index in found.headings if index < first]
    if any(found.headings[index].id.isdigit() for index in preface) or 2 * len(preface) > len(found.headings):
        return
    near = {anchor for line in lines[: first + 1] for anchor in line.anchors}
    if all(link.anchor in near for line in lines[:first] for link in line.links):
        for index in preface:
            del found.headings[index]


def _story_end(lines: list[ManuscriptLine], found: Outline) -> int:
    """Where a heading such as About the Author follows the last section."""
    last = max(found.headings)
    level = lines[last].level if 0 < lines[last].level < BOLD else BOLD - 1
    below = [index for index in range(last + 1, len(lines)) if lines[index].text.strip()]
    ends = (i for i in below[1:-1] if 0 < lines[i].level <= level and not w.THE_END.fullmatch(lines[i].text))
    return next(ends, len(lines))


def _parts(lines: list[ManuscriptLine], found: Outline, end: int) -> list[_Part]:
    parts = []
    seen: Counter[str] = Counter()
    for start, stop in pairwise([*found.headings, end]):
        heading: Heading = found.headings[start]
        body = [(lines[index], 0) for index in range(start + 1, stop) if index not in found.pages]
        part = _Part(heading.id, heading.title, [(lines[start], heading.rest), *body])
        seen[heading.id] += 1
        if seen[heading.id] > 1:
            part.id = f"{heading.id} ({seen[heading.id]})"
            part.todos.append((f"an earlier section is also headed {heading.id}, and links lead to that one", 0))
        part.todos += [
            (found.doubts[index], lines[index].number) for index in range(start, stop) if index in found.doubts
        ]
        parts.append(part)
    return parts


def _anchors(lines: list[ManuscriptLine], parts: list[_Part]) -> dict[str, str | None]:
    """An anchor stands for a section if it is on the heading, or on the first line below."""
    anchors: dict[str, str | None] = {anchor: None for line in lines for anchor in line.anchors}
    for part in reversed(parts):
        for line in [line for line, _ in part.lines if line.text.strip()][:2]:
            anchors |= dict.fromkeys(line.anchors, part.id)
    return anchors


def _fill(draft: Draft, parts: list[_Part], passages: list[ManuscriptPassage], front: ManuscriptPassage) -> list[str]:
    blocks = [stat_blocks(passage.text) for passage in passages]
    systems = Counter(block.rules for found in blocks for block in found if block.name)
    rules = systems.most_common(1)[0][0] if systems else "fighting-fantasy"
    ruled = False
    ids = [part.id for part in parts]
    preface = ids.index("1") if "1" in ids and not ids[0][0].isdigit() else 0
    for place, (part, passage, found) in enumerate(zip(parts, passages, blocks, strict=True)):
        section = draft.section(part.id, part.title, passage.prose, part.lines[0][0].number)
        section.file = part.lines[0][0].file
        if place < preface and not passage.links and not passage.ending:
            section.link(ids[place + 1], "Read on")
            continue
        for note, line in part.todos:
            section.todo(note, line)
        mechanics = Mechanics(passage, found, rules, part.id)
        mechanics.write(section)
        ruled |= bool(mechanics.statements)
    if draft.start is None and preface:
        draft.start = ids[0]
    if ruled:
        draft.rules = rules
        if own := w.DICE.search(front.text) or w.STAT.search(front.text):
            note = f"the introduction's rules were not read: the hero has the usual {rules} scores, and nothing else"
            draft.setup.todo(note, front.line_at(own.start()))
        else:
            return [f"the hero is taken to have the usual {rules} scores"]
    return []
