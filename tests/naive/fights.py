"""Fights under both rule sets, one roll and one decision at a time."""

import math
from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

from gamebook.model.expressions import FALSE
from tests.naive.game import chance, decision, either, mark
from tests.naive.sheet import dice, passing

# Foe's loss / hero's loss. A row for each random number, a column for each band of combat ratios.
COMBAT_RESULTS = """
    0/K 0/K 0/8 0/6 1/6  2/5  3/5  4/5  5/4  6/4  7/4  8/3  9/3
    0/K 0/8 0/7 1/6 2/5  3/5  4/4  5/4  6/3  7/3  8/3  9/3  10/2
    0/8 0/7 1/6 2/5 3/5  4/4  5/4  6/3  7/3  8/3  9/2  10/2 11/2
    0/8 1/7 2/6 3/5 4/4  5/4  6/3  7/3  8/2  9/2  10/2 11/2 12/2
    1/7 2/6 3/5 4/4 5/4  6/3  7/2  8/2  9/2  10/2 11/2 12/2 14/1
    2/6 3/6 4/5 5/4 6/3  7/2  8/2  9/2  10/2 11/1 12/1 14/1 16/1
    3/5 4/5 5/4 6/3 7/2  8/2  9/1  10/1 11/1 12/0 14/0 16/0 18/0
    4/4 5/4 6/3 7/2 8/1  9/1  10/0 11/0 12/0 14/0 16/0 18/0 K/0
    5/3 6/3 7/2 8/0 9/0  10/0 11/0 12/0 14/0 16/0 18/0 K/0  K/0
    6/0 7/0 8/0 9/0 10/0 11/0 12/0 14/0 16/0 18/0 K/0  K/0  K/0
"""
BAND_TOPS = (-11, -9, -7, -5, -3, -1, 0, 2, 4, 6, 8, 10)
FRESH = {"rounds": 0, "hits": 0, "wounds": 0, "foe_roll": 0, "hero_roll": 0}


class Foe(NamedTuple):
    skill: int  # less the hero's bonuses that last the whole fight
    life: int
    damage: int
    attacks: int


class Battle(NamedTuple):
    foes: tuple
    wait: int  # rounds until the hero may escape
    modifiers: tuple  # (kind, value, the rounds that it has left)
    fallen: object  # in a mock fight, the step that takes the place of death
    before: tuple  # in a mock fight, the fatal counters as they were

    def values(self, kind):
        return [value for own, value, left in self.modifiers if own == kind and left > 0]

    def scaled(self, kind, loss):
        factor = math.prod(self.values(kind))
        return 0 if not factor else loss if loss == math.inf else math.floor(loss * factor)


def fight(rules, statement, then):
    """The step that begins a fight."""
    if not statement.has_stats:
        return lambda sheet: then(rules.note(sheet, **FRESH, foe_health=0, slain=True))
    kind = LoneWolf if rules.book.rules == "lone-wolf" else FightingFantasy
    return kind(rules, statement, then).begin


def left(rules, sheet):
    """The sheet once any fight is over."""
    for name, value in sheet.battle.before if sheet.battle else ():
        sheet = rules.put(sheet, name, value)
    return sheet._replace(battle=None)


class Fight:
    """What the rule sets share. They add SKILL, LIFE, and the steps `round` and `escape`."""

    def __init__(self, rules, statement, then):
        self.rules, self.statement, self.then = rules, statement, then
        away = partial(rules.leave, statement.escape)
        fled = rules.body(statement.flight, away) if statement.flight else away
        self.gone = rules.unless_dead(lambda sheet: fled(left(rules, sheet)))
        self.round_over = rules.unless_dead(self.round_over)
        self.after_round = rules.body(statement.each_round, self.go_on) if statement.each_round else self.go_on

    def begin(self, sheet):
        def value(expr, default=0):
            return default if expr is None else sheet.value(expr)

        book, statement = self.rules.book, self.statement
        bare = sheet._replace(flags=sheet.flags.difference(statement.without))
        bonus = value(statement.bonus) + sum(bare.value(b.value) for b in book.bonuses if bare.holds(b.condition))
        foes = tuple(
            Foe(
                value(stats[self.SKILL]) - bonus,
                max(0, value(stats[self.LIFE])),
                value(stats.get("damage"), 2),
                value(stats.get("attacks"), 1),
            )
            for stats in (dict(foe.stats) for foe in statement.foes)
        )
        modifiers = tuple(
            (m.kind, value(m.value) if m.kind == "bonus" else max(0, value(m.value)), value(m.rounds, math.inf))
            for m in statement.modifiers
        )
        before = tuple((c.name, sheet.counters[c.name]) for c in book.counters if c.fatal and statement.mock)
        battle = Battle(foes, value(statement.escape_after), modifiers, self.end if statement.mock else None, before)
        sheet = self.with_foes(sheet._replace(battle=battle), foes)
        sheet = self.rules.note(sheet, **FRESH, slain=not _living(sheet))
        return self.before_round(sheet) if _living(sheet) else self.end(sheet)

    def before_round(self, sheet):
        fresh, flight = self.rules.note(sheet, foe_roll=0), self.statement.flight
        if self.statement.escape is None or sheet.battle.wait > 0 or not sheet.holds(flight and flight.condition):
            return self.round(fresh)
        return decision("escape", sheet, [(1, self.round, fresh), (0, self.flee, sheet)])

    def flee(self, sheet):
        return mark("flee", self.statement, self.escape, sheet)

    def round_over(self, sheet):
        battle, drain = sheet.battle, sum(sheet.battle.values("drains"))
        modifiers = tuple((kind, value, max(0, left - 1)) for kind, value, left in battle.modifiers)
        sheet = sheet._replace(battle=battle._replace(wait=max(0, battle.wait - 1), modifiers=modifiers))
        sheet = self.with_foes(sheet, [foe._replace(life=max(0, foe.life - drain)) for foe in battle.foes])
        return self.after_round(self.rules.note(sheet, rounds=sheet.word("rounds") + 1))

    def go_on(self, sheet):
        if not _living(sheet):
            return self.end(self.rules.note(sheet, slain=True))
        return either(self.statement.until or FALSE, self.end, self.before_round, sheet)

    def end(self, sheet):
        return self.then(left(self.rules, sheet))

    def lead(self, sheet, foe):
        return sheet.counters[self.SKILL] + sum(sheet.battle.values("bonus")) - foe.skill

    def with_foes(self, sheet, foes):
        sheet = sheet._replace(battle=sheet.battle._replace(foes=tuple(foes)))
        return self.rules.note(sheet, foe_health=sum(foe.life for foe in foes))

    def hit(self, target, sheet, loss):
        foes = list(sheet.battle.foes)
        foes[target] = foes[target]._replace(life=max(0, foes[target].life - sheet.battle.scaled("deals", loss)))
        return self.rules.note(self.with_foes(sheet, foes), hits=sheet.word("hits") + 1)

    def wound(self, sheet, loss):
        sheet = self.rules.spend(sheet, self.LIFE, sheet.battle.scaled("takes", loss))
        return self.rules.note(sheet, wounds=sheet.word("wounds") + 1)


class FightingFantasy(Fight):
    SKILL, LIFE = "skill", "stamina"

    def __init__(self, *args):
        super().__init__(*args)
        # Equal steps must be one object, or ties would unfold for ever.
        self.step = cache(partial)

    def round(self, sheet):
        first, *others = [self.step(self.attack, target) for target in _living(sheet)]
        if not others:
            return first(sheet)
        return decision("target", sheet, [(1, first, sheet), *((0, other, sheet) for other in others)])

    def attack(self, target, sheet):
        foes = sheet.battle.foes
        others = tuple(i for i, foe in enumerate(foes) for _ in range(foe.attacks - (i == target)))
        then = self.step(self.other_attacks, others)
        return self.clash(target, self.step(self.wounding, target, then), then, sheet)

    def other_attacks(self, attackers, sheet):
        attackers = [i for i in attackers if sheet.battle.foes[i].life]
        if not attackers:
            return self.round_over(sheet)
        then = self.step(self.other_attacks, tuple(attackers[1:]))
        return self.clash(attackers[0], then, then, sheet)

    def clash(self, attacker, won, then, sheet):
        foe = sheet.battle.foes[attacker]
        steps = {1: won, 0: then, -1: self.step(self.wounded, foe.damage, then)}
        seen = "foe_roll" in self.rules.caps[sheet.section]
        options = [
            (weight, steps[result], self.rules.note(sheet, foe_roll=max(roll, sheet.word("foe_roll"))))
            for (result, roll), weight in _clashes(self.lead(sheet, foe), seen).items()
        ]
        return chance(sheet, options)

    def wounding(self, target, then, sheet):
        return self.blow(self.step(self.hit, target), (2, 4, 1), then, sheet)

    def wounded(self, damage, then, sheet):
        return self.blow(self.wound, (damage, max(0, damage - 1), damage + 1), then, sheet)

    def escape(self, sheet):
        return self.wounded(2, self.gone, sheet)

    def blow(self, strike, losses, then, sheet):
        plain, lucky, unlucky = losses
        then = self.step(self.survive, then)
        gamble = self.step(self.test_luck, strike, lucky, unlucky, then)
        return decision("luck", sheet, [(1, then, strike(sheet, plain)), (0, gamble, sheet)])

    def test_luck(self, strike, lucky, unlucky, then, sheet):
        odds, spent = passing(sheet.counters["luck"]), self.rules.spend(sheet, "luck", 1)
        return chance(sheet, [(odds[passed], then, strike(spent, lucky if passed else unlucky)) for passed in odds])

    def survive(self, then, sheet):
        return self.rules.unless_dead(then)(sheet)


class LoneWolf(Fight):
    SKILL, LIFE = "combat_skill", "endurance"

    def round(self, sheet):
        options = []
        for (dealt, taken, number), weight in self.results(sheet):
            picked = self.rules.note(sheet, hero_roll=number)
            after = self.wound(picked, taken) if taken else picked
            strikes = dealt and after.counters[self.LIFE]  # a hero who falls deals no blow
            options.append((weight, self.round_over, self.hit(0, after, dealt) if strikes else after))
        return chance(sheet, options)

    def escape(self, sheet):
        losses = [(weight, taken) for (_, taken, _), weight in self.results(sheet)]
        return chance(sheet, [(weight, self.gone, self.wound(sheet, n) if n else sheet) for weight, n in losses])

    def results(self, sheet):
        seen = "hero_roll" in self.rules.caps[sheet.section]
        return _combat_results(self.lead(sheet, sheet.battle.foes[0]), seen).items()


def _living(sheet):
    return [i for i, foe in enumerate(sheet.battle.foes) if foe.life]


@cache
def _clashes(lead, seen):
    """{(1, 0 or -1 as the hero wins, ties or loses; the foe's dice, if they are `seen`): chance}"""
    chances = defaultdict(int)
    for ours, p in dice(2, 6).items():
        for theirs, q in dice(2, 6).items():
            chances[(ours + lead > theirs) - (ours + lead < theirs), theirs if seen else 0] += p * q
    return dict(chances)


@cache
def _combat_results(ratio, seen=False):
    column = sum(ratio > top for top in BAND_TOPS)
    chances = defaultdict(int)
    for row, (number, weight) in zip(COMBAT_RESULTS.strip().splitlines(), dice(1, 10).items(), strict=True):
        losses = [math.inf if loss == "K" else int(loss) for loss in row.split()[column].split("/")]
        chances[(*losses, number % 10 if seen else 0)] += weight
    return dict(chances)
