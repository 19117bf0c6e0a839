"""A map as any of its formats gives it, and the book that it stands for."""

import re
from collections import Counter
from dataclasses import dataclass, field

from gamebook.formats.draft import Draft, DraftSection
from gamebook.formats.source import Source
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book
from gamebook.model.names import plain_id
from gamebook.model.wording import counted, listed

ENDINGS = ("win", "death", "end")
_CONDITION = re.compile(r"\b(if|unless|needs?|requires?|only with|(un)?lucky|roll)\b", re.IGNORECASE)
_OTHERWISE = re.compile(r"(otherwise|else|no|not|without|fail\w*)\b", re.IGNORECASE)
# A map says that something is needed, not how it bears on play. The reader always has this, which keeps the colour.
_STAND_IN = "something unnamed"


@dataclass
class MapWay:
    target: str
    label: str = ""
    condition: str = ""
    line: int = 0


@dataclass
class Place:
    """`foes`, `gains` and `needs` name what its `kinds` are about, where the map does. `doubts` become todos."""

    id: str
    title: str = ""
    text: str = ""
    line: int = 0
    colour: str = ""
    kinds: list[str] = field(default_factory=list)
    ways: list[MapWay] = field(default_factory=list)
    foes: list[str] = field(default_factory=list)
    gains: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    ending: str = ""
    doubts: list[str] = field(default_factory=list)


@dataclass
class Sketch:
    places: dict[str, Place] = field(default_factory=dict)
    title: str = ""
    start: str = ""
    partial: bool = False
    notes: list[str] = field(default_factory=list)

    def rename(self, ids: dict[str, str]) -> None:
        for place in self.places.values():
            place.id = ids[place.id]
            place.title = "" if plain_id(place.title) == place.id else place.title
            for way in place.ways:
                way.target = ids.get(way.target, way.target)
        self.places = {place.id: place for place in self.places.values()}
        self.start = ids.get(self.start, self.start)

    def name_by_labels(self) -> None:
        """An editor makes up its own ids, and the label holds the section's number or name."""
        titles = {key: place.title or key for key, place in self.places.items()}
        namings = [{key: plain_id(title) for key, title in titles.items() if title.isdecimal()}]
        if made_up := all(re.fullmatch(r"(n\d+::)*(n|node)\d+", key) for key in titles):
            numbers = {key: re.match(r"\d+\b", title) for key, title in titles.items()}
            namings += [{key: plain_id(found[0]) if found else titles[key] for key, found in numbers.items()}, titles]
        namings += [{key: plain_id(key) for key in titles}, {key: key for key in titles}]
        ids = next(ids for ids in namings if len(set(ids.values())) == len(titles))
        twice = [title for title, count in Counter(titles.values()).items() if count > 1]
        if twice and (made_up or all(map(str.isdecimal, titles.values()))):
            self.notes.append(f"several nodes are labelled {listed(twice)}, so the sections go by the file's own ids")
        self.rename(ids)

    def book(self, source: Source, kind: str) -> Book:
        if not self.places:
            raise source.error("this map has no sections")
        draft = Draft(source.file, self.title, start=self._start(), partial=self.partial)
        if any("requirement" in place.kinds for place in self.places.values()):
            draft.setup.add(s.Gain((_STAND_IN,)))
        for place in self.places.values():
            _write(place, draft.section(place.id, place.title, place.text, place.line))
        if fights := sum("combat" in place.kinds for place in self.places.values()):
            self.notes.append(f"a map gives no stats, so its {counted(fights, 'fight')} will be taken as won")
        return draft.imported(kind, *self.notes)

    def _start(self) -> str:
        if self.start in self.places:
            return self.start
        if "1" in self.places and not self.start:
            return "1"
        entered = {way.target for place in self.places.values() for way in place.ways}
        named = [key for key in self.places if key.casefold() == "start"]
        sources = [key for key, place in self.places.items() if place.ways and key not in entered]
        start = next(iter([*named, *sources, *self.places]))
        self.notes.append(f"the start is taken to be {start}; --start names another")
        return start


def _conditions(ways: list[MapWay]) -> list[e.Expr | None]:
    asked = [way.condition or (way.label if _CONDITION.search(way.label) else "") for way in ways]
    if any(asked):
        asked = [
            words or (way.label if _OTHERWISE.match(way.label) else "") for way, words in zip(ways, asked, strict=True)
        ]
    return [e.Unknown(words) if words.strip() else None for words in asked]


def _write(place: Place, section: DraftSection) -> None:
    for doubt in place.doubts:
        section.todo(doubt)
    conditions = _conditions(place.ways)
    if "requirement" in place.kinds:
        needed = f"{', '.join(place.needs) or 'something'} is needed here"
        conditions = conditions if any(conditions) else [e.Unknown(needed)] * len(place.ways)
        conditions = [condition and e.Flag(_STAND_IN) & condition for condition in conditions]
        if not place.ways:
            with section.when(e.Flag(_STAND_IN)):
                section.todo(f"{needed}, but the map does not say for what")
    if "combat" in place.kinds:
        section.add(*(s.Fight((s.Foe(foe),)) for foe in place.foes or ["unnamed foe"]))
    if "item" in place.kinds:
        section.add(s.Gain(tuple(place.gains or [f"item at {place.id}"])))
        section.todo(f"something is found here, but the map does not say {'on what terms' if place.gains else 'what'}")
    for way, condition in zip(place.ways, conditions, strict=True):
        section.link(way.target, way.label, condition, way.line)
    if ending := next((kind for kind in ENDINGS if kind in place.kinds), ""):
        if place.ways:
            section.todo(f"marked as an ending ({ending}), but links lead on from it; they are left open")
        else:
            section.ending = s.Ending(ending, place.ending)
