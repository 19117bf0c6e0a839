"""All that a story remembers: its variables, its visits and its previous passage."""

from collections import defaultdict
from collections.abc import Sequence

from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import DEFERRED
from gamebook.formats.script.survey import StorySurvey
from gamebook.formats.script.terms import Atom, Cases, Term, is_fixed, term_of, word_of
from gamebook.formats.script.variables import BookNames, Storage, VariableType
from gamebook.formats.script.walking import names_read
from gamebook.model import expressions as e

# With a page's name after it, this names the variable that holds the passage before that page.
PREVIOUS = "\nbefore "


class StoryMemory:
    """`types` grow during inference, and `changed` must then be told.

    `made_up` has the counters that are no variable's, and `counted_visits` the passage that each of some counts.
    """

    def __init__(self, survey: StorySurvey, types: dict[str, VariableType] | None = None) -> None:
        self.survey, self.names = survey, BookNames()
        self.types = defaultdict(VariableType, types or {})
        self.storages: dict[str, Storage] = {}
        self.made_up: dict[str, None] = {}
        self.counted_visits: dict[e.Expr, str] = {}
        self._owners: dict[e.Expr, VariableType] = {}

    def changed(self, name: str) -> None:
        self.storages.pop(name, None)

    def storage(self, name: str) -> Storage:
        if name not in self.storages:
            is_own = name.startswith((DEFERRED, PREVIOUS))
            is_hidden = is_own or name in self.survey.story.made_up
            if is_own:
                self.names.of(name, name if name.startswith(PREVIOUS) else "next passage", is_hidden=True)
            own = Storage(name, self.types[name], self.names, is_hidden, name in self.survey.counted)
            self.storages[name], self._owners[e.Count(own.own_name)] = own, own.type
        return self.storages[name]

    def cases(self, name: str) -> Cases:
        if name in self.survey.untracked or self.survey.fields.get(name):
            return {Atom.UNKNOWN: e.TRUE}
        if not name.startswith(DEFERRED) and self.survey.is_never_set(name):
            return {term_of(self.survey.story.unset): e.TRUE}
        return self.storage(name).cases

    def previous(self, page: str) -> Cases:
        cases = self.storage(PREVIOUS + page).cases
        return cases if len(cases) > 1 else dict.fromkeys(cases, e.TRUE)

    def numbers(self, counter: e.Expr) -> Sequence[e.Rational] | None:
        own = self._owners.get(counter)
        return None if not own or own.numbers is None else list(own.numbers)

    def may_be_negative(self, counter: e.Expr) -> bool:
        return counter in self._owners and self._owners[counter].may_be_negative

    def counter(self, wanted: str) -> e.Count:
        self.made_up[name := self.names.made_up(wanted)] = None
        return e.Count(name)

    def visits(self, passage: Term) -> Term:
        if (name := word_of(passage)) not in self.survey.passages:
            return e.FALSE if is_fixed(passage) else Atom.UNKNOWN
        self.counted_visits[counter := self.counter(f"visits to {name}")] = name
        return counter

    def with_visited(self, test: e.Expr, page: str) -> e.Expr:
        """A test of a count of visits as `visited`, if it asks only whether the passage has ever been left."""
        match test:
            case e.Op(op, (count, e.Number(mark)) | (e.Number(mark), count)) if count in self.counted_visits:
                passage = self.counted_visits[count]
                least = int(passage == page)
                counts = least, least + 1, max(least + 1, mark), max(least + 1, mark + 1)
                never, *later = (e.apply(op, *(n if arg == count else arg for arg in test.args)) for n in counts)
                if set(later) == {never}:
                    return never
                if set(later) == {~never}:
                    return e.Visited(passage) if never == e.FALSE else ~e.Visited(passage)
        return test

    def unfolded(self, test: v.Value, result: e.Number) -> e.Expr:
        """A test that can go only one way, as one of a flag that nothing gives, so that `check` tells of it."""
        flag = self._missing_flag(test, bool(result.value))
        return result if not flag else ~e.Flag(flag) if result.value else e.Flag(flag)

    def never_set_flag(self, name: str) -> str:
        return self.names.of(name, name)

    def no_passage_flag(self, name: str) -> str:
        return self.names.of(("no passage", name), f"a visit to {name}")

    def _missing_flag(self, test: v.Value, holds: bool) -> str:
        names = names_read(test)
        if any(name.startswith(DEFERRED) or name in self.survey.story.made_up for name in names):
            return ""
        if missing := next(filter(self.survey.is_never_set, names), ""):
            return self.never_set_flag(missing)
        match test:
            case v.Visits(v.Constant(str(name))) | v.Operation(_, (v.Visits(v.Constant(str(name))), _)):
                return "" if name in self.survey.passages else self.no_passage_flag(name)
            case _ if holds:
                return ""
            case v.Operation("=", (v.Variable(name), v.Constant() as own) | (v.Constant() as own, v.Variable(name))):
                return self._true_flag(name) if own.value is True else self.storage(name).word_name(term_of(own))
            case v.Operation("contains", (v.Variable(name), v.Constant() as own)):
                return self.storage(name).item_name(term_of(own))
            case v.Variable(name):
                return self._true_flag(name)
        return ""

    def _true_flag(self, name: str) -> str:
        own = self.storage(name)
        return own.word_name(Atom.TRUE) if own.counter or own.state else own.own_name
