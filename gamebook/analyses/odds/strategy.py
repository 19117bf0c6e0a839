"""The best reader's strategy in words, summed up from some seeded plays that win."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.solved import Solved
from gamebook.analyses.odds.thumb import Sheet, rule_of_thumb, span
from gamebook.engine.machine import MachineState, Move
from gamebook.engine.odds.contract import Chance
from gamebook.model import statements as s
from gamebook.model.book import target_of
from gamebook.model.expressions import TRUE
from gamebook.model.wording import counted, listed
from gamebook.rules.assembler import word
from gamebook.rules.fights import foe_health
from gamebook.rules.registry import rules_named
from gamebook.rules.steps import Contest, Decide, Enter, Option, Program, Stop, Throw

_PLAYS, _STEPS = 400, 100_000
_MOVES_A_STEP, _REMEMBERED = 20, 1_000  # for throws with many totals
_TIMES = ("first time", "second time", "third time", "fourth time", "fifth time", "after that")


@dataclass(frozen=True)
class Tip:
    """One piece of advice. `section` is None for the set-up, and for an action, which belongs to no section."""

    section: str | None
    kind: str
    advice: str


class _Moment(NamedTuple):
    """A decision that was taken. `turn` counts the play's sections, and `visit` its entries to this one."""

    step: Decide
    taken: Option
    open: list[Option]
    sheet: Sheet
    turn: int
    visit: int


def strategy(game: Solved) -> tuple[list[Tip], list[Caveat]]:
    if not game.solution.win:
        return [], []
    plays = list(_winning_plays(game))
    topics: dict[tuple[object, ...], list[_Moment]] = defaultdict(list)
    for moment in (moment for play in plays for moment in play):
        step = moment.step
        if step.kind != "action":
            topics[step.section, step.kind, id(step.source), step.options[0].label].append(moment)
    ordered = sorted(topics.values(), key=lambda moments: sum(m.turn for m in moments) / len(moments))
    tips = [tip for moments in ordered for tip in _tips(game.program, moments)]
    why = f"it is a summary of {counted(len(plays), 'winning play')}; gamebook.policy() answers for any one state"
    tips = [*_action_tips(game.program, plays), *tips]
    return tips, [Caveat("strategy", why)] if tips else []


def _winning_plays(game: Solved) -> Iterator[list[_Moment]]:
    """The dice are weighted by the chance of winning after them, so even a hopeless hero's plays reach the end."""
    dice, machine, steps = random.Random(0), game.machine, game.program.steps
    starts = list(game.hero.starts)
    chances = _shares([game.hero.starts[start] * game.value(start) for start in starts])
    budget = _STEPS

    @lru_cache(_REMEMBERED)
    def throw(state: MachineState) -> tuple[list[Move], list[float]]:
        """The moves, with the running total of their shares. A loop comes to the same throw again and again."""
        nonlocal budget
        moves = machine.moves(*state)
        budget -= len(moves) // _MOVES_A_STEP
        return moves, list(accumulate(_shares(list(game.win_chances(state, moves)))))

    for _ in range(_PLAYS):
        state, visits, moments = dice.choices(starts, chances)[0], Counter[str | None](), []
        while not isinstance(step := steps[state[0]], Stop) and budget > -_STEPS:
            budget -= 1
            if isinstance(step, Throw | Contest):
                moves, totals = throw(machine.canonical(*state))
                state = (dice.choices(moves, cum_weights=totals) if len(moves) > 1 else moves)[0][1:]
                continue
            moves = machine.moves(*state)
            move = moves[0]
            if isinstance(step, Enter):
                visits[step.section] += 1
            elif len(moves) > 1 and isinstance(step, Decide):
                way, options = game.choose(state), [step.options[move[0]] for move in moves]
                move = next(move for move in moves if move[0] == way)
                sheet = _sheet(game, state)
                moments.append(_Moment(step, step.options[way], options, sheet, visits.total(), visits[step.section]))
            state = move[1:]
        yield moments
        if budget <= 0:
            return


def _shares(chances: list[Chance]) -> list[float]:
    total = sum(chances)
    return [float(chance / total) if total else 1.0 for chance in chances]


def _sheet(game: Solved, state: MachineState) -> Sheet:
    """All that can still matter here, under the names that a reader knows."""
    program, (index, flags, counters) = game.program, state
    live, source = game.machine.flow.live[index], program.steps[index].source
    names = {counter.name: counter.name for counter in program.book.counters if program.shows(counter.name)}
    if word("roll").name in program.slots:
        names[word("roll").name] = "the roll"
    if isinstance(source, s.Fight):
        health = rules_named(program.book.rules or "").health
        names |= {foe_health(i).name: f"{foe.name}'s {health}" for i, foe in enumerate(source.foes)}
    bit = game.machine.formulas.counter_bit
    sheet: Sheet = {told: counters[slot] for name, told in names.items() if live & bit(slot := program.slots[name])}
    return sheet | {name: bool(flags & b) for name, b in program.flags.items() if live & b and program.shows(name)}


def _tips(program: Program, moments: list[_Moment]) -> Iterator[Tip]:
    step = moments[0].step
    if isinstance(step.source, s.Fight):
        foes = " and ".join(foe.name for foe in step.source.foes)
        for option in step.options[1:]:
            if rule := _rule([m for m in moments if option in m.open], option):
                yield Tip(step.section, step.kind, f"fighting {foes}, {option.label[0].lower()}{rule[1:]}")
        return
    visits: dict[int, list[_Moment]] = defaultdict(list)
    for moment in moments:
        visits[min(max(moment.visit, 1), len(_TIMES))].append(moment)
    advice = {visit: _advice(program, visits[visit]) for visit in sorted(visits)}
    # In a hub, the visit decides; in a loop that dice drive, it tells little.
    visit_decides = sum(len({m.taken for m in each}) for each in visits.values()) <= 1.5 * len(visits)
    if visit_decides and len(set(advice.values())) > 1:
        yield from (Tip(step.section, step.kind, f"{_TIMES[visit - 1]}: {text}") for visit, text in advice.items())
    else:
        yield Tip(step.section, step.kind, _advice(program, moments))


def _advice(program: Program, moments: list[_Moment]) -> str:
    """The rarer options first, each with its rule, and then the usual one."""
    step = moments[0].step
    if step.kind == "may":
        offer = f"“{step.options[1].label}”"
        return _rule(moments, step.options[1], offer, _proviso(step.options[1])) or f"pass up {offer}"
    times = Counter(moment.taken for moment in moments)
    deeds = {option: _deed(program, step, option) for option, _ in times.most_common()}
    if (picks := len({id(moment.step) for moment in moments})) > 1:
        return listed(deed if times[o] * picks >= len(moments) else f"sometimes {deed}" for o, deed in deeds.items())
    usual, *rarer = deeds
    rules = []
    for option in reversed(rarer):
        rules.append(_rule([m for m in moments if option in m.open], option, deeds[option], "if you can"))
        moments = [moment for moment in moments if moment.taken != option]
    return "; else ".join([*rules, f"{deeds[usual]} {'' if rules else _proviso(usual)}".rstrip()])


def _proviso(option: Option) -> str:
    return "if you can" if option.source and option.guard != TRUE else ""


def _deed(program: Program, step: Decide, option: Option) -> str:
    if not isinstance(option.source, s.Choice):
        return option.label[0].lower() + option.label[1:]
    if option.source.scene:
        return f"choose “{option.label}”"
    label = f" “{option.source.label}”" if option.source.label else ""
    return f"turn to {target_of(program.book, step.section or '', option.source)}{label}"


def _rule(moments: Sequence[_Moment], option: Option, deed: str = "", always: str = "") -> str:
    """When the option is taken, of these moments at which it is open; empty if it never is."""
    taken = [moment.sheet for moment in moments if moment.taken == option]
    others = [moment.sheet for moment in moments if moment.taken != option]
    return f"{deed or option.label} {rule_of_thumb(taken, others) or always}".rstrip() if taken else ""


def _action_tips(program: Program, plays: list[list[_Moment]]) -> Iterator[Tip]:
    sections = {index: section for section, index in program.entries.items()}
    for action in program.book.actions:
        used = [moment for play in plays for moment in play if moment.taken.source is action]
        if not used:
            continue
        before = Counter(sections[moment.step.exits[0]] for moment in used)
        often = [section for section, _ in before.most_common(6)]
        raised = [x.counter.name for x in action.effects if isinstance(x, s.Change) and x.operator != "-="]
        spans = [span(name, [m.sheet[name] for m in used if name in m.sheet]) for name in dict.fromkeys(raised)]
        where = f"{'most often ' if len(before) > len(often) else ''}just before turning to {listed(often, 'or')}"
        when = f", when {listed(filter(None, spans))}" if any(spans) else ""
        yield Tip(None, "action", f"“{action.label}” {where}{when} ({len(used) / len(plays):.2g} a play)")
