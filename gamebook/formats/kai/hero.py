"""The header: making the hero, and the rules that hold in every section."""

from collections.abc import Sequence
from copy import deepcopy

from gamebook.formats.aon.rolls import D10
from gamebook.formats.draft import Draft
from gamebook.formats.kai import things
from gamebook.formats.kai.chart import (
    ARROWS,
    BACKPACK,
    ENDURANCE,
    GOLD,
    MOST_ENDURANCE,
    Statements,
    any_of,
    total,
    when,
)
from gamebook.formats.kai.conditions import RANK, circle, number
from gamebook.formats.kai.effects import DELIVERED
from gamebook.formats.kai.fights import SURGING, boost_flag, standing_bonuses
from gamebook.formats.kai.formulas import Unreadable, times
from gamebook.formats.kai.objects import Thing
from gamebook.formats.kai.page import Context, KaiPage, finished
from gamebook.formats.kai.series import CIRCLES, KINDS, MAGNAKAI, ROLLED_KINDS
from gamebook.formats.kai.tags import run
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter

_PURSE = 50
# These are for a hero who comes from an earlier book.
_CARRIED_OVER = ("endurance", "drop")


def make_hero(draft: Draft, page: KaiPage, front: Sequence[Element]) -> None:
    """`front` are the rules of the pages before section 1."""
    chart, series = page.chart, page.chart.series
    draft.params[RANK.name] = series.picks
    draft.setup.add(
        s.Allow(("never-used", "never-gained", "impossible-condition")),
        s.Choose(tuple(series.disciplines.values()), RANK),
    )
    draft.setup.add(*_weaponskill(page), s.Gain((BACKPACK.name,)))
    gold: e.Expr = e.FALSE
    for rules in map(deepcopy, front):
        page.rules = rules
        for rule in list(rules.iterchildren(*_CARRIED_OVER)):
            rules.remove(rule)
        if gold == e.FALSE:
            gold = _starting_gold(page)
        offers = list(rules.iterchildren("object")) if rules.get("pickMaximum", "").isdecimal() else []
        for rule in offers:
            rules.remove(rule)
        context = Context([])
        run(page, context, rules)
        draft.setup.add(*finished(context.into), *_equipment(page, offers, rules.get("pickMaximum")))
    circles = [(circle(page, name), skill, more) for name, (_, skill, more) in CIRCLES.items() if series is MAGNAKAI]
    more = chart.armour() + total(times(e.Number(endurance), holds) for holds, _, endurance in circles)
    draft.setup.add(*things.change(MOST_ENDURANCE, more), *things.change(ENDURANCE, more))
    draft.counters += [Counter(GOLD.name, gold, maximum=e.Number(_PURSE)), *chart.counters()]
    draft.counters += [Counter(ARROWS.name, e.FALSE)] * chart.survey.has_arrows
    draft.groups += chart.groups()
    draft.bonuses += [*standing_bonuses(chart), *(s.Bonus(e.Number(n), holds) for holds, n, _ in circles if n)]
    draft.defines["eat a Meal"] = things.eating(page)


def add_remedies(draft: Draft, page: KaiPage, cures: dict[str, Statements]) -> None:
    """Healing, potions and the surge. `cures` has what else a dose of a thing does."""
    chart, series = page.chart, page.chart.series
    heal = things.change(ENDURANCE, e.TRUE)
    if series.healing_limit:
        left = e.Count("Healing left")
        draft.counters.append(Counter(left.name, e.Number(series.healing_limit)))
        draft.after_no_fight.add(
            *when((left > 0) & (ENDURANCE < MOST_ENDURANCE), [*heal, *things.change(left, -e.TRUE)])
        )
    else:
        draft.after_no_fight.add(*when(chart.discipline(series.healing), heal))
    if (can := chart.discipline("deliver")) != e.FALSE:
        effects = (s.Gain((DELIVERED.name,), learned=True), *things.change(ENDURANCE, e.Number(20)))
        draft.actions.append(s.Action("Use Deliverance", can & ~DELIVERED & (ENDURANCE <= 8), effects))
    before: Statements = []
    spent = [SURGING.name] if series.surge else []
    for thing in chart.named:
        label, has = f"Take a dose: {chart.name(thing)}", chart.has(thing.id)
        dose = (*things.dose(page, thing), *cures.get(thing.id, ()))
        if thing.boosts > 0:
            spent.append(boost_flag(chart, thing.id).name)
            before.append(s.May(label, has, (*dose, s.Gain((spent[-1],), learned=True))))
        elif thing.is_coded:
            draft.actions.append(s.Action(label, has, (*dose, s.Todo(f"not read: what the {thing.name} does"))))
        elif thing.id in cures or (thing.heals > 0 and not thing.is_for_after_combat):
            draft.actions.append(s.Action(label, has, dose))
        elif thing.heals > 0:
            draft.after_fight.add(*_doses(page, thing, s.May(label, has, dose)))
    if before:
        draft.defines["potions before a fight"] = before
    if spent:
        draft.after_fight.add(s.Lose(tuple(spent)))
    if series.surge:
        note = f"{series.disciplines[series.surge]} is used for a whole fight or not at all, and not round by round"
        draft.setup.add(*when(chart.discipline(series.surge), [s.Todo(note)]))


def _doses(page: KaiPage, thing: Thing, offer: s.May) -> Statements:
    """One after another, as many as the hero can have."""
    most = min(page.chart.survey.copies[thing.id] * thing.doses, page.chart.series.backpack)
    return things.repeated(offer, max(most, 1) if isinstance(page.chart.held[thing.id], e.Count) else 1)


def _weaponskill(page: KaiPage) -> Statements:
    chart, series = page.chart, page.chart.series
    has = chart.discipline(series.weaponskill)
    if series.skilled_kinds:
        return when(
            has, [s.Choose(tuple(chart.skill_flag(kind).name for kind in KINDS), e.Number(series.skilled_kinds))]
        )
    rolled: s.Effects = ()
    for face, kind in reversed(list(enumerate(ROLLED_KINDS))):
        learns = (s.Gain((chart.skill_flag(kind).name,), learned=True),)
        rolled = (s.If(e.apply("=", e.Word("roll"), face), learns, s.Else(rolled) if rolled else None),)
    return when(has & ~any_of(map(chart.skill_flag, ROLLED_KINDS)), [s.Roll(D10 - 1), *rolled])


def _starting_gold(page: KaiPage) -> e.Expr:
    """Takes out the rule that rolls it, so that `--set` can replace it."""
    for table in page.rules.iterchildren("randomTable"):
        if len(table) == 1 and table[0].tag == "pick" and table[0].get("class") == "money":
            try:
                gold = number(page, Context([], random=D10 - 1), table[0].get("count", ""))
            except Unreadable:
                continue
            page.rules.remove(table)
            return gold
    return e.FALSE


def _equipment(page: KaiPage, offers: Sequence[Element], most: str) -> Statements:
    """A pick is a flag of the thing's name, which then gives way to what the Action Chart keeps for it."""
    chart, picks = page.chart, []
    taking: Statements = []
    for id in dict.fromkeys(rule.get("objectId") for rule in offers):
        if id not in chart.things:
            taking.append(s.Todo(f"not read: the thing {id}, which is not in objects.xml"))
            continue
        thing, counts = chart.things[id], [rule.get("count", "1") for rule in offers if rule.get("objectId") == id]
        count = sum(int(own) if own.isdecimal() and len(own) < 3 else 1 for own in counts)
        is_counted = count > 1 and not isinstance(chart.held.get(id), e.Flag)
        picks.append(
            f"{count} {chart.name(thing)}s" if id in ("meal", "fireseed") and is_counted else chart.name(thing)
        )
        gains = [part for part in chart.gain(thing, "", count) if part != s.Gain((picks[-1],))]
        is_kept = chart.held.get(id) == e.Flag(picks[-1]) and chart.survey.is_named(thing, "")
        taking += when(e.Flag(picks[-1]), gains if is_kept else [s.Lose((picks[-1],)), *gains])
    return [s.Choose(tuple(picks), e.Number(int(most[:2]))), *taking] if picks else [*taking]
