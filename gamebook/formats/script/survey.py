"""What one look through a story tells of its variables, before any passage is followed."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.walking import covers, names_read, story_lines, values_of, values_within
from gamebook.model import expressions as e
from gamebook.support.graphs import distances


class StorySurvey:
    """The `gating` variables are those on which a condition or a target depends. No other is kept.

    The length of the `counted` lists matters. A script may change the `untracked` variables at any time.
    """

    def __init__(self, story: t.ScriptStory) -> None:
        self.story = story
        self.passages = {passage.name: passage for passage in story.passages}
        self._sources: dict[str, list[str]] = defaultdict(list)
        self._compared: dict[str, list[v.Constant]] = defaultdict(list)
        self._reads: Counter[str] = Counter()
        self._copies: dict[str, list[str]] = defaultdict(list)
        gates: list[str] = []
        measured: list[str] = []
        self.written: set[str] = set()
        for _, line in story_lines(story):
            read = names_read(*values_of(line))
            if isinstance(line, t.Put | t.Ask):
                self._sources[line.name] += read
                self.written.add(line.name)
            else:
                gates += read
            if isinstance(line, t.Put) and isinstance(line.value, v.Variable):
                self._copies[line.value.name].append(line.name)
            if isinstance(line, t.UnreadCode):
                self.written.update(line.writes)
            for value in values_within(*values_of(line)):
                self._note(value, measured)
        self.gating, self.counted = self._behind(gates), self._behind(measured)
        self.fields: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self.gating.keys() | self.written):
            for owner in owners(name):
                self.fields[owner].append(name)
        self._covered: dict[frozenset[str], tuple[str, ...]] = {}
        self.untracked = set(self.covered(name for script in story.scripts for name in script.writes))

    def covered(self, written: Iterable[str]) -> tuple[str, ...]:
        """The gating variables that code which writes these may change. It cannot see the made-up ones."""
        if (patterns := frozenset(written)) not in self._covered:
            found = (name for name in self.gating if any(covers(own, name) for own in patterns))
            self._covered[patterns] = tuple(own for own in found if own in patterns or own not in self.story.made_up)
        return self._covered[patterns]

    def is_never_set(self, name: str) -> bool:
        return self.written.isdisjoint(("*", name, *owners(name))) and name not in self.fields

    def words_tested(self, name: str) -> list[str]:
        return list(dict.fromkeys(own.value for own in self._tests(name) if isinstance(own.value, str)))

    def numbers_tested(self, name: str) -> tuple[list[e.Rational], bool]:
        """The numbers that it is compared with, and whether it is read in no other way."""
        found = [own.value for own in self._tests(name)]
        numbers = {own for own in found if not isinstance(own, str | bool | None)}
        return sorted(numbers), self._reads[name] == len(self._compared[name])

    def _tests(self, name: str) -> list[v.Constant]:
        return [own for copy in distances([name], self._copies.__getitem__) for own in self._compared[copy]]

    def _note(self, value: v.Value, measured: list[str]) -> None:
        match value:
            case v.Variable(name):
                self._reads[name] += 1
            case v.Operation("length", operands):
                measured += names_read(*operands)
            case v.Operation(op, (v.Variable(name), v.Constant() as mark) | (v.Constant() as mark, v.Variable(name))):
                self._compared[name] += [mark] * (op in e.COMPARISONS)
            case v.Operation("contains", (v.Collection(items), v.Variable(name))):
                marks = [item for item in items if isinstance(item, v.Constant)]
                self._compared[name] += marks
                self._reads[name] += len(items) - 1

    def _behind(self, names: list[str]) -> dict[str, int]:
        return distances(names, lambda name: self._sources.get(name, ()))


def owners(name: str) -> list[str]:
    """The objects of which this is a field."""
    return [name[:at] for at, letter in enumerate(name) if letter == "."]
