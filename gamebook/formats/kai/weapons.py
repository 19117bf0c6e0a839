"""Which weapon the hero fights with, and what it adds to combat skill."""

from collections.abc import Collection, Mapping

from gamebook.formats.kai.chart import ActionChart, Held, Statements, any_of, total
from gamebook.formats.kai.formulas import times
from gamebook.formats.kai.objects import Thing
from gamebook.formats.kai.page import KaiPage
from gamebook.model import expressions as e
from gamebook.model import statements as s

_IN_HAND = " in hand"


def is_armed(chart: ActionChart) -> e.Expr:
    return any_of(_bonuses(chart, is_bow=False))


def is_skilled(chart: ActionChart) -> e.Expr:
    named = [chart.has(thing.id) & chart.is_skilled(thing.kinds) for thing in chart.weapons()]
    return any_of([chart.skilled_weapon, *named])


def weapon_bonus(
    chart: ActionChart, is_bow: bool = False, barred: Collection[Held] = (), wielded: Mapping[str, e.Expr] = {}
) -> e.Expr:
    """That of the best weapon that is not `barred`, unless one of the `wielded` is in hand."""
    bonuses = _bonuses(chart, is_bow)
    in_hand = {chart.held[id]: how for id, how in wielded.items() if chart.held[id] in bonuses}
    if all(how == held and _is_best(chart, held) for held, how in in_hand.items()):
        in_hand = {}
    others = {held: bonus for held, bonus in bonuses.items() if held not in barred and held not in in_hand}
    gains = [times(bonus, held) for held, bonus in others.items() if bonus != e.FALSE]
    best = e.apply("max", *gains) if len(gains) > 1 else total(gains)
    usual = best + times(e.Number(chart.series.unarmed), ~any_of(others))
    chosen = [times(bonuses[held], how) for held, how in in_hand.items() if held not in barred]
    return total([times(usual, ~any_of(in_hand.values())), *chosen])


def wields(page: KaiPage, thing: Thing) -> e.Expr:
    """Outside a fight, to carry a weapon is to wield it. In one, the reader is asked, unless none could be better."""
    held = page.chart.held[thing.id]
    if page.only_weapon:
        return e.Number(int(thing.id == page.only_weapon))
    if not page.foes or (not page.chart.survey.copies[thing.id] and not _is_best(page.chart, held)):
        return page.chart.has(thing.id)
    is_plain = _is_best(page.chart, held) and isinstance(held, e.Flag)
    return page.wielded.setdefault(thing.id, held if is_plain else e.Flag(held.name + _IN_HAND))


def drawing(page: KaiPage) -> Statements:
    """The reader's choice among the weapons that this section's fights treat apart."""
    flags = [(id, how) for id, how in page.wielded.items() if how != page.chart.held[id] and isinstance(how, e.Flag)]
    offers: Statements = [s.Lose(tuple(how.name for _, how in flags))] if flags else []
    for at, (id, how) in enumerate(flags):
        is_free = page.chart.has(id) & ~any_of(other for _, other in flags[:at])
        offers.append(s.May(f"Fight with the {page.chart.held[id].name}", is_free, (s.Gain((how.name,), True),)))
    return offers


def _bonuses(chart: ActionChart, is_bow: bool) -> dict[Held, e.Expr]:
    skill = e.Number(chart.series.skill)
    named = {chart.held[own.id]: own.skill + times(skill, chart.is_skilled(own.kinds)) for own in chart.weapons(is_bow)}
    plain = [held for held in chart.weaponlike() if held not in chart.held.values()] * (not is_bow)
    return named | {held: skill if held == chart.skilled_weapon else e.FALSE for held in plain}


def _is_best(chart: ActionChart, held: Held) -> bool:
    """Whether no weapon that can be carried beside it adds more, whatever the hero is skilled with."""
    own = next(thing for thing in chart.named if chart.held[thing.id] == held)
    rivals = [thing for thing in chart.weapons() if thing != own and thing.id not in own.excludes]
    return own.skill >= chart.series.skill + max([0, *(t.skill for t in rivals if chart.survey.copies[t.id])])
