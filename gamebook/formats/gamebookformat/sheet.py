"""The things, codewords and counters of a whole .gamebook file."""

import re
from collections import defaultdict
from collections.abc import Iterable

from gamebook.formats.draft import Draft
from gamebook.formats.gamebookformat.syntax import ParsedFile, Tag
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.model.names import fold
from gamebook.model.wording import quoted

THING_TAGS = ("add", "found", "drop", "trade", "has", "hasnot")
COUNTER_TAGS = ("set", "init", "inc", "dec", "min", "cost", "atleast", "morethan", "lessthan")
_SETTING = ("set", "init", "inc", "dec")
_MOST_GIVERS = 8
# How far a counter with no minimum may fall below all that it is compared with.
_DEPTH = 100


def is_sound(tag: Tag) -> bool:
    """Whether it is a tag about the sheet, with all that it needs."""
    if tag.is_link or not tag.about or not tag.inner:
        return False
    return tag.name in THING_TAGS or (tag.name in COUNTER_TAGS and bool(re.fullmatch(r"-?[0-9]{1,15}", tag.inner)))


class TagSheet:
    def __init__(self, written: ParsedFile) -> None:
        parts = [*written.introductions, *written.sections.values()]
        tags = [tag for part in parts for tag in part.tags if is_sound(tag)]
        self.counters: dict[str, dict[str, list[Tag]]] = {}
        self._owners: dict[str, set[str]] = defaultdict(set)
        for tag in tags:
            if tag.name in COUNTER_TAGS:
                self.counters.setdefault(self.name(tag), defaultdict(list))[tag.name].append(tag)
            self._owners[fold(tag.about if tag.name in COUNTER_TAGS else tag.inner)].add(
                "" if tag.name in COUNTER_TAGS else tag.about
            )
        later = [tag for part in written.sections.values() for tag in part.tags if is_sound(tag)]
        given = {self.name(tag) for tag in later if tag.name in ("add", "found")}
        # What has been dropped cannot be picked up again.
        self.once_only = given & {self.name(tag) for tag in tags if tag.name in ("drop", "trade")}
        self._givers: dict[str, list[str]] = defaultdict(list)  # the sections that give each counter a value
        self.begun_at_once = set(self._given_values(tag for part in written.introductions for tag in part.tags))
        self._skippable: set[str] = set()
        for part in written.sections.values():
            counters = self._given_values(part.tags)
            for counter in counters:
                self._givers[counter].append(part.name)
            if any("auto" in tag.about.split() if tag.is_link else tag.name == "random" for tag in part.tags):
                self._skippable.update(counters)

    def _given_values(self, tags: Iterable[Tag]) -> list[str]:
        return list(dict.fromkeys(self.name(t) for t in tags if is_sound(t) and t.name in _SETTING))

    def begun_flag(self, counter: str) -> str:
        """`init` acts only on a counter that has had no value. Where the sections visited cannot tell, this does."""
        untold = counter in self._skippable or len(self._givers[counter]) > _MOST_GIVERS
        needed = self.counters[counter]["init"] and untold and counter not in self.begun_at_once
        return f"{counter} begun" if needed else ""

    def not_begun(self, counter: str) -> list[e.Expr]:
        if flag := self.begun_flag(counter):
            return [~e.Flag(flag)]
        return [~e.Visited(section) for section in self._givers[counter]]

    def name(self, tag: Tag) -> str:
        """The counter or thing that it is about. A thing that shares its name says what it is."""
        if tag.name in COUNTER_TAGS:
            return tag.about
        return f"{tag.inner} ({tag.about})" if len(self._owners[fold(tag.inner)]) > 1 else tag.inner

    def minimum(self, counter: str) -> int:
        return min((int(tag.inner) for tag in self.counters[counter]["min"]), default=0)

    def declare(self, draft: Draft) -> None:
        for counter, uses in self.counters.items():
            tags = [tag for found in uses.values() for tag in found]
            line, floor, doubt = tags[0].line, self.minimum(counter), ""
            if not uses["min"]:
                floor = min(0, *(int(tag.inner) - (tag.name != "morethan") for tag in tags))
                if uses["dec"] and uses["inc"]:
                    floor -= _DEPTH
                    doubt = f"{quoted(counter)} has no minimum; it is taken to stop at {floor}"
            elif len({tag.inner for tag in uses["min"]}) > 1:
                doubt = f"the minimum of {quoted(counter)} changes in play; it is taken to be {floor} throughout"
            draft.counters.append(Counter(counter, e.Number(0), e.Number(floor), line=line))
            if doubt:
                draft.setup.todo(doubt, line)
