"""The faults that show in a story's own text, and that its Book cannot tell of in the author's words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.outline import StoryOutline
from gamebook.formats.script.walking import names_read, story_lines, values_of, values_within
from gamebook.model import statements as s
from gamebook.model.book import Book, Remark, all_parts
from gamebook.model.wording import listed
from gamebook.support.errors import nearest

Spot = tuple[t.ScriptPassage | None, t.Line]
# How alike two names must be for an unread one to count as a slip. Many a story sets a variable that it never reads.
_ALIKE = 0.85
# Each hint looks through every name, so only so many are given.
_MOST_HINTS = 200


class StoryRemarks:
    """`folded` says, by identity, which Whens were plainly false wherever they were written out."""

    def __init__(self, outline: StoryOutline, folded: Mapping[int, bool], book: Book) -> None:
        self.outline, self.survey, self.folded = outline, outline.survey, folded
        self.spots = list(story_lines(outline.story))
        self._hints = 0
        self._on_map = {part.target for _, part in all_parts(book) if isinstance(part, s.Choice | s.Goto)}
        self._set: dict[str, Spot] = {}
        self._tested: dict[str, list[Spot]] = defaultdict(list)
        self._read: set[str] = set()
        for spot in self.spots:
            line = spot[1]
            names = names_read(*values_of(line))
            unread = [own for own in (line, *values_within(*values_of(line))) if isinstance(own, _UNREAD)]
            self._read.update(name for own in unread for name in own.reads)
            self._read.update(names)
            for name in names:
                self._tested[name].append(spot)
            if isinstance(line, t.Put | t.Ask) and self._is_authors(line.name):
                self._set.setdefault(line.name, spot)

    def __iter__(self) -> Iterator[Remark]:
        meant: set[str | None] = set()
        for name, spots in self._tested.items():
            if self.survey.is_never_set(name) and name in self.survey.gating and self._is_authors(name):
                hint = self._nearest(name, self._set.keys() - self._read) or self._nearest(name, self._set.keys())
                meant.add(hint)
                where = listed(dict.fromkeys(own.name if own else "every passage" for own, _ in spots), most=5)
                message = f"{name} is tested at {where}, but nothing sets it{_asked(hint)}"
                yield self._remark("never-gained", spots[0], message, self.outline.memory.never_set_flag(name))
        for name, spot in self._set.items():
            if name not in meant and not self._is_read(name) and (hint := self._twin(name)):
                yield self._remark("misspelt-name", spot, f"{name} is set, but nothing reads it{_asked(hint)}")
        for spot in self.spots:
            yield from self._of_line(spot)

    def _of_line(self, spot: Spot) -> Iterator[Remark]:
        passage, line = spot
        here, passages = passage.name if passage else "every passage", self.survey.passages
        match line:
            case t.Malformed(message):
                yield self._remark("malformed", spot, f"{passage.name}: {message}" if passage else message)
            case t.Include(v.Constant(str(name))) if name not in passages:
                hint = _asked(self._nearest(name, passages.keys()))
                yield self._remark("broken-link", spot, f"{here} includes {name}, which is not written{hint}")
            case t.Go(v.Constant(str(name))) if name not in passages and name not in self._on_map:
                hint = _asked(self._nearest(name, passages.keys()))
                yield self._remark("broken-link", spot, f"{here} leads to {name}, which is not written{hint}")
            case t.When() if self.folded.get(id(line)) and line.then and not _is_made_up(line, self.survey.story):
                test = f"“{line.words}”" if line.words else "this condition"
                yield self._remark("impossible-condition", spot, f"{test} at {here} is never true")
        for value in values_within(*values_of(line)):
            match value:
                case v.Visits(v.Constant(str(name))) if name not in passages:
                    hint = _asked(self._nearest(name, passages.keys()))
                    message = f"{here} asks about a visit to {name}, but no passage has that name{hint}"
                    yield self._remark("never-gained", spot, message, self.outline.memory.no_passage_flag(name))

    def _remark(self, code: str, spot: Spot, message: str, flag: str = "") -> Remark:
        passage, line = spot
        section = passage.name if passage and passage.name in self.outline.pages else None
        return Remark(code, section, message, flag, line=line.line, origin=line.file)

    def _is_authors(self, name: str) -> bool:
        return name not in self.survey.story.made_up and name.isprintable()

    def _is_read(self, name: str) -> bool:
        return name in self._read or "*" in self._read or name in self.survey.fields or "." in name

    def _twin(self, name: str) -> str | None:
        """A variable that is read, and whose name differs by a slip: not as `$door1` does from `$door2`."""
        other = self._nearest(name, filter(self._is_authors, self._read))
        if not other or _digits(name) != _digits(other):
            return None
        first, second = name.casefold(), other.casefold()
        is_alike = sorted(first) == sorted(second) or SequenceMatcher(None, first, second).ratio() >= _ALIKE
        return other if is_alike and abs(len(first) - len(second)) <= 1 else None

    def _nearest(self, name: str, known: Iterable[str]) -> str | None:
        self._hints += 1
        return nearest(name, sorted(known)) if self._hints <= _MOST_HINTS else None


_UNREAD = t.UnreadCode | v.UnreadValue


def _asked(hint: str | None) -> str:
    return f"; did you mean {hint}?" if hint else ""


def _digits(name: str) -> list[str]:
    return [letter for letter in name if letter.isdigit()]


def _is_made_up(when: t.When, story: t.ScriptStory) -> bool:
    """Whether a dialect made the test up, so that it is no fault of the author's."""
    return not when.words or not story.made_up.isdisjoint(names_read(when.condition))
