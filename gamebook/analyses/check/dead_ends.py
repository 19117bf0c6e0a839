"""The plays that go wrong: stuck, between dice ranges, in a trap, or round a loop that pays for ever."""

from collections.abc import Iterable, Iterator

from gamebook.analyses.check.context import CheckContext, on_roll_alone, place_of, rolled_choices
from gamebook.analyses.check.written import has_no_exit
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.traps import traps
from gamebook.engine.proofs.unbounded_cycles import unbounded_cycles
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Place, own_parts, with_constants
from gamebook.model.hiding import veiled
from gamebook.model.names import in_order
from gamebook.model.wording import listed, number_text, plain_text
from gamebook.rules.assembler import word
from gamebook.rules.steps import Contest, Decide, Stop, Throw, is_arrival, starts_scene

_STATES_IN_A_VISIT = 20_000
_WIDEST_GAP = 100
_MOST_CONDITIONS = 4  # that are listed, of a story's choices


def check_stuck(context: CheckContext) -> None:
    for steps in context.stuck.values():
        stop = context.program.steps[steps[0]]
        id, place = stop.section or "", place_of(stop)
        code = "dice-gap" if _dice_read(place) else "stuck"
        if has_no_exit(place) or context.coverage.happens(steps) is False:
            continue
        if context.coverage.happens(steps) is None:
            context.doubt(code, id)
            continue
        shown = context.coverage.shortest(steps)
        assert shown.play is not None
        ends = _other_throws(context, shown.play)
        stuck = [end for end in ends if end.step in steps]
        line: s.Written = place.choices[0] if place.choices else place
        if code == "dice-gap" and len(stuck) < len(ends):
            line = _line_beside_gap(context, place, shown.play) or line
            context.report(code, id, line, f"{id} has no choice for {_throws(context, place, stuck)}", shown)
        else:
            context.report("stuck", id, line, f"a reader can be stuck at {id}: {_ways_out(context.book, place)}", shown)


def check_faults(context: CheckContext) -> None:
    """What a play is asked to do and cannot. The play ends there."""
    search, copies = context.coverage.search, dict[tuple[int, str], list[int]]()
    stops = {index: step for index in search.faults if isinstance(step := context.program.steps[index], Stop)}
    for index, stop in stops.items():
        copies.setdefault((id(stop.source), stop.label), []).append(index)
    for steps in copies.values():
        shown = search.find(search.shortest(steps))
        stop = stops[shown.play.step if shown.play else steps[0]]
        if shown.play:
            message = f"a play can get here, and then {stop.label}"
            context.report("fault", stop.section, stop.source or 0, message, shown, severity="error")
        elif not shown.proved:
            context.doubt("fault", stop.section)


def _line_beside_gap(context: CheckContext, place: Place, stuck: SearchNode) -> s.Choice | None:
    """The choice whose range ends nearest to the roll that has none: the likeliest one to mend."""
    ranges = [choice for choice in place.choices if on_roll_alone(choice)]
    if not ranges:
        return None
    roll = stuck.counters[context.program.slots[word("roll").name]]

    def is_open(choice: s.Choice, value: e.Rational) -> bool:
        condition = with_constants(choice.condition or e.TRUE, context.book.params)
        return e.substitute(condition, lambda leaf: e.Number(value) if leaf == e.Word("roll") else leaf) == e.TRUE

    nearby = [roll + sign * distance for distance in range(1, _WIDEST_GAP) for sign in (-1, 1)]
    return next((choice for value in nearby for choice in ranges if is_open(choice, value)), None)


def _dice_read(place: Place) -> set[e.Expr]:
    """What the section's ways out read of its own dice."""
    rolled = {
        part.counter
        for part in s.nested(own_parts(place))
        if isinstance(part, s.Change) and any(isinstance(node, e.Dice) for node in e.walk(part.value))
    }
    read = {node for condition in _exit_conditions(place) for node in e.walk(condition)}
    return {node for node in read if isinstance(node, e.Word) or node in rolled}


def _exit_conditions(place: Place) -> list[e.Expr]:
    """The whole condition of each way out that has one."""

    def within(parts: Iterable[s.Written], outer: e.Expr) -> Iterator[e.Expr]:
        for part in parts:
            if isinstance(part, s.Choice | s.Jump):
                yield outer & (s.condition_of(part) or e.TRUE)
            else:
                for branch, own in s.branches(part):
                    yield from within(branch.effects, outer & (own or e.TRUE))

    return [condition for condition in within(own_parts(place), e.TRUE) if condition != e.TRUE]


def _ways_out(book: Book, place: Place) -> str:
    if place.column == s.MADE_UP and not own_parts(place):
        return "the story runs out of content"
    conditions = dict.fromkeys(plain_text(veiled(book, condition)) for condition in _exit_conditions(place))
    if place.choices and all(own.column > 0 for own in place.choices) and len(conditions) > _MOST_CONDITIONS:
        return "none of its choices is open"
    return f"every way on needs {listed(conditions, 'or')}" if conditions else "nothing follows its last statement"


def _other_throws(context: CheckContext, play: SearchNode) -> list[SearchNode]:
    """How the play's last visit could end, from its first throw on: in a stop other than death, a choice or a goto."""
    steps, machine = context.program.steps, context.coverage.machine
    visit = play.from_start()
    visit = visit[max(place for place, at in enumerate(visit) if is_arrival(steps[at.step])) :]
    pending = [next((at for at in visit if isinstance(steps[at.step], Throw | Contest)), play)]
    ends: list[SearchNode] = []
    seen: set[object] = set()
    while pending and len(seen) < _STATES_IN_A_VISIT:
        at = pending.pop()
        step = steps[at.step]
        if at.step == play.step or isinstance(step.source, s.Jump) or _is_choice(step) or starts_scene(step):
            ends.append(at)
        elif at[1:4] not in seen and not is_arrival(step):
            seen.add(at[1:4])
            pending += machine.successors(at)
    return ends


def _is_choice(step: object) -> bool:
    return isinstance(step, Decide) and step.kind == "choice"


def _throws(context: CheckContext, place: Place, stuck: list[SearchNode]) -> str:
    program, read = context.program, _dice_read(place)
    counters = [word("roll")] if e.Word("roll") in read else [node for node in read if isinstance(node, e.Count)]
    if len(counters) == 1 and stuck and counters[0].name not in {*context.caps, *context.book.unseen}:
        values = sorted({at.counters[program.slots[counters[0].name]] for at in stuck})
        what = "a roll" if e.Word("roll") in read else counters[0].name
        return f"{what} of {listed(map(number_text, values), 'or')}"
    if stuck and not read.isdisjoint(map(e.Word, ("lucky", "unlucky", "passed", "failed"))):
        return "failing the test" if not stuck[0].flags & program.flags[word("passed").name] else "passing the test"
    return f"some falls of the dice: {_ways_out(context.book, place)}"


def check_overlaps(context: CheckContext) -> None:
    book, program = context.book, context.program
    for probe in context.overlaps:
        step = program.steps[program.steps[probe].exits[0]]
        id = step.section or ""
        shown = context.shown_by("dice-overlap", id, [probe])
        if shown and shown.play:
            _, _, flags, counters, _ = shown.play
            open_ways = {
                move[0] for move in context.coverage.machine.moves(program.steps[probe].exits[0], flags, counters)
            }
            (_, one), *rest = [way for way in rolled_choices(book, step).items() if way[0] in open_ways]
            place, other = next(way for way in rest if way[1] != one)
            roll = number_text(counters[program.slots[word("roll").name]])
            ways = "two ways at once" if one[1] or other[1] else f"both to {one[0]} and to {other[0]}"
            message = f"at {id}, a roll of {roll} leads {ways}"
            context.report("dice-overlap", id, place_of(step).choices[place], message, shown)


def check_traps(context: CheckContext) -> None:
    for sections, found in traps(context.coverage):
        if any(context.waives("endless-loop", section) for section in sections):
            continue
        if found.play is None:
            context.doubt("endless-loop", in_order(sections)[0])
        else:
            id = context.program.steps[found.play.step].section or ""
            loop = f"the loop through {listed(in_order(sections))}" if len(sections) > 1 else "it"
            message = f"a reader can be trapped for ever at {id}: from then on, no choice or throw leads out of {loop}"
            context.report("endless-loop", id, context.book.sections[id].line, message, found)


def check_farming(context: CheckContext) -> None:
    if context.waives("farming", None):
        return
    names = list(context.program.slots)
    for step, found in unbounded_cycles(context.uncapped()):
        if names[step.slot] in context.book.unseen:
            continue
        in_header = not any(part is step.source for part in _parts(context, step.section))
        section = None if in_header else step.section
        if found.play is None:
            context.doubt("farming", section)
        else:
            name, line = names[step.slot].strip(), step.source or 0
            message = f"a reader can repeat this line, and so raise {name} without end"
            context.report("farming", section, line, f"{message}; give {name} a max, or give this only once", found)


def _parts(context: CheckContext, section: str | None) -> list[s.Written]:
    return [] if section is None else list(context.book.sections[section].parts())
