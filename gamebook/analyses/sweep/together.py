"""A sweep of the hero's stats asks about heroes that the book rolls anyway, so one solver can serve it all."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from gamebook.analyses.common.caveats import book_caveats, loop_caveats, unmapped_caveats
from gamebook.analyses.common.rolled import Question, fates
from gamebook.analyses.odds import Odds, judged, over_heroes
from gamebook.engine.odds.contract import Chance, Hero
from gamebook.model import expressions as e
from gamebook.rules.registry import stat_names
from gamebook.support.errors import LimitError

Setting = Mapping[str, e.Rational]


def odds_together(
    question: Question, settings: Sequence[Setting], progress: Callable[[float], object]
) -> list[Odds] | None:
    """What `odds` would say for each setting; None unless the book's own dice can roll them all."""
    if question.compiled.doubts or not all(groups := _heroes_of(question, settings)):
        return None
    everyone = sorted((hero for group in groups for hero in group), key=_stats)
    found = fates(question, everyone, False, lambda done: progress(done.done / done.total))
    wins = {_stats(hero): fate.win for hero, fate in zip(everyone, found, strict=True)}
    caveats = [*book_caveats(question.compiled.book), *unmapped_caveats(question.survey.flow)]
    caveats += loop_caveats(all(fate.is_proved for fate in found))
    answers = [
        replace(_odds(question, group, [wins[_stats(h)] for h in group]), caveats=list(caveats)) for group in groups
    ]
    return [judged(replace(answer, bounds=(answer.win, answer.win)), question.at_least) for answer in answers]


def _heroes_of(question: Question, settings: Sequence[Setting]) -> list[list[Hero]]:
    book, names = question.compiled.book, list(settings[0])
    # To fix a stat that is worked out from another is not the same as to pick the heroes who have it.
    free = {c.name for c in book.counters if not any(isinstance(x, e.Count | e.Initial) for x in e.walk(c.start))}
    alike = defaultdict(list)
    if free.intersection(stat_names(book)).issuperset(names):
        with suppress(LimitError):
            for hero in question.heroes:
                alike[tuple(hero.stats[name] for name in names)].append(hero)
    return [alike[tuple(setting.values())] for setting in settings]


def _stats(hero: Hero) -> tuple[e.Rational, ...]:
    return tuple(hero.stats.values())


def _odds(question: Question, group: list[Hero], wins: Sequence[Chance]) -> Odds:
    total = sum(hero.chance for hero in group)
    group = [replace(hero, chance=hero.chance / total) for hero in group]
    return (
        over_heroes(question, group, wins) if len(group) > 1 else Odds(question.reader, question.survey.number(wins[0]))
    )
