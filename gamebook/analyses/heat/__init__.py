"""A figure for every section, for `draw --heat`."""

from dataclasses import dataclass

from gamebook.analyses.common.caveats import book_caveats
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import Question, Stats, plain_stats, typical
from gamebook.analyses.common.solved import Solved, solved
from gamebook.analyses.simulate import PLAYS, simulate
from gamebook.engine.compiled import CompiledBook
from gamebook.model.wording import counted
from gamebook.support.errors import GamebookError, LimitError, Problem


@dataclass(frozen=True)
class Heat:
    """A section with no figure has none above zero. `hero` is empty unless the stats are rolled.

    `plays` is how many the figures were estimated from, or 0 if they are exact.
    """

    kind: str
    figures: dict[str, float]
    hero: Stats
    caveats: list[Caveat]
    plays: int = 0


def measure_heat(compiled: CompiledBook, kind: str, memory: int) -> Heat:
    if kind not in ("odds", "visits"):
        raise GamebookError(Problem(f"--heat cannot be {kind!r}", fix="give odds or visits"))
    try:
        game = solved(compiled, memory, "best" if kind == "odds" else "random")
        found = game.solution.section_values() if kind == "odds" else _visits(game)
    except LimitError:
        if kind == "odds":
            raise
        return _estimated_visits(compiled, memory)
    figures = {section: float(figure) for section, figure in found.items() if figure}
    caveats = [Caveat("heat", caveat.why) for caveat in book_caveats(compiled.book)]
    return Heat(kind, figures, plain_stats(game.hero.stats) if game.is_typical else {}, caveats + game.caveats("heat"))


def _visits(game: Solved) -> dict[str, float]:
    passes = game.solution.traffic().passes
    return {section: float(passes.get(step, 0)) for section, step in game.program.entries.items()}


def _estimated_visits(compiled: CompiledBook, memory: int) -> Heat:
    rolled = compiled.heroes
    stats = typical(rolled).stats if len(rolled) > 1 else {}
    result = simulate(Question(compiled.with_values(stats), "random", memory))
    why = f"the book is too big to solve, so visits are estimated from {counted(PLAYS, 'play')}"
    caveats = [Caveat("heat", why), *(Caveat("heat", c.why) for c in result.caveats if c.key != "plays")]
    figures = {section: float(times) for section, times in (result.visits or {}).items() if times}
    return Heat("visits", figures, plain_stats(stats), caveats, PLAYS)
