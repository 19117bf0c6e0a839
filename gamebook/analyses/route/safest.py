"""The best reader's likeliest win: its sections, and then one play that goes through them."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush, nsmallest
from itertools import count
from typing import NamedTuple

from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.solved import Solved
from gamebook.engine.machine import Move, SearchNode
from gamebook.engine.odds.contract import Occupancy, Solution
from gamebook.model.book import Counter
from gamebook.rules.steps import Decide, Enter, Stop
from gamebook.support.errors import LimitError, Problem

_EXPANSIONS = 3_000
_BEAM = 6
_FAITHFUL_STEPS, _STEPS = 50_000, 1_000_000


class LikeliestWin(NamedTuple):
    play: SearchNode
    chance: float
    caveats: list[Caveat]


class _Lead(NamedTuple):
    """The readers who have come by `sections`, or, with no `occupancy`, have won there. The likeliest sorts first."""

    negated_chance: float
    back: int
    tie: int
    sections: tuple[str, ...]
    occupancy: Occupancy | None


def likeliest_win(game: Solved) -> LikeliestWin:
    """The game must be one that can be won."""
    lead, proved = _Search(game.solution).run()
    caveats = [] if proved else [Caveat("route", "the search gave up before proving that no other win is likelier")]
    play = _play_through(game, lead.sections, True) if lead else None
    if lead and not play:
        play = _play_through(game, lead.sections, False)
        caveats.append(Caveat("steps", "the sections are the best reader's, but not every deed in them need be"))
    if not lead or not play:
        fix = "gamebook odds --detail gives the strategy"
        raise LimitError(Problem("the search for the likeliest win gave up", game.program.book.file, fix=fix))
    return LikeliestWin(play, -lead.negated_chance, caveats)


class _Search:
    """A lead's chance bounds that of every win that extends it, so the first win to top the heap is the likeliest."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.ties = count()

    def run(self) -> tuple[_Lead | None, bool]:
        heap = sorted(self._after((), None))
        for _ in range(_EXPANSIONS):
            if not heap or heap[0].occupancy is None:
                break
            lead = heappop(heap)
            for following in self._after(lead.sections, lead.occupancy):
                heappush(heap, following)
        if heap and heap[0].occupancy is None:
            return heap[0], True
        return self._fall_back(heap), False

    def _fall_back(self, leads: list[_Lead]) -> _Lead | None:
        """Follows only the few best leads."""
        best = None
        for _ in range(_EXPANSIONS):
            best = min([lead for lead in leads if lead.occupancy is None] + ([best] if best else []), default=None)
            kept = nsmallest(_BEAM, (one for one in leads if one.occupancy is not None and (not best or one < best)))
            leads = [following for lead in kept for following in self._after(lead.sections, lead.occupancy)]
        return best

    def _after(self, sections: tuple[str, ...], occupancy: Occupancy | None) -> Iterator[_Lead]:
        onward, won = self.solution.onward(occupancy)
        if won:
            yield _Lead(-float(won), -len(sections) - 1, next(self.ties), sections, None)
        for section in sorted(onward):
            if bound := self.solution.win_from(onward[section]):
                yield _Lead(-float(bound), -len(sections), next(self.ties), (*sections, section), onward[section])


def _play_through(game: Solved, sections: Sequence[str], faithful: bool) -> SearchNode | None:
    """Depth first, with the dice that most wins have. Unless `faithful`, the best reader's way is only tried first."""
    machine, seen = game.machine, set()
    pending = [(machine.first, 0)]
    for _ in range(_FAITHFUL_STEPS if faithful else _STEPS):
        if not pending:
            break
        trail, read = pending.pop()
        step = game.program.steps[trail.step]
        if isinstance(step, Stop) and step.outcome == "win" and read == len(sections):
            return trail
        if isinstance(step, Enter):
            if read == len(sections) or step.section != sections[read]:
                continue
            read += 1
        if not isinstance(step, Stop) and (state := (read, machine.canonical(*trail[1:4]))) not in seen:
            seen.add(state)
            pending += [(SearchNode(*move, trail), read) for move in reversed(_by_merit(game, trail, faithful))]
    return None


def _by_merit(game: Solved, trail: SearchNode, faithful: bool) -> list[Move]:
    state, step = trail[1:4], game.program.steps[trail.step]
    moves = game.machine.moves(*state)
    if len(moves) == 1:
        return moves
    if isinstance(step, Decide):
        way = game.choose(state)
        others = [] if faithful else [move for move in moves if move[0] != way and game.value(move[1:])]
        return [move for move in moves if move[0] == way] + others
    rolling_up = isinstance(step.source, Counter)
    chances = game.machine.chances(*state, moves) if rolling_up else list(game.win_chances(state, moves))
    return [move for chance, move in sorted(zip(chances, moves, strict=True), key=lambda pair: -pair[0]) if chance]
