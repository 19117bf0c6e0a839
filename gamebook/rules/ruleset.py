"""What a combat system is: the hero's stats, a foe's stats, and one round of a fight."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gamebook.model.book import Counter
from gamebook.model.expressions import Count, Expr
from gamebook.model.names import fold, is_reserved
from gamebook.rules.script import NOTHING, Script
from gamebook.support.errors import GamebookError

_FIGHT_KEYWORDS = ("bonus", "escape", "after", "until")


@dataclass(frozen=True)
class Fighter:
    """A foe during a fight. `health` is what is left of it; its other `stats` were worked out as the fight began.

    >>> from gamebook.plugins import when, wound
    >>> def bite(foe: Fighter):
    ...     return when(foe.alive, wound("vigour", foe.stats["teeth"]))
    """

    name: str
    health: Count
    stats: Mapping[str, Expr]

    @property
    def alive(self) -> Expr:
        """The condition that it has some health left."""
        return self.health > 0


@dataclass(frozen=True, kw_only=True)
class RuleSet:
    """A combat system. The loop around the rounds, with `escape` and `until`, is the same for all of them.

    `foe_stats` gives each stat's default, or None if a book must state it. `health` is the one that a foe dies of.
    `round` and `escape` take the foes and the fight's bonus, and say what happens. There is one foe, unless
    `foes_together`; then some may be dead already. `least` has the lowest value allowed for a foe's stat, and
    `fixed_stats` are those that must be constants. `has_foe_roll` lets a book read `foe_roll`.

    >>> from gamebook.plugins import dice, hit, sequence, stat, wound
    >>> brawl = RuleSet(
    ...     name="brawl",
    ...     stats=(stat("vigour", 10, fatal=True),),
    ...     foe_stats={"vigour": None},
    ...     health="vigour",
    ...     round=lambda foes, bonus: sequence(wound("vigour", dice(1)), hit(foes[0], dice(1) + bonus)),
    ... )
    """

    name: str
    stats: Sequence[Counter]
    foe_stats: Mapping[str, int | None]
    health: str
    round: Callable[[Sequence[Fighter], Expr], Script]
    escape: Callable[[Sequence[Fighter], Expr], Script] = lambda foes, bonus: NOTHING
    foes_together: bool = False
    has_foe_roll: bool = False
    least: Mapping[str, int] = field(default_factory=dict)
    fixed_stats: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if faults := list(self._faults()):
            raise GamebookError(*[f"the rules {self.name}: {fault}" for fault in faults])

    def _faults(self) -> Iterator[str]:
        if not re.fullmatch(r"[a-z0-9-]+", self.name):
            yield "a name has only small letters, digits and hyphens"
        if not isinstance(self.stats, Sequence) or not all(isinstance(stat, Counter) for stat in self.stats):
            yield "stats must be a list of what stat() gives"
            return
        for whose, names in (("the hero", [stat.name for stat in self.stats]), ("a foe", list(self.foe_stats))):
            if len(set(map(fold, names))) < len(names):
                yield f"{whose} has a stat twice"
            for name in names:
                if not name.isidentifier() or is_reserved(name) or name.casefold() in _FIGHT_KEYWORDS:
                    yield f"{whose} cannot have a stat named {name}: it must be one word, and not one of the format's"
        if self.foe_stats.get(self.health, 0) is not None:
            yield f"foe_stats must have the health, {self.health}, with None for its default"
