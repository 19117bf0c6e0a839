"""Why a condition never holds, in an author's words."""

from collections.abc import Collection

from gamebook.analyses.check.context import CheckContext
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, flag_uses
from gamebook.model.hiding import veiled
from gamebook.model.wording import listed, plain_text
from gamebook.support.errors import nearest


def demands(condition: e.Expr) -> list[e.Expr]:
    """The parts that must all hold."""
    if isinstance(condition, e.Op) and condition.op == "and":
        return [demand for part in condition.args for demand in demands(part)]
    return [condition]


def rests_on_dice(condition: e.Expr | None) -> bool:
    leaves = [node for node in e.walk(condition or e.TRUE) if not isinstance(node, e.Op | e.Number | e.Param)]
    return bool(leaves) and all(node == e.Word("roll") for node in leaves)


def meant_by(book: Book, flag: str, given: Collection[str]) -> str | None:
    """The flag of which this may be a misspelling. A state's words are declared, so they are never misspelt."""
    words = {word for group in book.groups if group.exclusive for word in group.flags} | book.unseen
    return None if flag in words else nearest(flag, [other for other in given if other not in words])


class Reasons:
    def __init__(self, context: CheckContext) -> None:
        self.context = context
        self.gained, _ = flag_uses(context.book)

    def why(self, section: str | None, part: s.Guarded, behind: Collection[str]) -> str:
        """To follow the name of a choice or statement: "needs the key, but ..."."""
        book = self.context.book
        if part.condition is None:
            printed = [c for c in self.context.holders[id(part)].choices if not c.otherwise and not c.hidden]
            if not all(choice.condition for choice in printed):
                return "is an otherwise, beside a choice that is always open"
            others = listed((plain_text(veiled(book, c.condition)) for c in printed if c.condition), "or")
            return f"is an otherwise, but every play that comes here has {others}"
        condition = veiled(book, part.condition)
        needs = f"needs {plain_text(condition)}, but "
        if rests_on_dice(condition):
            return needs + "no roll gives that"
        flags = [demand.name for demand in demands(condition) if isinstance(demand, e.Flag)]
        for flag in flags or e.asked_flags(condition):
            if not self._can_hold(part, [flag]):
                return needs + self._never_here(flag, behind)
        if len(flags) > 1 and not self._can_hold(part, flags):
            sources = listed(f"{flag} is only at {self._sources(flag)}" for flag in flags)
            return f"{needs}{sources}, and no play brings {'both' if len(flags) == 2 else 'them all'} here"
        for flag in e.asked_flags(condition, wanted=False):
            if not self._can_hold(part, [], flag):
                return f"{needs}every play has {flag} here"
        return needs + ("no play that comes here meets that" if section else "no play meets that")

    def _never_here(self, flag: str, behind: Collection[str]) -> str:
        places = {section for section, _ in self.gained.get(flag, ())}
        if not places:
            return f"nothing gives {flag}"
        if places.issubset(behind):
            return f"{flag} is only at {self._sources(flag)}, which only this leads to"
        return f"{flag} is only at {self._sources(flag)}, and no play has it here"

    def _sources(self, flag: str) -> str:
        return listed(dict.fromkeys(section or "the start" for section, _ in self.gained.get(flag, ())), "or")

    def _can_hold(self, part: s.Guarded, flags: list[str], without: str | None = None) -> bool:
        """False only where that is proved."""
        coverage, bits = self.context.coverage, self.context.program.flags
        abstraction, steps = coverage.search.abstraction, self.context.offered.get(id(part))
        if not steps or coverage.inventories is None:
            return True
        some = abstraction.sets.having(sum(bits[flag] for flag in set(flags)), bits[without] if without else 0)
        return any(
            coverage.inventories.get(step, abstraction.sets.none) & some != abstraction.sets.none for step in steps
        )
