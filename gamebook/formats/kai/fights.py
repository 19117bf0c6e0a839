"""A section's fights, from its foes and the attributes of its `combat` rules."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from gamebook.formats.kai.chart import ENDURANCE, ActionChart, Held, Statements, any_of, total, when
from gamebook.formats.kai.combat import DEFAULTS, attribute, settings_of
from gamebook.formats.kai.conditions import BEFORE_FIGHT, SLAIN
from gamebook.formats.kai.formulas import Unreadable, either, times
from gamebook.formats.kai.page import KaiPage, finished
from gamebook.formats.kai.things import change
from gamebook.formats.kai.weapons import drawing, weapon_bonus
from gamebook.model import expressions as e
from gamebook.model import statements as s

SURGING = e.Flag("surging")
_ROUNDS = e.Word("rounds")
_MULTIPLIERS: dict[Literal["deals", "takes"], str] = {"deals": "damageMultiplier", "takes": "enemyMultiplier"}

Values = Callable[[str], e.Expr]


def standing_bonuses(chart: ActionChart) -> list[s.Bonus]:
    """What `_bonuses` comes to in a fight with no rules of its own."""
    usual = _bonuses(chart, lambda name: e.Number(DEFAULTS[name]), {}, lambda _: e.FALSE)
    return [s.Bonus(value, condition) for value, condition in usual.values() if e.FALSE not in (value, condition)]


def fight_statements(page: KaiPage, flight: Callable[[], tuple[str, Statements] | None]) -> Statements:
    """The fights, in turn. `flight` gives the section that evading leads to, and what happens first."""
    if not page.foes:
        return []
    fights: Statements = []
    for index, plain in reversed(list(enumerate(page.foes))):
        own = (
            _fight(page, index, plain, flight) if plain.has_stats else [plain, s.Todo("this fight has no plain stats")]
        )
        goes_on = SLAIN & ~page.until if page.until != e.FALSE or is_mock(page) else e.TRUE
        fights = [*own, *when(goes_on, fights)]
    noted = [s.Change(e.Count(BEFORE_FIGHT), "=", ENDURANCE)] if BEFORE_FIGHT in page.counters else []
    return when(~page.unfought, [*drawing(page), *_preparing(page), *noted, *fights])


def is_mock(page: KaiPage) -> bool:
    return any(setting.name == "fake" and setting.value == e.TRUE for setting in page.settings)


def boost_flag(chart: ActionChart, id: str) -> e.Flag:
    return e.Flag(f"{chart.name(chart.things[id])} taken")


def _preparing(page: KaiPage) -> Statements:
    """The reader may take a potion, and decide to surge."""
    chart, offers = page.chart, []
    if any(thing.boosts > 0 for thing in chart.named):
        offers.append(s.Do("potions before a fight", ()))
    if chart.series.surge and attribute(page, 0, 0, _no_surge(chart)) != e.TRUE:
        can = chart.discipline(chart.series.surge) & (ENDURANCE > 6)
        label = f"Use {chart.series.disciplines[chart.series.surge]}"
        return [*offers, s.May(label, can, (s.Gain((SURGING.name,), learned=True),))]
    return [*offers]


def _no_surge(chart: ActionChart) -> str:
    return "noPsiSurge" if chart.series.surge == "psisurge" else "noKaiSurge"


def _bonuses(
    chart: ActionChart, value: Values, wielded: dict[str, e.Expr], is_barred: Callable[[str], e.Expr]
) -> dict[str, tuple[e.Expr, e.Expr | None]]:
    """Each bonus that the hero may have, with its condition."""
    series = chart.series

    def off(*names: str) -> e.Expr:
        return any_of(own if e.is_condition(own := value(name)) else own > 0 for name in names)

    def psychic(name: str, usual: int) -> e.Expr:
        own = e.Number(usual) if value(name) == e.FALSE else either(value(name) > 0, value(name), e.Number(usual))
        factor = value("mindblastMultiplier")
        return own if factor == e.TRUE else e.apply("floor", own * factor + e.apply("inv", 2))

    barred: list[Held] = [chart.held[own.id] for own in chart.named if own.kinds and is_barred(own.id) != e.FALSE]
    armed = either(off("bow"), weapon_bonus(chart, is_bow=True), weapon_bonus(chart, False, barred, wielded))
    weapon = either(off("noWeapon"), e.Number(series.unarmed), armed)
    bonuses: dict[str, tuple[e.Expr, e.Expr | None]] = {
        "weapon": (times(weapon, ~off("mentalOnly", "noObjectBonuses")), None)
    }
    for thing in chart.named:
        if thing.skill and not thing.kinds:
            can = ~off("mentalOnly", "noObjectBonuses", "bow") & ~is_barred(thing.id)
            bonuses[thing.id] = e.Number(thing.skill), chart.has(thing.id) & can
        if thing.boosts > 0:
            bonuses[f"{thing.id} taken"] = e.Number(thing.boosts), boost_flag(chart, thing.id) & ~off("mentalOnly")
    surges = SURGING & ~off(_no_surge(chart)) if series.surge else e.FALSE
    blasts = chart.discipline(series.mindblast) & ~off("noMindblast") & ~surges
    bonuses["mindblast"] = psychic("mindblastBonus", series.mindblast_bonus), blasts
    bonuses["surge"] = psychic(f"{series.surge[:3] or 'psi'}SurgeBonus", series.surge_bonus), surges
    return bonuses


def _fight(page: KaiPage, foe: int, plain: s.Fight, flight: Callable[[], tuple[str, Statements] | None]) -> Statements:
    chart = page.chart
    starts = sorted({0, *(one.after for one in page.settings if one.foe in (foe, None))})
    unshielded = ~chart.discipline(chart.series.mindshield)
    usual = _bonuses(chart, lambda name: e.Number(DEFAULTS[name]), {}, lambda _: e.FALSE)

    def values(after: int) -> Values:
        return lambda name: attribute(page, foe, after, name)

    def bonuses(after: int) -> dict[str, tuple[e.Expr, e.Expr | None]]:
        def is_barred(id: str) -> e.Expr:
            barred: e.Expr = e.FALSE
            for one in settings_of(page, foe, after, "disabledObjects"):
                is_named = {id, *chart.things[id].kinds}.intersection(str(one.value).split("|"))
                barred = barred | one.condition if is_named else barred & ~one.condition
            return barred

        return _bonuses(chart, values(after), page.wielded, is_barred)

    # A bonus that this fight does away with altogether is told by `without`.
    gone = [
        key
        for key, (_, holds) in usual.items()
        if isinstance(holds, e.Flag) and all(bonuses(at)[key][1] == e.FALSE for at in starts)
    ]
    without = [holds.name for key in gone if isinstance(holds := usual[key][1], e.Flag)]
    if all(values(at)("noWeapon") == e.TRUE for at in starts) and bonuses(0)["weapon"][0] == e.Number(
        chart.series.unarmed
    ):
        gone, without = [*gone, "weapon"], [*without, *(held.name for held in chart.weaponlike())]

    if page.only_weapon:
        without += [held.name for held in chart.weaponlike() if held != chart.held[page.only_weapon]]

    def bonus(after: int) -> e.Expr:
        value = values(after)
        changed = [(own, usual[key]) for key, own in bonuses(after).items() if own != usual[key] and key not in gone]
        added = [times(new, now or e.TRUE) - times(old, then or e.TRUE) for (new, now), (old, then) in changed]
        own = value("combatSkillModifier") + value("combatSkillModifierIncrement") - value("enemyCombatSkillModifier")
        return total([own, times(value("mindforceCS"), unshielded), *added])

    def loss(after: int) -> e.Expr:
        value = values(after)
        cost = either(value("kaiSurgeTurnLoss") > 0, value("kaiSurgeTurnLoss"), e.Number(chart.series.surge_cost))
        return total(
            [
                -value("turnLoss"),
                times(-value("mindforceEP"), unshielded),
                times(cost, bonuses(after)["surge"][1] or e.TRUE),
            ]
        )

    losses = change(ENDURANCE, -loss(starts[-1]))
    for start, end in reversed(list(pairwise(starts))):
        if loss(start) != loss(end):
            losses = [s.If(end >= _ROUNDS, tuple(change(ENDURANCE, -loss(start))), s.Else(tuple(losses)))]
    todos: Statements = []
    modifiers = [*_added("bonus", starts, bonus), *_added("drains", starts, lambda at: -values(at)("enemyTurnLoss"))]
    for kind, name in _MULTIPLIERS.items():
        try:
            modifiers += _multiplied(kind, starts, [values(at)(name) for at in starts])
        except Unreadable as why:
            todos.append(s.Todo(f"not read: {why}"))
    each_round = [*losses, *finished(page.each_round)]
    fight = s.Fight(
        plain.foes,
        until=None if page.until == e.FALSE else page.until,
        modifiers=tuple(modifier for modifier in modifiers if modifier.kind != "bonus" or modifier.rounds),
        bonus=None if bonus(starts[-1]) == e.FALSE else bonus(starts[-1]),
        without=tuple(without),
        mock=is_mock(page),
        each_round=s.Clause(None, tuple(each_round)) if each_round else None,
        line=plain.line,
    )
    can_evade = _can_evade(values, starts)
    if can_evade != e.FALSE and (way := flight()):
        is_plain = isinstance(turn := values(0)("eludeTurn"), e.Number) and can_evade == _from_round(turn)
        clause = s.Clause(None if is_plain else can_evade, (*losses, *way[1]))
        fight = replace(
            fight, escape=way[0], escape_after=turn if is_plain and turn != e.FALSE else None, flight=clause
        )
    return [*todos, fight]


def _added(kind: Literal["bonus", "drains"], starts: list[int], value: Callable[[int], e.Expr]) -> Iterator[s.Modifier]:
    """A value that changes by round, as the last one and the differences before it."""
    if value(starts[-1]) != e.FALSE:
        yield s.Modifier(kind, value(starts[-1]))
    for start, end in pairwise(starts):
        if value(start) != value(end):
            yield s.Modifier(kind, value(start) - value(end), e.Number(end))


def _multiplied(kind: Literal["deals", "takes"], starts: list[int], factors: list[e.Expr]) -> list[s.Modifier]:
    """A factor that changes by round, as the last one and the ratios before it."""
    modifiers = [s.Modifier(kind, factors[-1])] * (factors[-1] != e.TRUE)
    for end, (early, late) in zip(starts[1:], pairwise(factors), strict=True):
        if early == late:
            continue
        if early == e.FALSE or (isinstance(late, e.Number) and late.value):
            ratio = early if late == e.TRUE else times(early, e.apply("inv", late))
        elif isinstance(early, e.Op) and early.op == "*" and early.args[0] == late:
            ratio = early.args[1]
        else:
            raise Unreadable("how the damage in this fight changes by round")
        modifiers.append(s.Modifier(kind, ratio, e.Number(end)))
    return modifiers


def _from_round(turn: e.Expr) -> e.Expr:
    if isinstance(turn, e.Number):
        return e.FALSE if turn.value < 0 else turn <= _ROUNDS if turn.value else e.TRUE
    return (turn >= 0) & any_of((turn <= rounds) & _from_round(e.Number(rounds)) for rounds in range(8))


def _can_evade(values: Callable[[int], Values], starts: list[int]) -> e.Expr:
    def during(value: Values) -> e.Expr:
        last, low = value("maxEludeTurn"), value("eludeEnemyEP")
        in_time = last >= _ROUNDS if isinstance(last, e.Number) and last.value >= 0 else e.TRUE
        return _from_round(value("eludeTurn")) & in_time & (e.Word("foe_health") <= low if low != e.FALSE else e.TRUE)

    can = during(values(starts[-1]))
    for start, end in reversed(list(pairwise(starts))):
        if (early := during(values(start))) != during(values(end)):
            can = (end > _ROUNDS) & early | (end <= _ROUNDS) & can
    return can
