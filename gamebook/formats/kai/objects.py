"""objects.xml: what each thing in the books is called, and what it does."""

import re
from dataclasses import dataclass
from fractions import Fraction

from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source

_AFTER_COMBAT = re.compile(r"(?<!before or )after (?:\w+ ){0,3}combat")


@dataclass(frozen=True)
class Thing:
    """`place` is "weapon", "special" or "object" (a Backpack Item). `kinds` are the kinds of weapon that it counts as.

    While it is carried it adds `skill`, `endurance` and `slots` in the Backpack. A dose of it `heals`, or `boosts`
    combat skill for a fight. It `is_coded` if what a dose does is not in the file.
    """

    id: str
    name: str
    place: str
    kinds: tuple[str, ...]
    room: Fraction
    skill: int
    endurance: int
    slots: int
    heals: int
    boosts: int
    doses: int
    is_meal: bool
    is_for_after_combat: bool
    is_coded: bool
    excludes: tuple[str, ...]

    @property
    def is_used_up(self) -> bool:
        return self.heals > 0 or self.boosts > 0 or self.is_meal

    @property
    def has_effect(self) -> bool:
        return bool(self.skill or self.endurance or self.slots or self.is_used_up or self.is_coded)


def read_objects(source: Source) -> dict[str, Thing]:
    """The things by id."""
    things = {}
    for element in parse_xml(source).iter("weapon", "special", "object"):
        try:
            thing = _thing(element)
        except ValueError:
            raise source.error(f"a number of {element.get('id')} is not a number", element.sourceline) from None
        things[thing.id] = thing
    if not things:
        raise source.error("this holds no weapon, special or object, so it is not the objects.xml of Kai Chronicles")
    return things


def values(element: Element, attribute: str) -> list[str]:
    """The alternatives in an attribute such as "rope|largerope"."""
    return [value.strip() for value in element.get(attribute, "").split("|") if value.strip()]


def is_true(element: Element, attribute: str) -> bool:
    return bool(element.get(attribute) == "true")


def _room(text: str) -> Fraction:
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})?", text.strip()):
        raise ValueError(text)
    return Fraction(text)


def _thing(element: Element) -> Thing:
    def total(tag: str, kind: str) -> int:
        return sum(int(own.get("increment", 0)) for own in element.iterfind(f"{tag}[@class='{kind}']"))

    id = element.get("id", "")
    return Thing(
        id,
        " ".join(element.findtext("name", "").split()) or id,
        element.tag,
        tuple(values(element, "weaponType") or [id] * (element.tag == "weapon")),
        _room(element.get("itemCount", "1")),
        skill=total("effect", "combatSkill") - total("effect", "enemyCombatSkill"),
        endurance=total("effect", "endurance"),
        slots=total("effect", "backpackSlots"),
        heals=total("usage", "endurance"),
        boosts=total("usage", "combatSkill"),
        doses=max(1, int(element.get("usageCount", 1))),
        is_meal=id == "meal" or is_true(element, "isMeal"),
        is_for_after_combat=bool(_AFTER_COMBAT.search(" ".join(element.findtext("description", "").split()))),
        is_coded=element.find("usage[@class='special']") is not None,
        excludes=tuple(other for other in values(element, "incompatibleWith") if other != id),
    )
