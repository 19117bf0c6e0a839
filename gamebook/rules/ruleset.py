"""What a combat system is: the hero's stats, a foe's stats, and one round of a fight."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gamebook.model.book import Counter
from gamebook.model.expressions import Count, Expr
from gamebook.rules.script import NOTHING, Script


@dataclass(frozen=True)
class Fighter:
    """A foe during a fight. `health` is a counter; the other stats were worked out as the fight began."""

    name: str
    health: Count
    stats: Mapping[str, Expr]

    @property
    def alive(self) -> Expr:
        return self.health > 0


@dataclass(frozen=True, kw_only=True)
class RuleSet:
    """A combat system. The loop around the rounds, with `escape` and `until`, is the same for all of them.

    `foe_stats` gives each stat's default, or None if a book must state it. `health` is the one that a foe dies of.
    `round` and `escape` take the foes and the fight's bonus, and say what happens.
    """

    name: str
    stats: tuple[Counter, ...]
    foe_stats: Mapping[str, int | None]
    health: str
    round: Callable[[Sequence[Fighter], Expr], Script]
    escape: Callable[[Sequence[Fighter], Expr], Script] = lambda foes, bonus: NOTHING
    foes_together: bool = False
    has_foe_roll: bool = False
    least: Mapping[str, int] = field(default_factory=dict)
    fixed_stats: frozenset[str] = frozenset()
