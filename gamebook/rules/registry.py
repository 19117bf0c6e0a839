"""The rule sets that a book can name."""

from gamebook.model.book import Book
from gamebook.rules.fighting_fantasy import FIGHTING_FANTASY
from gamebook.rules.lone_wolf import LONE_WOLF
from gamebook.rules.ruleset import RuleSet
from gamebook.support.errors import GamebookError, Problem, did_you_mean
from gamebook.support.registry import REGISTERED, Registry

RULE_SETS = Registry(RuleSet, "gamebook.rules", (FIGHTING_FANTASY, LONE_WOLF))


def rules_named(name: str) -> RuleSet:
    if rules := RULE_SETS.find(name):
        return rules
    known = RULE_SETS.all()
    fix = did_you_mean(name, known) or f"there are: {', '.join(known)}"
    raise GamebookError(Problem(f"there are no rules named {name}", fix=fix), *RULE_SETS.excuses(name))


def stat_names(book: Book) -> list[str]:
    """The counters that are the hero's stats under the book's rules, as the book spells them."""
    stats = rules_named(book.rules).stats if book.rules else ()
    return [counter.name for counter in book.counters[: len(stats)]]


def rules_are_importable(book: Book) -> bool:
    """Whether another process would know the book's rules."""
    return RULE_SETS.origins.get(book.rules or "") != REGISTERED
