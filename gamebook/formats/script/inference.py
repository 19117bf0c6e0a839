"""Type inference: all that each variable can hold, and where each page can lead, as a least fixpoint."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.evaluating import Evaluation
from gamebook.formats.script.memory import PREVIOUS, StoryMemory
from gamebook.formats.script.terms import Atom, Bag, Term, is_fixed, word_of
from gamebook.formats.script.walking import names_read, values_within
from gamebook.model import expressions as e
from gamebook.support import limits

# A Put that goes on making new words or numbers after this many rounds is taken to make any.
_ROUNDS = 4


class TypeInference:
    """It ignores conditions, and the order of the steps. `targets` has the passages that each Go can enter, by page."""

    def __init__(self, memory: StoryMemory, pages: Iterable[b.ScriptPage]) -> None:
        self.memory = memory
        self.targets: dict[tuple[str, int], list[str]] = {}
        self.looking_back: set[str] = set()
        self._steps: list[tuple[str, t.Put | t.Go]] = []
        self._readers: dict[str, list[int]] = defaultdict(list)
        self._rounds: Counter[int] = Counter()
        for page in pages:
            for step in page.steps():
                if not (value := b.value_of(step)):
                    continue
                if looks_back := v.PassageName(is_previous=True) in values_within(value):
                    self.looking_back.add(page.name)
                if isinstance(step, t.Put | t.Go):
                    for name in names_read(value) + [PREVIOUS + page.name] * looks_back:
                        self._readers[name].append(len(self._steps))
                    self._steps.append((page.name, step))
        self._pending = dict.fromkeys(range(len(self._steps)))

    def add(self, name: str, term: Term) -> None:
        """Notes that the variable can hold this constant."""
        self._widen(name, [term], Evaluation(self.memory, "", v.Constant(None)))

    def run(self) -> None:
        while self._pending:
            for index in list(self._pending):
                del self._pending[index]
                page, step = self._steps[index]
                if isinstance(step, t.Put):
                    self._put(index, page, step)
                else:
                    self._go(page, step)

    def named(self, page: str, target: v.Value) -> list[str | None]:
        """The passages that a value can name, with None if it may name any."""
        evaluation = Evaluation(self.memory, page, target)
        terms = evaluation.listed(evaluation.cases())
        found = [word_of(term) for term in terms if word_of(term) in self.memory.survey.passages]
        return found + [None] * any(not is_fixed(term) and not isinstance(term, Bag) for term in terms)

    def _go(self, page: str, go: t.Go) -> None:
        self.targets[page, id(go)] = targets = [name for name in self.named(page, go.target) if name is not None]
        for target in targets:
            if target in self.looking_back and target != page:
                self.add(PREVIOUS + target, page)

    def _put(self, index: int, page: str, put: t.Put) -> None:
        evaluation = Evaluation(self.memory, page, put.value)
        makes_more = any(isinstance(own, v.Operation | v.OwnOperation) for own in values_within(put.value))
        if self._widen(put.name, evaluation.cases(), evaluation, self._rounds[index] >= _ROUNDS):
            self._rounds[index] += makes_more

    def _widen(self, name: str, terms: Iterable[Term], evaluation: Evaluation, is_full: bool = False) -> bool:
        own = self.memory.types[name]
        before = own.size
        for term in terms:
            if isinstance(term, Bag):
                own.items = (own.items or {}) | {item: None for item, count in term.counts if count != e.FALSE}
            elif isinstance(term, e.Expr):
                own.may_be_negative |= evaluation.may_be_negative(term)
                if (numbers := evaluation.numbers(term)) is None or own.numbers is None:
                    own.numbers = None
                elif new := {number: None for number in numbers if number not in own.numbers}:
                    own.numbers = None if is_full or len(own.numbers | new) > limits.FEW_VALUES else own.numbers | new
            elif term not in own.others:
                is_new_word = isinstance(term, str) and (is_full or len(own.others) >= limits.CASES)
                own.others[Atom.UNKNOWN if is_new_word else term] = None
        if own.size == before:
            return False
        self.memory.changed(name)
        self._pending.update(dict.fromkeys(self._readers.get(name, ())))
        return True
