"""The table of tags: what each rule does to the page."""

from collections.abc import Callable
from dataclasses import replace

from gamebook.formats.aon.passage import section_number
from gamebook.formats.aon.rolls import D10
from gamebook.formats.kai.chart import Statements, total
from gamebook.formats.kai.combat import set_combat
from gamebook.formats.kai.conditions import condition, number, rule_flag
from gamebook.formats.kai.effects import EFFECTS, learn
from gamebook.formats.kai.formulas import Unreadable, times
from gamebook.formats.kai.objects import is_true, values
from gamebook.formats.kai.page import EVADED, FOUGHT, OVER, Context, KaiPage, Way, finished
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s

_ROLL, _ROUNDS = e.Word("roll"), e.Word("rounds")
_SCREEN = ("choiceState", "combat", "disableCombats", "afterCombatTurn", "randomTable", "choiceSelected")


def run(page: KaiPage, context: Context, parent: Element) -> None:
    """Reads the rules inside `parent`. Whatever cannot be read is a todo."""
    rules = list(parent.iterchildren("*"))
    first = next((at for at, rule in enumerate(rules) if rule.tag == "object"), len(rules))
    # The reader shops in any order: it is never worse to sell first, and to take a Backpack before what goes in it.
    rules[first:] = sorted(rules[first:], key=lambda rule: (rule.tag != "sell", rule.get("objectId") != "backpack"))
    for rule in rules:
        try:
            if rule.tag in EFFECTS:
                is_loot = rule.tag == "object" and context.into is page.before and _follows_fights(rule)
                where = replace(context, into=page.after) if is_loot else context
                page.add(where, rule, EFFECTS[rule.tag](page, context, rule))
            elif rule.tag in _CONTROLS:
                _CONTROLS[rule.tag](page, context, rule)
            elif rule.tag not in _SCREEN_ONLY:
                # The ways that it opens stay open, or the todo would cut the book in two.
                for opening in rule.iterfind("choiceState[@set='enabled']"):
                    _choice_state(page, context, opening)
                raise Unreadable(f"the rule {rule.tag}, which stands for code")
        except Unreadable as why:
            page.add(context, rule, [s.Todo(f"not read: {why}")])


def _follows_fights(rule: Element) -> bool:
    return next(rule.itersiblings("afterCombats", preceding=True), None) is not None


def _guarded(page: KaiPage, context: Context, rule: Element, holds: e.Expr, noted: e.Expr | None = None) -> None:
    inner = context.under(holds, noted)
    if holds != e.FALSE:
        run(page, inner, rule)
        page.add_block(context.into, rule, holds, inner.into)


def _test(page: KaiPage, context: Context, rule: Element) -> None:
    if "NUMBERPICKER" in rule.get("expression", "") and not page.has("numberPicker[@money='true']"):
        return _answer(page, context, rule)
    holds = condition(page, context, rule)
    return _guarded(page, context, rule, holds, holds if context.is_in_fight else page.note(context, holds))


def _answer(page: KaiPage, context: Context, rule: Element) -> None:
    """The reader can give any answer to a puzzle. What follows from one that leads nowhere can be spared."""
    targets = [own.get("section") for own in rule.iter("goToSection", "choiceState") if own.get("set") != "disabled"]
    inner = context.under(e.TRUE)
    if targets:
        run(page, inner, rule)
        for way in (way for target in targets for way in _ways(page, target)):
            way.effects += inner.into


def _ways(page: KaiPage, target: str) -> list[Way]:
    id = section_number(target)
    return [way for own, way in page.ways.items() if (target == "all" and not way.is_hidden) or own == id]


def _choice_state(page: KaiPage, context: Context, rule: Element) -> None:
    asked = rule.getparent()
    is_for_having = asked.tag == "test" and list(asked.attrib) == ["hasDiscipline"]
    for way in _ways(page, rule.get("section", "")):
        if rule.get("set") == "enabled":
            way.open = way.open if way.open == context.noted else way.open | context.noted
        elif not (is_for_having and way.is_free):  # the text lets a reader keep a Discipline to themselves
            way.open &= ~context.noted


def _go_to(page: KaiPage, context: Context, rule: Element) -> None:
    if not (id := section_number(rule.get("section", ""))):
        raise Unreadable(f"the jump to {rule.get('section')}")
    if next(rule.iterancestors("numberPickerChoosed"), None) is None:
        return page.add(context, rule, [s.Goto(id)])
    way = page.ways.setdefault(id, Way(line=rule.sourceline, is_hidden=True, open=e.FALSE))
    way.open |= context.noted
    return None


def _text_to_choice(page: KaiPage, context: Context, rule: Element) -> None:
    if id := section_number(rule.get("section", "")):
        page.ways.setdefault(id, Way(rule.get("text", ""), rule.sourceline, open=e.FALSE)).open |= context.noted


def _choice_selected(page: KaiPage, context: Context, rule: Element) -> None:
    inner = context.under(e.TRUE)
    run(page, inner, rule)
    for way in _ways(page, rule.get("section", "")):
        page.add_block(way.effects, rule, context.condition, inner.into)


def _random_table(page: KaiPage, context: Context, rule: Element) -> None:
    """Where the number is still needed after another may have been picked, or none, a counter keeps it."""
    if page.has("kaiWeaponPicker") and rule.find(".//kaiWeaponPicker") is not None:
        weapons = [page.chart.held.get(own.get("objectId")) for own in rule.iter("pick")]
        return page.add(context, rule, [s.Choose(tuple(held.name for held in weapons if held), e.TRUE)])
    tables = list(page.rules.iter("randomTable"))
    index = int(text) if (text := rule.get("index", "")).isdecimal() else 0 if "text" not in rule.attrib else -1
    is_alone = len(tables) == 1 and context.condition in (e.TRUE, e.TRUE if page.has("disableCombats") else OVER)
    is_kept = not is_alone and next(rule.iterdescendants(*_SCREEN), None) is not None
    is_kept |= next(rule.iterancestors("randomTable"), None) is not None
    kept = page.counter(f"random number {tables.index(rule) + 1}") if is_kept and rule in tables else None

    def rolled() -> Statements:
        added = total(value for own, value in page.increments if own == index)
        value = total([D10, e.Number(is_true(rule, "zeroAsTen") - 1), added])
        return [s.Roll(value, line=rule.sourceline), *([s.Change(kept, "=", _ROLL)] if kept else [])]

    context.into.append(rolled)
    return run(page, replace(context, random=kept or _ROLL), rule)


def _case(page: KaiPage, context: Context, rule: Element) -> None:
    random = number(page, context, "[RANDOM]")
    value, low, high = (
        number(page, context, rule.get(key)) if rule.get(key) else None for key in ("value", "from", "to")
    )
    if value or (low and high):
        holds = e.apply("=", random, value) if value else e.apply("in", random, low or 0, high or 0)
    else:
        holds = random >= low if low else random <= high if high else e.TRUE
    _guarded(page, context, rule, holds)


def _increment(page: KaiPage, context: Context, rule: Element) -> None:
    if e.unknowns(context.condition):
        raise Unreadable("what is added to the number")
    index = int(text) if (text := rule.get("index", "")).isdecimal() else 0
    if rule.get("increment") == "reset":
        page.increments = [
            (own, times(value, ~context.condition) if own == index else value) for own, value in page.increments
        ]
    else:
        page.increments.append((index, times(number(page, context, rule.get("increment", "0")), context.condition)))


def _after_fights(page: KaiPage, context: Context, rule: Element) -> None:
    has_evaded = rule.tag == "afterElude"
    inner = replace(context.under(EVADED if has_evaded else OVER), is_in_fight=True)
    run(page, inner, rule)
    page.add_block(page.on_evading if has_evaded else page.after, rule, inner.condition, inner.into)


def _after_round(page: KaiPage, context: Context, rule: Element) -> None:
    turn = e.FALSE if rule.get("turn") == "any" else number(page, context, rule.get("turn", ""))
    if not isinstance(turn, e.Number):  # rounds can be compared only with constants, so these are counted down
        left = page.counter("rounds to go")
        page.add(context, rule, [s.Change(left, "=", turn)])
        page.each_round.append(lambda: [s.Change(left, "-=", e.TRUE)])
        return run(page, replace(context.under(left <= 0), is_in_fight=True), rule)
    now = turn <= _ROUNDS if turn.value else e.TRUE
    inner = replace(context, into=[], noted=context.noted & FOUGHT & now, after=int(turn.value), is_in_fight=True)
    run(page, inner, rule)
    is_now = e.apply("=", _ROUNDS, turn) if turn.value else e.TRUE
    return page.add_block(page.each_round, rule, context.condition & is_now, inner.into)


def _disable_fights(page: KaiPage, context: Context, rule: Element) -> None:
    if rule.get("disabled") == "false":
        page.unfought &= ~context.condition
    elif next(rule.iterancestors("afterCombatTurn"), None) is not None:
        page.until |= context.condition & (context.after <= _ROUNDS if context.after else e.TRUE)
    elif not context.is_in_fight:
        page.unfought |= context.condition


def _current_weapon(page: KaiPage, context: Context, rule: Element) -> None:
    if page.foes and (id := rule.get("objectId")) in page.chart.held and context.condition == e.TRUE:
        page.only_weapon = id


def _register(page: KaiPage, context: Context, rule: Element) -> None:
    """From the next section on, `sections` runs its rules wherever they may still hold."""
    page.add(context, rule, learn(rule_flag(page, rule.get("id", ""))))
    if page.id and rule.getparent().tag != "choiceSelected":
        run_global(page, context, rule)


def run_global(page: KaiPage, context: Context, rule: Element) -> None:
    _guarded(page, replace(context, is_global=True), rule, rule_flag(page, rule.get("id", "")))


def _object_used(page: KaiPage, context: Context, rule: Element) -> None:
    if not context.is_global:
        raise Unreadable("what using a thing here does")
    inner = context.under(e.TRUE)
    run(page, inner, rule)
    page.cures += [(id, finished(inner.into)) for id in values(rule, "objectId")]


_CONTROLS: dict[str, Callable[[KaiPage, Context, Element], None]] = {
    "test": _test,
    "choiceState": _choice_state,
    "choiceSelected": _choice_selected,
    "goToSection": _go_to,
    "textToChoice": _text_to_choice,
    "randomTable": _random_table,
    "case": _case,
    "randomTableIncrement": _increment,
    "combat": set_combat,
    "afterCombats": _after_fights,
    "afterElude": _after_fights,
    "afterCombatTurn": _after_round,
    "disableCombats": _disable_fights,
    "currentWeapon": _current_weapon,
    "registerGlobalRule": _register,
    "objectUsed": _object_used,
    **dict.fromkeys(["executeOnce", "onInventoryEvent", "numberPickerChoosed"], run),
}
# These work the screen, make the hero (see `hero`), or are for a hero who comes from an earlier book.
_SCREEN_ONLY = {
    *("toast", "displayIllustration", "runInventoryEvent", "resetSectionState", "chooseEquipment", "kaiWeaponPicker"),
    *("setSkills", "setDisciplines", "setKaiName", "kaiMonasteryStorage", "grandMasterUpgrade"),
    *("removeSpecialGrandMaster", "resetNewOrderCuringEPRestoredUse", "resetNewOrderDisabledDisciplines"),
}
