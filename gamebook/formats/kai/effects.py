"""The rules that become plain statements, and hold no other rules."""

from collections.abc import Callable

from gamebook.formats.aon.rolls import D10
from gamebook.formats.kai import things
from gamebook.formats.kai.chart import ENDURANCE, GOLD, MOST_ENDURANCE, Statements
from gamebook.formats.kai.conditions import number, rule_flag
from gamebook.formats.kai.formulas import Unreadable
from gamebook.formats.kai.objects import is_true
from gamebook.formats.kai.page import Context, KaiPage
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s

DELIVERED = e.Flag("Deliverance used")


def _pick_number(page: KaiPage, context: Context, rule: Element) -> Statements:
    """The reader picks a sum of money as a sum of powers of two."""
    if not is_true(rule, "money") or rule.get("enabled") == "false":
        return []
    if rule.get("currency", "crown") != "crown":
        raise Unreadable("a sum in another currency")
    picked = number(page, context, "[NUMBERPICKER]")
    assert isinstance(picked, e.Count)
    most = e.apply("min", GOLD, number(page, context, rule.get("max"))) if rule.get("max") else GOLD
    least = s.Change(picked, "=", e.apply("min", number(page, context, rule.get("min", "0")), GOLD))
    steps = [e.Number(2**power) for power in reversed(range(6))]
    return [least, *(s.May(f"Make it {n.value} more", picked + n <= most, (s.Change(picked, "+=", n),)) for n in steps)]


def _endurance(page: KaiPage, context: Context, rule: Element) -> Statements:
    if is_true(rule, "enemy"):
        raise Unreadable("what the foe loses or regains")
    amount = things.whole(number(page, context, rule.get("count", "")))
    changes = things.change(MOST_ENDURANCE, amount) * is_true(rule, "permanent")
    changes = (
        things.change(ENDURANCE, amount) + changes
        if "-" in rule.get("count")
        else changes + things.change(ENDURANCE, amount)
    )
    return changes if rule.get("count", "").lstrip().startswith("-") else things.once(page, changes)


def _message(page: KaiPage, _: Context, rule: Element) -> Statements:
    """A message is no more than a prompt where a test takes it away and opens a way, or where a puzzle follows."""
    tests = [
        own.getparent()
        for own in page.rules.iter("message")
        if own.get("op") == "hide" and own.get("id") == rule.get("id")
    ]
    is_enforced = any(test.tag == "test" and test.find("choiceState") is not None for test in tests)
    is_prompt = not page.id or is_enforced or "text" not in rule.attrib or page.has("goToSection")
    return [] if is_prompt else [s.Todo(f"left to the reader: {rule.get('text')}")]


def learn(flag: e.Flag, holds: bool = True) -> Statements:
    return [s.Gain((flag.name,), learned=True) if holds else s.Lose((flag.name,))]


EFFECTS: dict[str, Callable[[KaiPage, Context, Element], Statements]] = {
    "pick": things.pick,
    "object": things.offer,
    "sell": things.sell,
    "drop": things.drop,
    "use": things.use,
    "meal": things.meal,
    "saveInventoryState": things.save,
    "restoreInventoryState": things.restore,
    "numberPicker": _pick_number,
    "endurance": _endurance,
    "message": _message,
    "combatSkill": lambda page, context, rule: things.change(
        e.Count("combat_skill"), number(page, context, rule.get("count", ""))
    ),
    "randomNumber": lambda *_: [s.Roll(D10 - 1)],
    "death": lambda *_: [s.Ending("death")],
    "tag": lambda page, _, rule: learn(rule_flag(page, rule.get("id", ""))),
    "unregisterGlobalRule": lambda page, _, rule: learn(rule_flag(page, rule.get("id", "")), False),
    "huntStatus": lambda _, __, rule: learn(things.NO_HUNTING, rule.get("enabled") == "false"),
    "restoreDeliveranceUse": lambda page, _, __: learn(DELIVERED, False) * bool(page.id),
}
