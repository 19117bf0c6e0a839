"""A story's passages, and the book that they make."""

import re
from dataclasses import dataclass, field

from gamebook.formats.draft import Draft, DraftSection
from gamebook.formats.source import Source
from gamebook.formats.twine import dialects
from gamebook.formats.twine.exits import Exits, TwineWays
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.reading import Exit, TwineReading, prose, shortened
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.support.errors import did_you_mean

_NOT_TEXT = {"script", "stylesheet", "annotation", "Twine.private", "Twine.image", "Twine.audio", "Twine.video"}
_ABOUT = {"StoryTitle", "StoryAuthor", "StorySubtitle", "StoryData", "StorySettings", "StoryIncludes"}
_ENDINGS = {"win": "win", "victory": "win", "death": "death"}


@dataclass
class Story:
    title: str = ""
    author: str = ""
    format: str = ""
    start: str = ""
    passages: list[TwinePassage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def book(self, source: Source, kind: str) -> Book:
        written = [p for p in self.passages if _NOT_TEXT.isdisjoint(p.tags) and p.name not in _ABOUT]
        passages = {passage.name: passage for passage in written}  # of two with one name, compilers keep the last
        code = "\n".join(passage.text for passage in written)
        dialect = dialects.named(self.format) or dialects.guessed(code)
        readings = {name: dialect.read(passage.text) for name, passage in passages.items()}
        exits = Exits(readings, code, source.file)
        special = [name for name, p in passages.items() if name in dialect.names or set(dialect.tags) & set(p.tags)]
        apart = {*special, *exits.targets("include")}
        draft = Draft(source.file, self.title, prose(self.author))
        draft.start = self._start([name for name in passages if name not in apart], passages, source)
        apart -= {draft.start, *exits.targets("link", "goto")}
        if self.format and not dialects.named(self.format):
            draft.setup.todo(f"the story format {self.format} is not known: only its links were read")
        offered = self._note_standing_links(draft, {name: passages[name] for name in special}, exits)
        sections = {}
        for name, ways in exits.ways([name for name in passages if name not in apart]).items():
            passage = passages[name]
            sections[name] = draft.section(name, "", prose("".join(readings[name].words)), passage.line, passage.file)
            _write(passage, ways, sections[name])
            if name in offered:
                sections[name].add(s.Allow(("unreachable",)))
        for passage in written:
            if passages[passage.name] is not passage and passage.name in sections:
                where = " of ".join(filter(None, [f"line {passage.line}", passage.file]))
                sections[passage.name].todo(f"an earlier passage of this name, at {where}, was left out")
        if unread := [p.name for p in self.passages if p.name not in sections and p.text.strip()]:
            self.notes.append(f"not sections, being special or only included in others: {listed(unread, most=5)}")
        known = dialects.named(self.format) or re.search(dialect.sign, code)
        return draft.imported(f"{kind} ({dialect.name})" if known else kind, *self.notes)

    def _start(self, ordinary: list[str], passages: dict[str, TwinePassage], source: Source) -> str:
        if not passages:
            raise source.error("this story has no passages of text")
        if self.start and self.start not in passages:
            fix = did_you_mean(self.start, passages) or "if the story is in several files, name their folder"
            raise source.error(f"the story starts at {self.start}, but no passage has that name", fix=fix)
        if self.start or "Start" in passages:
            return self.start or "Start"
        start = next(name for name in ("start", "1", *ordinary, *passages) if name in passages)
        self.notes.append(f"the start is taken to be {start}; --start names another")
        return start

    def _note_standing_links(self, draft: Draft, special: dict[str, TwinePassage], exits: Exits) -> set[str]:
        """A menu's links would make every ending look like a way on, so they are marked and not followed."""
        offered: set[str] = set()
        found = [(p, list(exits.within(name))) for name, p in special.items()]
        for script in (passage for passage in self.passages if "script" in passage.tags):
            reading = TwineReading()
            reading.code(script.text, 0, quoted_links=False)
            found.append((script, reading.exits))
        for passage, ways in found:
            if links := [way for way in ways if way.kind != "include"]:
                targets = dict.fromkeys(way.target for way in links if way.target and not way.computed)
                offered.update(targets)
                note = f"{passage.name} may lead from any passage to {listed(targets) or 'another'}, which is left out"
                draft.setup.todo(note, 0 if passage.file else passage.line)
        return offered


def _write(passage: TwinePassage, ways: TwineWays, section: DraftSection) -> None:
    for doubt, at in dict(ways.doubts).items():
        section.todo(doubt, passage.line_at(at))
    # A jump that is made leaves no time to follow a link.
    jumps = dict.fromkeys(link.guard for link in ways.links if link.kind == "goto" and link.guard)
    staying = ~e.Unknown(shortened(" or ".join(jumps))) if jumps else None
    alike: dict[tuple[str, str], list[Exit]] = {}
    for link in ways.links:
        alike.setdefault((link.target, link.label), []).append(link)
    for (target, label), links in alike.items():
        guards = dict.fromkeys(link.guard for link in links)
        condition = staying if "" in guards else e.apply("or", *map(e.Unknown, guards))
        section.link(target, label, condition, passage.line_at(links[-1].at))
    for tag in passage.tags:
        if (ending := _ENDINGS.get(tag.lower())) and ways.links:
            section.todo(f"tagged {tag}, but links lead on from it; they are left open")
        elif ending:
            section.ending = s.Ending(ending)
