"""The Action Chart's things, as flags, counters and groups."""

import math
import re
from collections import Counter as Tally
from collections.abc import Iterable, Sequence

from gamebook.formats.kai.objects import Thing
from gamebook.formats.kai.series import KINDS, Series
from gamebook.formats.kai.survey import MANY, ThingSurvey
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter, Group
from gamebook.model.names import fold
from gamebook.model.simplifying import simplified

Held = e.Flag | e.Count
Statements = list[s.AnyStatement]

GOLD, ENDURANCE, MOST_ENDURANCE = e.Count("Gold Crowns"), e.Count("endurance"), e.Initial("endurance")
ARROWS, BACKPACK = e.Count("Arrows"), e.Flag("Backpack")
# What stands for the things that no rule tells apart.
WEAPON, SECOND_WEAPON, OTHERS = e.Flag("Weapon"), e.Flag("second Weapon"), e.Count("other Backpack Items")
GROUPS = {"weapon": "Weapons", "object": "Backpack Items", "special": "Special Items"}
_PLURALS = {"meal": "Meals", "fireseed": "Fireseeds"}
_ON_EVERY_CHART: dict[str, Held] = {"backpack": BACKPACK, "arrow": ARROWS, "money": GOLD}
_QUIVERS = {"quiver": 6, "largequiver": 12}
_SPECIAL_ITEMS_LIMIT, _FIRST_BOOK_WITH_LIMIT = 12, 8


class ActionChart:
    """`held` has the flag or counter of each thing that the book tells apart, by id."""

    def __init__(self, number: int, series: Series, survey: ThingSurvey, prose: str) -> None:
        self._prose = prose
        self.number, self.series, self.survey, self.things = number, series, survey, survey.things
        named = [thing for thing in survey.named() if thing.id not in _ON_EVERY_CHART]
        # The one thing from an earlier book that every fan asks about.
        carried_over = [self.things[id] for id in ("meal", "sommerswerd")[: 1 + (2 < number < 21)] if id in self.things]
        self.named = list(dict.fromkeys([*named, *carried_over]))
        self._names = Tally(fold(thing.name) for thing in self.things.values() if self._is_in_book(thing))
        self.held = {thing.id: self._held(thing) for thing in self.named}
        self.skilled_weapon = e.Flag(f"{series.disciplines[series.weaponskill]} weapon")
        self._has_spare = bool(survey.most_taken("weapon")) or survey.may_be_taken("weapon", "")
        self._plain: list[Held] = [WEAPON, *[SECOND_WEAPON] * self._has_spare, self.skilled_weapon]

    def name(self, thing: Thing) -> str:
        """Two things of one name are told apart by what they add, or else by their ids."""
        amount = thing.heals or thing.boosts
        twins = [own for own in self.things.values() if own.name == thing.name and self._is_in_book(own)]
        if self._names[fold(thing.name)] < 2:
            return thing.name
        is_enough = amount and [own.heals or own.boosts for own in twins].count(amount) == 1
        return f"{thing.name} ({f'+{amount}' if is_enough else thing.id})"

    def spelt(self, id: str) -> str:
        """The name of a thing, a place or a person, as the book spells it: "Gorn Cove" for gorncove. Or else ""."""
        if id in self.things:
            return self.name(self.things[id])
        found = re.search(rf"\b(?=[A-Z])(?i:{'[ ’-]?'.join(map(re.escape, id))})\b", self._prose)
        return found[0] if found else ""

    def discipline(self, code: str) -> e.Expr:
        return e.Flag(self.series.disciplines[code]) if code in self.series.disciplines else e.FALSE

    def skill_flag(self, kind: str) -> e.Flag:
        name = self.things[kind].name if kind in self.things else kind
        return e.Flag(f"{self.series.disciplines[self.series.weaponskill]} with {name}")

    def is_skilled(self, kinds: Iterable[str]) -> e.Expr:
        return any_of(self.skill_flag(kind) for kind in kinds if kind in KINDS)

    def has(self, id: str) -> e.Expr:
        held = _ON_EVERY_CHART.get(id) or self.held.get(id)
        return e.FALSE if held is None else is_held(held)

    def members(self, *places: str) -> list[Held]:
        stand_ins: dict[str, list[Held]] = {"weapon": self._plain, "object": [OTHERS] * self._has_others, "special": []}
        named = [self.held[thing.id] for thing in self.named if thing.place in places]
        return [*named, *(held for place in places for held in stand_ins[place])]

    def weapons(self, is_bow: bool = False) -> list[Thing]:
        """Those that are told apart, the Special Items among them."""
        return [thing for thing in self.named if thing.kinds and ("bow" in thing.kinds) == is_bow]

    def weaponlike(self) -> list[Held]:
        return [*(self.held[thing.id] for thing in self.named if thing.kinds), *self._plain]

    def armour(self) -> e.Expr:
        """What the things that are carried add to endurance."""
        return total(thing.endurance * self.has(thing.id) for thing in self.named if thing.endurance)

    def gain(self, thing: Thing, section: str, count: int = 1) -> Statements:
        """Nothing, if having it could make no difference. The set-up adds for armour once, at its end."""
        if thing.id == "arrow":
            return self.more_arrows(e.Number(count))
        if thing.id in _ON_EVERY_CHART:
            return [s.Change(GOLD, "+=", e.Number(count)) if thing.id == "money" else s.Gain((BACKPACK.name,))]
        if thing.id in self.held and self.survey.is_named(thing, section):
            gains = self._gain_named(thing, section, count)
        elif thing.place == "weapon":
            gains = self._gain_plain_weapon(thing) * min(count, 2)
        else:
            gains = [s.Change(OTHERS, "+=", e.Number(count))] if self.survey.may_be_taken("object", section) else []
        return when(BACKPACK if thing.place == "object" and section and self._can_lose_backpack else e.TRUE, gains)

    def more_arrows(self, count: e.Expr) -> Statements:
        room = total(holds * self.has(id) for id, holds in _QUIVERS.items() if id in self.held)
        return [s.Change(ARROWS, "=", e.apply("min", ARROWS + count, room))]

    def lose_one(self, id: str, count: int = 1) -> Statements:
        if isinstance(held := self.held.get(id), e.Count):
            return [s.Change(held, "-=", e.Number(count))]
        return [] if held is None else self.lose([held])

    def lose(self, members: Sequence[Held]) -> Statements:
        armour = [thing for thing in self.named if thing.endurance and self.held[thing.id] in members]
        doffed = [s.If(self.has(own.id), (s.Change(MOST_ENDURANCE, "-=", e.Number(own.endurance)),)) for own in armour]
        loses_quiver = any(self.held.get(id) in members for id in _QUIVERS)
        flags, counters = names(members)
        return [*doffed, *[s.Lose(flags, None, counters)] * bool(members), *self.more_arrows(e.FALSE) * loses_quiver]

    def counters(self) -> list[Counter]:
        declared = [Counter(held.name, e.FALSE) for held in self.held.values() if isinstance(held, e.Count)]
        most = e.Number(min(self.survey.most_taken("object"), self.series.backpack))
        return declared + [Counter(OTHERS.name, e.FALSE, maximum=most)] * self._has_others

    def groups(self) -> list[Group]:
        """A limit that no hero could reach is left out, since it would keep all the members live."""
        rooms = {self.held[thing.id]: max(1, math.ceil(thing.room)) for thing in self.named}
        specials = [thing for thing in self.named if thing.place == "special"]
        limits = {"weapon": e.Number(2), "object": self._backpack_limit(rooms), "special": None}
        counted = [thing for thing in specials if thing.room and self.survey.copies[thing.id]]
        if self.number >= _FIRST_BOOK_WITH_LIMIT and len(counted) > _SPECIAL_ITEMS_LIMIT:
            limits["special"] = _SPECIAL_ITEMS_LIMIT + total(map(self._overcounted, specials))
        members = {place: tuple((held, rooms.get(held, 1)) for held in self.members(place)) for place in GROUPS}
        return [Group(GROUPS[place], members[place], limits[place]) for place in GROUPS if members[place]]

    @property
    def _has_others(self) -> bool:
        return self.survey.most_taken("object") > 0

    @property
    def _can_lose_backpack(self) -> bool:
        return bool(self.survey.dropped & {"backpack", "all"})

    def _is_in_book(self, thing: Thing) -> bool:
        return thing in self.named or self.survey.copies[thing.id] > 0

    def _held(self, thing: Thing) -> Held:
        if thing.id in _PLURALS:
            return e.Count(_PLURALS[thing.id])
        if thing.is_used_up and self.survey.copies[thing.id] * thing.doses > 1:
            return e.Count(f"doses of {self.name(thing)}")
        return e.Flag(self.name(thing))

    def _gain_named(self, thing: Thing, section: str, count: int) -> Statements:
        held = self.held[thing.id]
        if isinstance(held, e.Count):
            return [s.Change(held, "+=", e.Number(count * thing.doses))]
        rivals = [self.held[id] for id in thing.excludes if id in self.held and self.survey.copies[id]]
        gains: Statements = [*self.lose(rivals), s.Gain((held.name,))]
        if thing.endurance and section:
            gains += [s.Change(most, "+=", e.Number(thing.endurance)) for most in (MOST_ENDURANCE, ENDURANCE)]
            return when(~held, gains)
        if thing.id in _QUIVERS:
            return gains + self.more_arrows(e.Number(count)) * (count > 1)
        is_spare = thing.place == "object" and section and self.survey.may_be_taken("object", section)
        if is_spare and self.survey.copies[thing.id] > 1:
            return [s.If(held, (s.Change(OTHERS, "+=", e.TRUE),), s.Else(tuple(gains)))]
        return gains

    def _gain_plain_weapon(self, thing: Thing) -> Statements:
        plain: s.AnyStatement = s.Gain((WEAPON.name,))
        if self._has_spare:
            plain = s.If(WEAPON, (s.Gain((SECOND_WEAPON.name,)),), s.Else((plain,)))
        is_new = self.is_skilled(thing.kinds) & ~self.skilled_weapon
        return [plain if is_new == e.FALSE else s.If(is_new, (s.Gain((self.skilled_weapon.name,)),), s.Else((plain,)))]

    def _backpack_limit(self, rooms: dict[Held, int]) -> e.Expr | None:
        packed = [thing for thing in self.named if thing.place == "object"]
        most = min(self.survey.most_taken("object"), MANY)
        for thing in packed:
            held = self.held[thing.id]
            most += rooms[held] * (self.survey.copies[thing.id] * thing.doses if isinstance(held, e.Count) else 1)
        slots = total(thing.slots * self.has(thing.id) for thing in packed if thing.slots)
        return (
            self.series.backpack + slots + total(map(self._overcounted, packed))
            if most > self.series.backpack
            else None
        )

    def _overcounted(self, thing: Thing) -> e.Expr:
        """A group gives each dose a whole place, where a jar of doses takes one, and some things less."""
        held = self.held[thing.id]
        if isinstance(held, e.Count) and thing.doses > 1:
            return held - e.apply("ceil", e.apply("*", held, e.apply("inv", thing.doses)))
        if thing.id == "fireseed":
            return held - is_held(held)
        return (1 - thing.room) * held if thing.room < 1 else e.FALSE


def is_held(held: Held) -> e.Expr:
    return held if isinstance(held, e.Flag) else held > 0


def names(members: Sequence[Held]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those of the flags, and those of the counters."""
    flags = tuple(held.name for held in members if isinstance(held, e.Flag))
    return flags, tuple(held.name for held in members if isinstance(held, e.Count))


def lose_some(members: Sequence[Held], count: int) -> Statements:
    flags, counters = names(members)
    return [s.Lose(flags, e.Number(count), counters)] if members and count else []


def any_of(conditions: Iterable[e.Expr]) -> e.Expr:
    return e.apply("or", *dict.fromkeys(conditions))


def total(terms: Iterable[e.Expr]) -> e.Expr:
    return e.apply("+", *terms)


def at_least(count: int, members: Sequence[Held]) -> e.Expr:
    if count == 1:
        return any_of(map(is_held, members))
    return simplified(total(members) >= count)


def when(condition: e.Expr, statements: Sequence[s.AnyStatement]) -> Statements:
    condition = simplified(condition)
    if condition == e.TRUE or not statements:
        return list(statements)
    return [] if condition == e.FALSE else [s.If(condition, tuple(statements))]
