"""What a `test` rule asks, and what the keywords in a formula stand for."""

import re
from collections.abc import Callable, Sequence

from gamebook.formats.aon.passage import section_number
from gamebook.formats.kai.chart import ARROWS, ENDURANCE, GOLD, MOST_ENDURANCE, any_of, total
from gamebook.formats.kai.formulas import Unreadable, as_condition, formula
from gamebook.formats.kai.objects import Thing, is_true, values
from gamebook.formats.kai.page import Context, KaiPage
from gamebook.formats.kai.series import CIRCLES
from gamebook.formats.kai.weapons import is_armed, is_skilled, weapon_bonus, wields
from gamebook.formats.markup import Element
from gamebook.model import expressions as e

RANK, SLAIN = e.Param("disciplines"), e.Word("slain")
BEFORE_FIGHT = "endurance before the fight"
PLACES = {"BACKPACK-ITEMS": "object", "WEAPON-ITEMS": "weapon", "SPECIAL-ITEMS": "special"}
PLACES |= {"WEAPONLIKE": "weaponlike", "BOW": "bow", "MEALS": "meal", "MONEY": "money"}
COUNTED = re.compile(rf"({'|'.join(PLACES)})(-CNT)?-ON-(ACTIONCHART|SECTION)")
# Whether the hero was hurt at all needs no count of what was lost.
_UNHURT = re.compile(r"\[COMBATSENDURANCELOST\](?=\s*(?:(?:>|==|!=|<=)\s*0|(?:>=|<)\s*1)\b)")


def number(page: KaiPage, context: Context, text: str) -> e.Expr:
    return formula(_UNHURT.sub("[WOUNDS]", text), lambda keyword: _keyword(page, context, keyword))


def condition(page: KaiPage, context: Context, rule: Element) -> e.Expr:
    """Any one of its attributes is enough."""
    asked = []
    for name, text in rule.attrib.items():
        try:
            if name in _ASKS:
                asked.append(_ASKS[name](page, context, values(rule, name)))
            elif name in _YES_OR_NO:
                answer = _YES_OR_NO[name](page, context)
                asked.append(answer if text == "true" else ~answer)
            elif name == "expression":
                asked.append(as_condition(number(page, context, text)))
            elif name != "not":
                raise Unreadable(f"{name} {text}")
        except Unreadable as why:
            asked.append(e.Unknown(str(why)))
    return ~any_of(asked) if is_true(rule, "not") else any_of(asked)


def rule_flag(page: KaiPage, id: str) -> e.Flag:
    """The flag of a tag or a global rule. Most are named for the section that sets them, as "book5sect63" is."""
    if found := re.fullmatch(r"(?i)(?:book[0-9]+-?sect|combatb[0-9]+s)([0-9]+)", id):
        return e.Flag(f"the effect of {found[1]}")
    return e.Flag(f"the memory of {name}" if (name := page.chart.spelt(id)) else id)


def circle(page: KaiPage, name: str) -> e.Expr:
    return e.apply("and", *map(page.chart.discipline, CIRCLES[name][0])) if name in CIRCLES else e.FALSE


def carried(page: KaiPage, place: str) -> list[e.Flag | e.Count]:
    chart = page.chart
    others: dict[str, Sequence[e.Flag | e.Count]] = {
        "weaponlike": chart.weaponlike(),
        "bow": [chart.held[thing.id] for thing in chart.weapons(is_bow=True)],
        "meal": [chart.held[id] for id in ["meal"] if id in chart.held],
        "money": [GOLD],
    }
    return list(others[place]) if place in others else chart.members(place)


def left_behind(place: str) -> e.Word:
    """Stands for the number of things that the reader leaves in the section, until `leaving` works it out."""
    return e.Word(f"left {place}")


def _keyword(page: KaiPage, context: Context, keyword: str) -> e.Expr:
    if found := COUNTED.fullmatch(keyword):
        place = PLACES[found[1]]
        if found[3] == "SECTION":
            return left_behind(place)
        return total(carried(page, place)) - (left_behind(place) if page.has("onInventoryEvent") else e.FALSE)
    if keyword == "RANDOM" and (context.random or page.has("randomNumber")):
        return context.random or e.Word("roll")
    if found := re.fullmatch(r"RANDOM([0-9])", keyword):
        return page.counter(f"random number {int(found[1]) + 1}")
    if keyword == "NUMBERPICKER" and page.has("numberPicker[@money='true']") and not page.has("numberPicker[@index]"):
        return page.counter("Crowns picked")
    if keyword == "BOWBONUS":
        return weapon_bonus(page.chart, is_bow=True)
    if keyword == "MEALS":
        return total(carried(page, "meal"))
    if keyword in _PLAIN:
        return _PLAIN[keyword]
    if keyword == "WOUNDS" or (keyword in _OF_ONE_FIGHT and len(page.foes) == 1 and page.foes[0].has_stats):
        return _OF_ONE_FIGHT[keyword](page)
    raise Unreadable(f"what [{keyword}] is")


def _of_kind(page: KaiPage, kinds: list[str]) -> list[Thing]:
    return [thing for thing in page.chart.named if {thing.id, *thing.kinds}.intersection(kinds)]


def _wields_one(page: KaiPage, things: Sequence[Thing]) -> e.Expr:
    return any_of(wields(page, thing) for thing in things if thing in page.chart.weapons())


def _is_open(page: KaiPage, _: Context, targets: list[str]) -> e.Expr:
    return any_of(page.recalled(page.ways[id].open) for id in map(section_number, targets) if id in page.ways)


_PLAIN: dict[str, e.Expr] = {"MONEY": GOLD, "ENDURANCE": ENDURANCE, "MAXENDURANCE": MOST_ENDURANCE, "KAILEVEL": RANK}
_PLAIN |= {"ORIGINALCOMBATSKILL": e.Count("combat_skill"), "ARROWS": ARROWS}
_OF_ONE_FIGHT: dict[str, Callable[[KaiPage], e.Expr]] = {
    "WOUNDS": lambda _: e.Word("wounds"),
    "COMBATSDURATION": lambda _: e.Word("rounds"),
    "COMBATRANDOM": lambda _: e.Word("hero_roll"),
    "ENEMYENDURANCE": lambda _: e.Word("foe_health"),
    "COMBATSENDURANCELOST": lambda page: page.counter(BEFORE_FIGHT) - ENDURANCE,
    "COMBATSENEMYLOST": lambda page: dict(page.foes[0].foes[0].stats)["endurance"] - e.Word("foe_health"),
}
_ASKS: dict[str, Callable[[KaiPage, Context, list[str]], e.Expr]] = {
    "hasDiscipline": lambda page, _, codes: any_of(map(page.chart.discipline, codes)),
    "hasObject": lambda page, _, ids: any_of(map(page.chart.has, ids)),
    "hasTag": lambda page, _, tags: any_of(rule_flag(page, tag) for tag in tags),
    "isGlobalRuleRegistered": lambda page, _, ids: any_of(rule_flag(page, id) for id in ids),
    "sectionVisited": lambda _, __, ids: any_of(e.Visited(id) for id in map(section_number, ids) if id),
    "hasCircle": lambda page, _, names: any_of(circle(page, name) for name in names),
    "hasWeaponskillWith": lambda page, _, kinds: page.chart.is_skilled(kinds),
    "hasWeaponType": lambda page, _, kinds: any_of(page.chart.has(thing.id) for thing in _of_kind(page, kinds)),
    "currentWeapon": lambda page, _, kinds: _wields_one(page, _of_kind(page, kinds)),
    "isChoiceEnabled": _is_open,
}
_YES_OR_NO: dict[str, Callable[[KaiPage, Context], e.Expr]] = {
    "canUseBow": lambda page, _: any_of(carried(page, "bow")) & (ARROWS > 0),
    "combatsWon": lambda _, __: SLAIN,
    "combatsActive": lambda page, context: ~SLAIN if context.is_in_fight else e.Number(int(bool(page.foes))),
    "hasCurrentWeapon": lambda page, _: is_armed(page.chart),
    "weaponskillActive": lambda page, _: is_skilled(page.chart),
    "currentWeaponSpecial": lambda page, _: _wields_one(page, [t for t in page.chart.named if t.place == "special"]),
    "currentWeaponMagical": lambda page, _: _wields_one(page, [t for t in page.chart.named if t.skill]),
}
