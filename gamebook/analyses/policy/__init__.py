"""`policy`: the best reader, to be asked about any state of play."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

from gamebook.analyses.common.caveats import book_caveats, unmapped_caveats
from gamebook.analyses.common.rolled import plain_stats
from gamebook.analyses.common.solved import Solved
from gamebook.analyses.policy.situations import Held, Situation, numbers, situation
from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Chance
from gamebook.model import statements as s
from gamebook.model.book import Group, fault, find_section
from gamebook.model.settings import Amount
from gamebook.model.wording import listed
from gamebook.rules.assembler import word
from gamebook.rules.fights import foe_health
from gamebook.rules.steps import Begin, Contest, Decide, NoOp, Step, Stop


@dataclass(frozen=True)
class Advice:
    """One decision: the `best` option, and the chance of winning after each that is open.

    `kind` is "action", "may", "choose", "lose", "choice", or in a fight "escape", "target" or "luck".
    A plug-in's rules have "tactic".
    For luck, `foe` is the one whose blow has just been given or taken; it is None for the wound of an escape.
    """

    kind: str
    best: str
    options: list[tuple[str, Chance]]
    foe: str | None = None


class Policy:
    """The best reader's way to play one hero, whose `stats` and chance to `win` it holds.

    Its questions take an adventure sheet. `items` are all the flags held, and `visited` the sections that have been
    left. `counters` and `initial` give the numbers that are not as the book declares them. `words` gives "roll",
    "lucky", "rounds" and the like, where the answer depends on them.

    >>> import gamebook
    >>> gamebook.policy(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")).chance(3)
    1.0
    """

    def __init__(self, game: Solved, exact: bool) -> None:
        self._game, self._program, self._number = game, game.program, Fraction if exact else float
        self.stats = plain_stats(game.hero.stats)
        self.win: Chance = self._number(game.solution.win)
        self.caveats = [*game.caveats("win"), *book_caveats(game.program.book), *unmapped_caveats(game.machine.flow)]

    def chance(self, section: str | int, **held: Unpack[Held]) -> Chance:
        """The chance of winning for a reader who enters this section with this sheet."""
        entry = self._program.entries[find_section(self._program.book, section)]
        return self._number(self._game.value(situation(self._game.machine, held).at(entry)))

    def advice(
        self, section: str | int | None, *, foes: Mapping[str, Amount] | None = None, **held: Unpack[Held]
    ) -> list[Advice]:
        """What to do at each of a section's decisions, on coming to it with this sheet. None is the set-up.

        The list begins with the action to take just before entering. With `foes`, the stamina or endurance left to
        each foe of one fight, it has the decisions of that fight's next round instead.
        """
        name = None if section is None else find_section(self._program.book, section)
        sheet = situation(self._game.machine, held)
        if foes is not None:
            return list(self._next_round(*self._fight(name, foes, sheet)))
        return list(self._outside_fights(name, sheet))

    def _steps(self) -> Iterator[tuple[int, Step]]:
        """In the order of play: a section's steps were added from its end backwards."""
        reachable = set(self._game.machine.flow.order)
        return ((i, step) for i, step in reversed(list(enumerate(self._program.steps))) if i in reachable)

    def _outside_fights(self, section: str | None, sheet: Situation) -> Iterator[Advice]:
        machine, entry = self._game.machine, self._program.entries.get(section or "")
        decisions = [(index, step) for index, step in self._steps() if isinstance(step, Decide)]
        if section is not None and entry not in machine.flow.order:
            raise fault(self._program.book, None, f"no link leads to section {section}", "start= begins a play there")
        for index, step in [(i, x) for i, x in decisions if x.kind == "action" and x.exits[0] == entry][:1]:
            if len(machine.moves(*sheet.at(index))) > 1:
                yield self._advice(sheet.at(index), step)
        told: list[tuple[int, Advice]] = []
        picked: dict[int, int] = {}  # a statement that picks several things goes on from its last pick
        for index, step in decisions:
            if step.section == section and step.kind != "action" and not isinstance(step.source, s.Fight):
                _, flags, counters = sheet.at(index)
                state = index, picked.get(id(step.source), flags), counters
                if isinstance(step.source, Group) and not self._is_too_full(state):
                    continue
                if len(machine.moves(*state)) >= (2 if step.kind == "may" else 1):
                    advice = self._advice(state, step)
                    if (id(step.source), advice) not in told:  # what follows a fight is lowered once for each way out
                        told.append((id(step.source), advice))
                        yield advice
                    if step.kind in ("choose", "lose"):
                        picked[id(step.source)] = machine.moves(step.exits[self._game.choose(state)], *state[1:])[0][2]

    def _is_too_full(self, dropping: MachineState) -> bool:
        test = self._program.predecessors[dropping[0]][0]
        return self._game.machine.moves(test, *dropping[1:])[0][1] == dropping[0]

    def _fight(
        self, section: str | None, foes: Mapping[str, Amount], sheet: Situation
    ) -> tuple[MachineState, list[int]]:
        """The state at the top of a round, and the slots that a blow would change."""
        book, machine, steps = self._program.book, self._game.machine, self._program.steps
        fights = [
            (index, [foe.name for foe in step.source.foes])
            for index, step in self._steps()
            if isinstance(step, Begin) and step.section == section
            if isinstance(step.source, s.Fight) and step.source.has_stats
        ]
        left = numbers(book, foes, [name for _, names in fights for name in names], f"foe in section {section}")
        index, names = next((fight for fight in fights if left and left.keys() == set(fight[1])), (None, []))
        if index is None:
            each = listed((" and ".join(names) for _, names in fights), "or")
            raise fault(book, None, f"foes must name all the foes of one fight: {each or 'there is none'}")
        if not any(left.values()) or any(value < 0 or value.denominator != 1 for value in left.values()):
            raise fault(book, None, "what is left of a foe must be a whole number, and above 0 for some foe")
        given, state = list(sheet.counters), sheet.at(index)
        while not isinstance(steps[state[0]], NoOp | Stop | Decide):
            state = machine.moves(*state)[0][1:]
        if steps[state[0]].source is not steps[index].source or isinstance(steps[state[0]], Stop):
            raise fault(book, steps[index].source, "with this sheet the fight cannot begin")
        sheet.counters = list(state[2])
        for kept in (word(name).name for name in ("rounds", "hits", "wounds")):
            if kept in self._program.slots:
                sheet.counters[self._program.slots[kept]] = given[self._program.slots[kept]]
        for number, name in enumerate(names):
            sheet.put(foe_health(number).name, left[name])
        changed = [*(counter.name for counter in book.counters), *(foe_health(n).name for n in range(len(names)))]
        return sheet.at(state[0]), [self._program.slots[name] for name in changed]

    def _next_round(self, top: MachineState, slots: list[int]) -> Iterator[Advice]:
        """The decisions that can come before any blow has landed."""
        steps, told = self._program.steps, []
        pending: list[tuple[MachineState, str | None]] = [(top, None)]
        seen = set(pending)
        for state, foe in pending:
            step, moves = steps[state[0]], self._game.machine.moves(*state)
            if isinstance(step, Decide) and len(moves) > 1 and (advice := self._advice(state, step, foe)) not in told:
                told.append(advice)
                yield advice
            if isinstance(step, Decide) and step.kind in ("target", "luck"):
                moves = [move for move in moves if step.kind == "target" and move[0] == self._game.choose(state)]
            for move in moves:
                after = move[1:], step.other.name if isinstance(step, Contest) else foe
                in_round = steps[move[1]].source is step.source and move[1] != top[0]
                if in_round and after not in seen and all(move[3][slot] == top[2][slot] for slot in slots):
                    seen.add(after)
                    pending.append(after)

    def _advice(self, state: MachineState, step: Decide, foe: str | None = None) -> Advice:
        moves = self._game.machine.moves(*state)
        options = [(step.options[move[0]].label, self._number(self._game.value(move[1:]))) for move in moves]
        return Advice(step.kind, step.options[self._game.choose(state)].label, options, foe)
