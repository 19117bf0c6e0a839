"""Works out every part of the report's data, on several cores if the book is big."""

import gc
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

from gamebook.analyses.analyze import analyze
from gamebook.analyses.check import check
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.result import Stage
from gamebook.analyses.common.rolled import Stats
from gamebook.analyses.endings import endings
from gamebook.analyses.items import items
from gamebook.analyses.route import route
from gamebook.engine.compiled import CompiledBook
from gamebook.reporting.data import chances, entries
from gamebook.reporting.data.carrying import carrying
from gamebook.reporting.data.contents import ReportData
from gamebook.reporting.data.missing import Missing, attempt
from gamebook.reporting.data.odds_parts import Chances
from gamebook.reporting.data.ways import find_ways
from gamebook.reporting.data.winnability import winnability, winning_plays
from gamebook.reporting.data.without import doing_without
from gamebook.rules.registry import rules_are_importable
from gamebook.support import workers

# A smaller book is done before workers have started. More processes than this would only wait for the odds.
_MANY_STEPS, _PROCESSES = 1_500, 3
_ODDS, _EXTREMES = "the odds", "the weakest and strongest hero"
_ENDINGS_WORK = 200_000
Job = Callable[[CompiledBook], object]


def gather(
    compiled: CompiledBook,
    all_heroes: bool = False,
    max_memory: int | str | None = None,
    progress: Callable[[Stage], object] | None = None,
) -> ReportData:
    """`max_memory` is for each solver, and two may run at once. The result is the same on any number of cores."""
    memory, tell = memory_bytes(max_memory), progress or (lambda stage: None)
    book = compiled.book
    is_big = len(compiled.program.steps) >= _MANY_STEPS
    # Workers begin at the top, and this process at the bottom. So the odds wait for no worker to start, and no worker
    # loads the solver unless the odds outlast all the rest.
    jobs: dict[str, Job] = {
        "the ways to each section": find_ways,
        "a win through each section": winning_plays,
        "the checks": partial(check, lists_faults=True),
        "the endings": partial(endings, work=_ENDINGS_WORK),
        "the items": items,
        "doing without each item": doing_without,
        "what to carry": carrying,
        "the study": analyze,
        "the walkthrough": route,
        _EXTREMES: partial(chances.extremes, memory=memory),
        _ODDS: partial(chances.play_out, memory=memory),
    }
    done = _work_through(
        compiled, jobs, min(workers.cores(), _PROCESSES) if is_big and rules_are_importable(book) else 1, tell
    )
    played = chances.SolvedParts(*[done[_ODDS]] * 4) if isinstance(done[_ODDS], Missing) else done[_ODDS]
    ways, ledger, shortest = done["the ways to each section"], done["the items"], done["the walkthrough"]
    tell(Stage(len(jobs), len(jobs) + 1, "where a win is left"))
    wins = done["a win through each section"]
    hopes = attempt(partial(winnability, compiled, shortest, ways, ledger, played.prospects, wins))
    odds, hero = played.chances, Stats()
    if isinstance(odds, Chances) and done[_EXTREMES]:
        odds = chances.with_landmarks(odds, done[_EXTREMES], compiled.heroes)
        hero = odds.landmarks["typical"].stats
        if all_heroes or (not isinstance(played.fates, Missing) and chances.has_few_heroes(compiled)):
            odds = chances.with_every_hero(odds, compiled, memory, lambda p: tell(Stage(p.done, p.total, "all heroes")))
    return ReportData(
        book=book,
        header=entries.header(book),
        entries=entries.entries(book),
        hero=hero,
        analysis=done["the study"],
        route=shortest,
        safest=played.safest,
        ledger=ledger,
        check=done["the checks"],
        endings=done["the endings"],
        ways=ways,
        hopes=hopes,
        wins=wins,
        carrying=done["what to carry"],
        without=done["doing without each item"],
        prospects=played.prospects,
        fates=played.fates,
        chances=odds,
    )


def _work_through(
    compiled: CompiledBook, jobs: dict[str, Job], processes: int, tell: Callable[[Stage], object]
) -> dict[str, Any]:
    done: dict[str, Any] = {}
    with closing(_answers(compiled, jobs, processes)) as answers:
        while waiting := [name for name in jobs if name not in done]:
            tell(Stage(len(done), len(jobs) + 1, waiting[-1]))
            name, answer = next(answers)
            done[name] = answer
            if name == _ODDS and isinstance(answer, Missing):
                jobs.pop(_EXTREMES, None)  # they are shown only beside the typical hero
    return done


def _answers(compiled: CompiledBook, jobs: dict[str, Job], processes: int) -> Generator[tuple[str, object], None, None]:
    """What a worker leaves undone is done here. A job that is taken out of `jobs` meanwhile is not begun."""
    work, left = partial(_do, compiled), list(reversed(jobs))
    if processes > 1:
        with closing(workers.shared(work, jobs, processes - 1, joins_in=True)) as answers:
            for name, answer in answers:
                left.remove(name)
                if name == _ODDS:
                    gc.collect()  # the solver's caches are cycles, and the next one needs their memory
                yield name, answer
    yield from ((name, work(jobs[name])) for name in left if name in jobs)


def _do(compiled: CompiledBook, job: Job) -> object:
    return attempt(partial(job, compiled))
