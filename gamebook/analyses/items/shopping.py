"""The shopping list: the essential flags in the order in which a win collects them, and the last moment for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from gamebook.analyses.common.reliance import uses
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.losing_regions import LosingRegions
from gamebook.engine.search.refinement import RefinementSearch


@dataclass(frozen=True)
class Errand:
    """Where one win finds a flag and needs it; None is the header.

    No reader who enters `last_moment` without the flag can win. It is None if the flag can wait until it is needed.
    """

    found_at: str | None
    last_moment: str | None
    needed_at: str | None


def errands(
    search: RefinementSearch, win: SearchNode, essential: int, keys: Mapping[int, int], regions: LosingRegions | None
) -> dict[str, Errand]:
    """`keys` gives the flags that each required door's gate asks for."""
    program, play = search.program, win.from_start()
    place = {id(at): number for number, at in enumerate(play)}
    needs: dict[int, int] = {}
    for number, at in enumerate(play):
        for bit in bits(keys.get(at.step, 0) & essential):
            needs.setdefault(bit, number)
    for at, bit in uses(search, win, essential):
        needs.setdefault(bit, place[id(at)])
    found: dict[int, int] = {}
    for number, (at, after) in enumerate(pairwise(play)):
        for bit in bits(after.flags & ~at.flags):
            if bit in needs and (bit not in found or number <= needs[bit]):
                found[bit] = number
    listed = {}
    for bit in sorted(found, key=lambda bit: (found[bit], bit)):
        carried = [at.step for at in play[found[bit] : needs[bit]]]
        moment = _last_moment(search, regions, bit, carried) if regions else None
        sections = (None if at is None else program.steps[at].section for at in (play[found[bit]].step, moment))
        found_at, last_moment = sections
        listed[program.flag_names(bit)[0]] = Errand(found_at, last_moment, program.steps[play[needs[bit]].step].section)
    return listed


def _last_moment(search: RefinementSearch, regions: LosingRegions, bit: int, carried: list[int]) -> int | None:
    """The first of these steps that enters a section too late to get the flag; one on every way to a win, if any is."""
    abstraction, lacking = search.abstraction, search.abstraction.sets.having(0, bit)
    entries = [step for step in dict.fromkeys(carried) if step in regions.entries]
    too_late = [at for at in entries if regions.winning[at] & lacking == regions.none != regions.losing[at] & lacking]
    unavoidable = (at for at in too_late if abstraction.within_reach({at}).isdisjoint(search.wins))
    return next(unavoidable, too_late[0] if too_late else None)
