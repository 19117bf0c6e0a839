"""What the reader carries: gaining, losing, putting away, and dropping from a full group."""

from fractions import Fraction
from functools import cache
from itertools import combinations

from gamebook.model import statements as s
from tests.naive.game import decision


def gained(book, sheet, flags):
    held = sheet.flags
    for flag in flags:
        rivals = [rival for group in book.groups if group.exclusive and flag in group.flags for rival in group.flags]
        held = held.difference(rivals) | {flag}
    return sheet._replace(flags=held)


def emptied(rules, sheet, statement):
    for name in statement.counters:
        sheet = rules.put(sheet, name, sheet.value(rules.counters[name].minimum))
    return sheet._replace(flags=sheet.flags.difference(statement.flags))


def stashed(rules, sheet, statement):
    after, away = emptied(rules, sheet, statement), sheet.stashed_counters
    for name in statement.counters:
        away = away.put(name, away.get(name, 0) + sheet.counters[name] - after.counters[name])
    return after._replace(stashed_flags=sheet.stashed_flags | (sheet.flags - after.flags), stashed_counters=away)


def restored(rules, sheet, statement):
    sheet = gained(rules.book, sheet, [flag for flag in statement.flags if flag in sheet.stashed_flags])
    for name in statement.counters:
        sheet = rules.spend(sheet, name, -sheet.stashed_counters.get(name, 0))
        sheet = sheet._replace(stashed_counters=sheet.stashed_counters.put(name, 0))
    return sheet._replace(stashed_flags=sheet.stashed_flags.difference(statement.flags))


def picking(rules, statement, then):
    """`choose N of` and `lose N of`."""
    losing = isinstance(statement, s.Lose)

    def all_at_once(sheet):
        pool = [flag for flag in dict.fromkeys(statement.flags) if (flag in sheet.flags) == losing]
        picks = combinations(pool, min(len(pool), sheet.value(statement.count)))
        return _pick(sheet, then, [sheet._replace(flags=sheet.flags.symmetric_difference(pick)) for pick in picks])

    @cache
    def one_by_one(left):
        def step(sheet):
            sheets = _with_one_less(rules, sheet, statement)
            return _pick(sheet, one_by_one(left - 1), sheets) if left and sheets else then(sheet)

        return rules.unless_dead(step)

    return (
        (lambda sheet: one_by_one(sheet.value(statement.count))(sheet))
        if losing and statement.counters
        else all_at_once
    )


def within_limits(rules, then):
    """Drop one thing after another, while any group is too full."""
    limited = [group for group in rules.book.groups if group.maximum is not None]

    def drop(sheet):
        for group in limited:
            sheets = _with_one_less(rules, sheet, group)
            if sheets and sum(room * sheet.value(thing) for thing, room in group.members) > sheet.value(group.maximum):
                return _pick(sheet, step, sheets)
        return then(sheet)

    step = rules.unless_dead(drop)
    return step if limited else then


def _with_one_less(rules, sheet, things):
    sheets = [sheet._replace(flags=sheet.flags - {flag}) for flag in things.flags]
    sheets += [rules.spend(sheet, name, 1) for name in things.counters]
    return [after for after in sheets if after != sheet]


def _pick(sheet, then, sheets):
    return decision("pick", sheet, [(Fraction(1, len(sheets)), then, after) for after in sheets])
