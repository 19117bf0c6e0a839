"""`fight`."""

from collections.abc import Sequence
from numbers import Integral

from gamebook.analyses.fight import FightOdds, fight_odds
from gamebook.api.compiling import compile_book
from gamebook.formats.loading import parse
from gamebook.model.book import Book
from gamebook.rules.registry import RULE_SETS, rules_named
from gamebook.support.errors import GamebookError, LimitError, Problem
from gamebook.support.registry import OURS

Foe = str | tuple[int, int]

_MOST_STATES = 200_000  # luck, times stamina, times the foes' stamina
_MOST_EXACT_STATES = 30_000
_MOST_FOES = 100


def fight(
    *,
    skill: int,
    stamina: int,
    luck: int | None = None,
    foe: Foe | Sequence[Foe],
    rules: str = "fighting-fantasy",
    exact: bool = False,
) -> FightOdds:
    """The odds against a foe, "SKILL/STAMINA" or a pair, or against a list of them, one after another.

    Under "lone-wolf" rules, `skill` is combat skill, `stamina` is endurance, and there is no luck.

    >>> fight(skill=9, stamina=2, luck=12, foe="9/2", exact=True).win
    Fraction(3, 4)
    """
    foes = _foes(foe)
    hero = _hero(rules, skill, stamina, luck)
    most = _MOST_EXACT_STATES if exact else _MOST_STATES
    if len(foes) > _MOST_FOES or stamina * ((luck or 0) + 1) * sum(health for _, health in foes) > most:
        message = f"the limit is {_MOST_FOES} foes, and {most:,} for stamina times the foes' stamina times (luck + 1)"
        raise LimitError(Problem(f"this fight is too long: {message}", fix="leave out --exact" * exact))
    return fight_odds(compile_book(_book(rules, hero, foes)), hero, foes, exact)


def _hero(rules: str, skill: int, stamina: int, luck: int | None) -> dict[str, int]:
    names = [stat.name for stat in rules_named(rules).stats]
    if RULE_SETS.origins[rules] != OURS:
        fix = "write the fight as a book of one section, and ask for its odds"
        raise GamebookError(Problem(f"fight cannot tell which stats of the {rules} rules are meant", fix=fix))
    if "luck" in names and luck is None:
        raise GamebookError(Problem("the hero's luck is missing", fix="give --luck; 0 is for a hero with none"))
    if "luck" not in names and luck is not None:
        raise GamebookError(Problem(f"the {rules} rules have no luck", fix="leave out --luck"))
    values = [_whole(skill, "skill", 0), _whole(stamina, "stamina", 1), _whole(luck or 0, "luck", 0)]
    return dict(zip(names, values, strict=False))


def _foes(given: Foe | Sequence[Foe]) -> list[tuple[int, int]]:
    is_one = not isinstance(given, Sequence) or isinstance(given, str) or any(isinstance(n, int) for n in given)
    foes = []
    for foe in [given] if is_one else given:
        try:
            skill, stamina = map(int, foe.split("/")) if isinstance(foe, str) else foe  # type: ignore[misc]
        except (TypeError, ValueError):
            raise GamebookError(Problem(f"cannot read the foe {foe!r}", fix="write SKILL/STAMINA, as in 9/8")) from None
        foes.append((_whole(skill, "a foe's skill", 0), _whole(stamina, "a foe's stamina", 1)))
    if not foes:
        raise GamebookError(Problem("there is no foe", fix="give one as SKILL/STAMINA, as in 9/8"))
    return foes


def _whole(value: object, what: str, least: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= _MOST_STATES:
        raise GamebookError(f"{what} must be a whole number from {least} to {_MOST_STATES:,}, not {value!r}")
    return int(value)


def _book(rules: str, hero: dict[str, int], foes: list[tuple[int, int]]) -> Book:
    """A section for each foe, numbered from 1, and then a win."""
    skill, health = list(hero)[:2]
    lines = [f"rules {rules}", *(f"counter {name} = {value}" for name, value in hero.items())]
    for number, foe in enumerate(foes, 1):
        lines += [f"section {number}", f'fight "Foe" {skill} {foe[0]} {health} {foe[1]}', f"-> {number + 1}"]
    return parse("\n".join([*lines, f"section {len(foes) + 1} win"]))
