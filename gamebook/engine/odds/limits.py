"""What to say when a book has too many states to solve: what is to blame, and what to do."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Reader
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds
from gamebook.model.book import Counter, problem_at
from gamebook.model.expressions import Dice, walk
from gamebook.model.wording import listed
from gamebook.rules.fights import FIGHT_WORDS
from gamebook.rules.steps import Program, Throw, is_private, private
from gamebook.support.errors import LimitError, Problem

_SAMPLE = 100_000
_MOST_COUNTERS = 4
_FEW = 4  # fewer values than this are not worth a reader's attention


class NoBoundError(LimitError):
    """There is no end to the states, so neither more memory nor another solver would help."""


class TooBigError(LimitError):
    """There are too many states for the memory, but a part of the book may fit."""


class TooManyThingsError(TooBigError):
    """Not even the chance of winning fits, so it is no use to ask for less detail."""


def too_many_things(flow: Dataflow, memory_bytes: int) -> TooManyThingsError:
    message = f"too many things matter together to solve in {_size(memory_bytes)}; --have and --lack settle some"
    return TooManyThingsError(Problem(message, flow.program.book.file, fix="use those, or raise --max-memory"))


def too_wide(flow: Dataflow, reader: Reader, throw: Throw, sides: int, memory_bytes: int) -> LimitError:
    """The error for one throw whose totals do not fit."""
    totals = throw.count * (sides - 1) + 1
    message = f"{throw.count}d{sides} has {totals:,} totals, too many to solve in {_size(memory_bytes)}"
    fix = _either(["raise --max-memory", _estimate(reader)])
    return LimitError(problem_at(flow.program.book, throw.source, message, fix))


def no_bound(flow: Dataflow, reader: Reader, slots: Collection[int]) -> NoBoundError:
    """The error for counters that a loop is proved to change for ever."""
    program = flow.program
    names = [_display_name(name) for name, slot in program.slots.items() if slot in slots]
    counters = [counter for counter in program.book.counters if program.slots[counter.name] in slots]
    if counters:
        fix = f"give it a max, as in: counter {counters[0].name} = ... max 100"
    elif names[0] in FIGHT_WORDS:
        fix = f"only compare {names[0]} with a fixed number, as in: {names[0]} >= 3"
    else:
        fix = "let the loop change it only while it is below some number"
    has, it = ("has", "it") if len(names) == 1 else ("have", "them")
    message = f"{listed(names)} {has} no bound: a loop can change {it} for ever, so there is no end to the states"
    return NoBoundError(
        problem_at(program.book, next(iter(counters), None), message, _either([fix, _estimate(reader)]))
    )


def too_big(flow: Dataflow, reader: Reader, states: Iterable[MachineState], memory_bytes: int) -> TooBigError:
    """The error for too many states. It blames what varies most among the `states` (a sample will do) at one step."""
    program, sample = flow.program, list(states)
    by_step = defaultdict(list)
    for state in sample[:: len(sample) // _SAMPLE + 1]:
        by_step[state[0]].append(state)
    groups = list(by_step.values())
    counters = _counters_to_blame(program, groups)
    uncapped = [counter.name for counter in _uncapped(program) if counter.name in counters]
    culprits = [
        (count, f"{_display_name(name)} ({count:,} values or more{', and no max' * (name in uncapped)})")
        for name, count in counters.items()
    ]
    mixes, flags = _flags_to_blame(program, groups)
    if flags and (mixes >= _FEW or not culprits):
        culprits.append((mixes, f"the flags {listed(flags)} ({mixes:,} combinations or more)"))
    message = f"the book has too many states to solve in {_size(memory_bytes)}"
    if culprits:
        message += f"; most come from {'; '.join(words for _, words in sorted(culprits, reverse=True))}"
    rolled = [c.name for c in program.book.counters if any(isinstance(node, Dice) for node in walk(c.start))]
    own = [name for name in counters if not is_private(name)]
    fixes = [
        f"give {listed(uncapped)} a max" if uncapped else "",
        f"fix {listed(rolled)} with --set" if rolled else "",
        f"start {listed(own, 'or')} lower with --set" if own and not rolled and not uncapped else "",
        "raise --max-memory",
        _estimate(reader),
        "export it for a model checker with gamebook convert --to prism",
    ]
    return TooBigError(Problem(message, program.book.file, fix=_either(fixes)))


def _counters_to_blame(program: Program, groups: list[list[MachineState]]) -> dict[str, int]:
    """The most varied, with how many values each takes."""
    counts = {
        name: max((len({state[2][slot] for state in group}) for group in groups), default=0)
        for name, slot in program.slots.items()
    }
    worst = sorted(counts, key=lambda name: -counts[name])[:_MOST_COUNTERS]
    return {name: counts[name] for name in worst if counts[name] >= _FEW}


def _flags_to_blame(program: Program, groups: list[list[MachineState]]) -> tuple[int, list[str]]:
    """The most combinations at any one step, and the flags that vary there."""
    mixes = max(({state[1] for state in group} for group in groups), key=len, default={0})
    varied, first = 0, min(mixes)
    for flags in mixes:
        varied |= flags ^ first
    return len(mixes), [_display_name(name) for name, bit in program.flags.items() if varied & bit]


def _uncapped(program: Program) -> list[Counter]:
    held = Bounds(program).slots
    return [c for c in program.book.counters if c.maximum is None and held[program.slots[c.name]].high == math.inf]


def _display_name(name: str) -> str:
    if name.startswith(private("visited ")):
        return f"visited({name.split(maxsplit=1)[1]})"
    if name.startswith(private("foe ")):
        return f"a foe's {' '.join(name.split()[2:]) or 'strength'}"
    return name.strip() if is_private(name) else name


def _estimate(reader: Reader) -> str:
    whose = "the" if reader == "random" else "the random reader's"
    return f"estimate {whose} odds with gamebook simulate --reader random"


def _either(fixes: list[str]) -> str:
    return "\n  or ".join(filter(None, fixes))


def _size(size: int) -> str:
    unit = 1024 if size % 1024**2 == 0 else 1000
    return f"{size / unit**3:.3g} GB" if size >= unit**3 else f"{size / unit**2:.4g} MB"
