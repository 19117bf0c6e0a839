"""The attributes of a section's `combat` rules, for each foe and round."""

from gamebook.formats.kai.conditions import number
from gamebook.formats.kai.formulas import Unreadable, either, times
from gamebook.formats.kai.page import Context, KaiPage, Setting
from gamebook.formats.markup import Element
from gamebook.model import expressions as e

_ONE = ("damageMultiplier", "enemyMultiplier", "mindblastMultiplier")
_ZERO = (
    *("combatSkillModifier", "combatSkillModifierIncrement", "enemyCombatSkillModifier", "mindforceCS", "mindforceEP"),
    *("noMindblast", "noPsiSurge", "noKaiSurge", "mindblastBonus", "psiSurgeBonus", "kaiSurgeBonus", "noWeapon"),
    *("kaiSurgeTurnLoss", "noObjectBonuses", "mentalOnly", "bow", "fake", "turnLoss", "enemyTurnLoss", "eludeEnemyEP"),
)
DEFAULTS = dict.fromkeys(_ONE, 1) | dict.fromkeys(_ZERO, 0) | {"eludeTurn": -1, "maxEludeTurn": -1}
# Each of these is another attribute for the first so many rounds.
_FOR_ROUNDS = {"immuneTurns": ("enemyMultiplier", 0, 1), "enemyImmuneTurns": ("damageMultiplier", 0, 1)}
_FOR_ROUNDS |= {"noWeapon": ("noWeapon", 1, 0)}
# Kai-blast and Kai-ray come with ranks that a new hero does not have.
_IGNORED = ("index", "noKaiBlast", "noKaiRay", "kaiBlastRolls", "allowPotions")
_PER_ROUND = ("turnLoss", "mindforceEP")


def set_combat(page: KaiPage, context: Context, rule: Element) -> None:
    """A `combat` rule is for one foe, the first unless it says otherwise. One that is global is for all."""
    index = rule.get("index", "0")
    foe = None if context.is_global or not index.isdecimal() else int(index)
    is_known = not e.unknowns(context.condition)
    is_fixed = not any(isinstance(node, e.Word) and node.word != "roll" for node in e.walk(context.condition))
    unread = []

    def note(name: str, value: e.Expr | str, after: int = context.after) -> None:
        page.settings.append(Setting(foe, after, context.condition, name, value))

    for name, text in rule.attrib.items():
        if name in _IGNORED or (not page.foes and name != "fromSection"):
            continue
        if not is_known or not ((is_fixed and (context.after or not context.is_in_fight)) or name in _PER_ROUND):
            unread.append(name)
        elif name in _FOR_ROUNDS and text.isdecimal() and len(text) < 3:
            other, first, later = _FOR_ROUNDS[name]
            note(f"{other}, at first", e.Number(first))
            note(f"{other}, at first", e.Number(later), int(text))
        elif name == "disabledObjects":
            note(name, text)
        elif name in DEFAULTS:
            note(name, e.Number(int(text == "true")) if text in ("true", "false") else number(page, context, text))
        else:
            unread.append(name)
    if unread:
        raise Unreadable(f"this fight's {', '.join(unread)}")


def settings_of(page: KaiPage, foe: int, after: int, name: str) -> list[Setting]:
    own = [one for one in page.settings if one.name == name and one.foe in (foe, None) and one.after <= after]
    return sorted(own, key=lambda one: one.after)


def attribute(page: KaiPage, foe: int, after: int, name: str) -> e.Expr:
    """An attribute once so many rounds have been fought. The last rule wins, but increments add up."""

    def last(key: str, value: e.Expr) -> e.Expr:
        settings = settings_of(page, foe, after, key)
        for at, one in enumerate(settings):
            assert isinstance(one.value, e.Expr)
            if not name.endswith("Increment") and any(later.condition == one.condition for later in settings[at + 1 :]):
                continue
            value = (
                value + times(one.value, one.condition)
                if name.endswith("Increment")
                else either(one.condition, one.value, value)
            )
        return value

    value = last(name, e.Number(DEFAULTS[name]))
    if name in _ONE:
        return times(value, last(f"{name}, at first", e.TRUE))
    return e.apply("max", value, early) if (early := last(f"{name}, at first", e.FALSE)) != e.FALSE else value
