"""Which things a book's rules tell apart. The others are merged or left out, which changes no answer."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import networkx as nx

from gamebook.formats.aon.passage import section_number
from gamebook.formats.kai.objects import Thing, values
from gamebook.formats.markup import Element

_NAMING = ("hasObject", "currentWeapon", "hasWeaponType", "objectOnSection", "disabledObjects")
_COUNTED = {"object": r"\[BACKPACK-ITEMS", "weapon": r"\[WEAPON-ITEMS|\[WEAPONLIKE-CNT-ON-S", "special": r"\[SPECIAL"}
_SLOTS = {"object": "backpackItemSlots", "weapon": "weaponSlots", "special": "specialItemSlots"}
_ALL_WEAPONS = ("allweapons", "allweaponlike", "all", "allobjects")
MANY = 12  # more of one thing than any hero can carry


class ThingSurvey:
    """`ways` is the map of the book. The sections of the set-up have the id ""."""

    def __init__(self, root: Element, things: Mapping[str, Thing], ways: "nx.DiGraph[str]") -> None:
        self.things, self._ways = things, ways
        self._rules = [
            (section_number(page.get("id")) or "", rule) for page in root.iter("section") for rule in page.iter("*")
        ]
        self.copies: Counter[str] = Counter()
        self.tested = {name for _, rule in self._rules for key in _NAMING for name in values(rule, key)}
        self.cures = {name for _, rule in self._where("objectUsed") for name in values(rule, "objectId")}
        self.tested |= {name for _, rule in self._where("use", "currentWeapon") for name in values(rule, "objectId")}
        self.dropped = {name for id, rule in self._where("drop") if id for name in values(rule, "objectId")}
        for _, rule in self._where("object", "pick"):
            count = rule.get("count", "1")
            many = rule.get("unlimited") == "true" or not (count.isdecimal() and len(count) < 3)
            self.copies[rule.get("objectId") or rule.get("class", "")] += MANY if many else int(count)
        self.hunts = bool(self._where("huntStatus"))
        texts = (text for _, rule in self._rules for item in rule.attrib.items() for text in item)
        self.has_arrows = any(re.search("arrow|quiver|canUseBow|ARROWS", text) for text in texts)
        self._taking = {place: self._taken(place) for place in _COUNTED}
        self._before_taking = {place: self._before(taken) for place, taken in self._taking.items()}
        self._before_sale = {name: self._before_selling(name) for name in self._sold()}

    def is_named(self, thing: Thing, section: str) -> bool:
        """Whether it can matter just which thing this is, for a hero who gets it in this section."""
        if thing.has_effect or thing.place == "special" or "bow" in thing.kinds:
            return True
        if self.tested.intersection((thing.id, *thing.kinds)) or section in self._before_sale.get(thing.id, ()):
            return True
        return self.may_be_taken(thing.place, section) and (thing.room != 1 or thing.id in self.dropped)

    def may_be_taken(self, place: str, section: str) -> bool:
        """Whether, from this section on, a rule may count the things in this place, or take any one of them."""
        return section in self._before_taking[place] or (place == "weapon" and bool(self._before_sale))

    def most_taken(self, place: str) -> int:
        return sum(self._taking[place].values())

    def named(self) -> list[Thing]:
        """Every thing that is told apart somewhere, in the order of objects.xml."""
        given = {(rule.get("objectId") or rule.get("class"), id) for id, rule in self._where("object", "pick")}
        ids = {name for name, id in given if name in self.things and self.is_named(self.things[name], id)}
        ids |= self.tested | {name for name in self.dropped if name in self.things and self.things[name].has_effect}
        return [thing for thing in self.things.values() if thing.id in ids]

    def _where(self, *tags: str) -> list[tuple[str, Element]]:
        return [(id, rule) for id, rule in self._rules if rule.tag in tags]

    def _sold(self) -> set[str]:
        return {name for _, rule in self._where("sell") for name in values(rule, "objectId")}

    def _before_selling(self, name: str) -> set[str]:
        """A weapon is not carried past a section that takes them all, nor sold where it was just bought."""
        shops = {id for id, rule in self._where("sell") if name in values(rule, "objectId")}
        barred = set()
        if name in self.things and self.things[name].place == "weapon":
            sure = [(id, rule) for id, rule in self._where("drop") if id and rule.getparent().tag == "section"]
            barred = {id for id, rule in sure if rule.get("objectId") in _ALL_WEAPONS}
        return self._before(shops, barred) - shops

    def _taken(self, place: str) -> Counter[str]:
        """How many things of this place each section may count or take, whichever they are."""
        taken: Counter[str] = Counter()
        for id, rule in self._rules:
            numbers = [int(slot) if slot.isdecimal() else MANY for slot in values(rule, _SLOTS[place])]
            if re.search(_COUNTED[place], text := rule.get("expression", "")):
                numbers += [1, *map(int, re.findall(r"\b[0-9]{1,2}\b", text))]
            if rule.tag == "sell" and rule.get("class") == place:
                numbers.append(MANY)
            if place == "weapon" and rule.get("objectId") == "currentweapon":
                numbers.append(1)
            if numbers:
                taken[id] = max(taken[id], *numbers)
        return taken

    def _before(self, sections: Iterable[str], barred: Iterable[str] = ()) -> set[str]:
        """These sections, and all from which a way leads to one without entering any that is `barred`."""
        into_barred = list(self._ways.in_edges([id for id in barred if id in self._ways]))
        back = nx.restricted_view(self._ways, [], into_barred).reverse(copy=False)
        return {id for layer in nx.bfs_layers(back, [id for id in sections if id in back]) for id in layer}
