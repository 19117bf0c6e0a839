"""Definite assignment: which variables a play may read before it has set them."""

from collections.abc import Iterable, Mapping

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script.walking import names_read

Names = frozenset[str]


class PageUses:
    """`exposed` are the variables that the page may read before it sets them. `exits` has those set by each Go.

    `at_rest` are those that are set whenever the page waits for the player.
    """

    def __init__(self, page: b.ScriptPage) -> None:
        self.exposed: set[str] = set()
        self.exits: dict[int, Names] = {}
        self._page = page
        self._entries: dict[b.PageBlock | None, Names] = {}
        self._pending: list[b.PageBlock] = []
        self._arrive(page.blocks[0], frozenset())
        for block in self._pending:
            if (after := self._run(block.steps, self._entries[block])) is not None:
                self._arrive(None, after)
        self.at_rest = self._entries.get(None, frozenset())

    def _arrive(self, block: b.PageBlock | None, assigned: Names) -> None:
        """None stands for the wait, from which any offer may be taken."""
        if block not in self._entries or not self._entries[block] <= assigned:
            self._entries[block] = assigned = self._entries.get(block, assigned) & assigned
            if block:
                self._pending.append(block)
            for offer in () if block else self._page.offers:
                self._arrive(offer.body, assigned)

    def _run(self, steps: Iterable[b.PageStep], assigned: Names) -> Names | None:
        """Those that are set at the end of the steps; None if no play gets there."""
        for step in steps:
            if value := b.value_of(step):
                self.exposed.update(name for name in names_read(value) if name not in assigned)
            if isinstance(step, t.Put):
                assigned |= {step.name}
            elif isinstance(step, t.Go):
                self.exits[id(step)] = self.exits.get(id(step), assigned) & assigned
            elif isinstance(step, b.Fork):
                ends = [end for arm in (step.then, step.otherwise) if (end := self._run(arm, assigned)) is not None]
                if not ends:
                    return None
                assigned = ends[0] & ends[-1]
            elif isinstance(step, b.ValueQuestion):
                for _, put in step.answers:
                    self._arrive(step.after, self._run([put], assigned) or assigned)
            elif isinstance(step, b.JumpTo):
                self._arrive(step.block, assigned)
            if isinstance(step, b.ValueQuestion | b.JumpTo) or b.leaves([step]):
                return None
        return assigned


def read_unset(uses: Mapping[str, PageUses], targets: Mapping[tuple[str, int], list[str]], start: str) -> set[str]:
    """The variables that a play from the start may read before any page has set them."""
    entries: dict[str, Names] = {start: frozenset()}
    pending = {start: None}
    while pending:
        del pending[page := next(iter(pending))]
        for go, assigned in uses[page].exits.items():
            assigned |= entries[page]
            for target in targets.get((page, go), ()):
                if target not in entries or not entries[target] <= assigned:
                    entries[target] = entries.get(target, assigned) & assigned
                    pending[target] = None
    return {name for page, own in uses.items() if page in entries for name in own.exposed - entries[page]}
