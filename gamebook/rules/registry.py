"""The rule sets that a book can name."""

from gamebook.model.book import Book
from gamebook.rules.fighting_fantasy import FIGHTING_FANTASY
from gamebook.rules.lone_wolf import LONE_WOLF
from gamebook.rules.ruleset import RuleSet

_RULE_SETS = {rules.name: rules for rules in (FIGHTING_FANTASY, LONE_WOLF)}


def rule_sets() -> dict[str, RuleSet]:
    return _RULE_SETS


def stat_names(book: Book) -> list[str]:
    """The counters that are the hero's stats under the book's rules, as the book spells them."""
    stats = rule_sets()[book.rules].stats if book.rules else ()
    return [counter.name for counter in book.counters[: len(stats)]]
