"""Fights under both rule sets, one roll and one decision at a time."""

import math
from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

from tests.naive.game import chance, decision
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


class Foe(NamedTuple):
    lead: int  # the hero's skill and bonus, less this foe's skill
    life: int
    damage: int
    attacks: int


class Battle(NamedTuple):
    foes: tuple
    wait: int  # rounds until the hero may escape


def fight(rules, statement, then):
    """The step that begins a fight."""
    if not statement.has_stats:
        return lambda sheet: then(rules.note(sheet, rounds=0, hits=0, wounds=0, foe_roll=0, slain=True))
    kind = LoneWolf if rules.book.rules == "lone-wolf" else FightingFantasy
    return kind(rules, statement, then).begin


class Fight:
    """What the rule sets share. They add SKILL, LIFE, and the steps `round` and `escape`."""

    def __init__(self, rules, statement, then):
        self.rules, self.statement, self.then = rules, statement, then
        self.gone = rules.unless_dead(partial(rules.leave, statement.escape))
        self.round_over = rules.unless_dead(self.round_over)

    def begin(self, sheet):
        def value(expr, default=0):
            return default if expr is None else sheet.value(expr)

        skill = sheet.counters[self.SKILL] + value(self.statement.bonus)
        foes = tuple(
            Foe(
                skill - value(stats[self.SKILL]),
                max(0, value(stats[self.LIFE])),
                value(stats.get("damage"), 2),
                value(stats.get("attacks"), 1),
            )
            for stats in (dict(foe.stats) for foe in self.statement.foes)
        )
        sheet = sheet._replace(battle=Battle(foes, value(self.statement.escape_after)))
        sheet = self.rules.note(sheet, rounds=0, hits=0, wounds=0, foe_roll=0, slain=not _living(sheet))
        return self.before_round(sheet) if _living(sheet) else self.end(sheet)

    def before_round(self, sheet):
        sheet = self.rules.note(sheet, foe_roll=0)
        if self.statement.escape is None or sheet.battle.wait > 0:
            return self.round(sheet)
        return decision("escape", sheet, [(1, self.round, sheet), (0, self.escape, sheet)])

    def round_over(self, sheet):
        sheet = sheet._replace(battle=sheet.battle._replace(wait=max(0, sheet.battle.wait - 1)))
        sheet = self.rules.note(sheet, rounds=sheet.word("rounds") + 1, slain=not _living(sheet))
        if not _living(sheet) or (self.statement.until is not None and sheet.holds(self.statement.until)):
            return self.end(sheet)
        return self.before_round(sheet)

    def end(self, sheet):
        return self.then(sheet._replace(battle=None))

    def hit(self, target, sheet, loss):
        foes = list(sheet.battle.foes)
        foes[target] = foes[target]._replace(life=max(0, foes[target].life - loss))
        sheet = sheet._replace(battle=sheet.battle._replace(foes=tuple(foes)))
        return self.rules.note(sheet, hits=sheet.word("hits") + 1)

    def wound(self, sheet, loss):
        return self.rules.note(self.rules.spend(sheet, self.LIFE, loss), wounds=sheet.word("wounds") + 1)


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
            for (result, roll), weight in _clashes(foe.lead, seen).items()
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
        for (dealt, taken), weight in _combat_results(sheet.battle.foes[0].lead).items():
            after = self.hit(0, sheet, dealt) if dealt else sheet
            options.append((weight, self.round_over, self.wound(after, taken) if taken else after))
        return chance(sheet, options)

    def escape(self, sheet):
        results = _combat_results(sheet.battle.foes[0].lead)
        return chance(sheet, [(weight, self.gone, self.wound(sheet, taken)) for (_, taken), weight in results.items()])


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
def _combat_results(ratio):
    column = sum(ratio > top for top in BAND_TOPS)
    chances = defaultdict(int)
    for row, weight in zip(COMBAT_RESULTS.strip().splitlines(), dice(1, 10).values(), strict=True):
        chances[tuple(math.inf if loss == "K" else int(loss) for loss in row.split()[column].split("/"))] += weight
    return dict(chances)
