"""Which options are on offer wherever a story halts, and which of them need a flag to tell."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.folding import FALSE, TRUE, operation
from gamebook.formats.script.flow.inlining import Steps, has_left
from gamebook.formats.script.flow.unrolling import FlowBlock, Posting
from gamebook.formats.script.walking import dice_in, names_read
from gamebook.support.graphs import distances, sccs

Offered = dict[Posting, None]


def jumps_from(block: FlowBlock) -> Iterator[FlowBlock]:
    for step in b.steps_within(block.steps):
        if isinstance(step, b.JumpTo) and isinstance(step.block, FlowBlock):
            yield step.block


def postings(steps: Steps) -> list[Posting]:
    return [step for step in b.steps_within(steps) if isinstance(step, Posting)]


def ways_in(blocks: list[FlowBlock]) -> Counter[FlowBlock]:
    """How many jumps and options lead to each."""
    return Counter(own for block in blocks for own in (*jumps_from(block), *(p.body for p in postings(block.steps))))


def joined(blocks: list[FlowBlock]) -> list[FlowBlock]:
    """Each block takes in the one that it runs on into, if nothing else leads there."""
    ways, gone = ways_in(blocks), set()
    for block in blocks:
        while block not in gone and block.steps and isinstance(last := block.steps[-1], b.JumpTo):
            other = last.block
            assert isinstance(other, FlowBlock)
            if ways[other] > 1 or other.is_top or other.section != block.section or other is block:
                break
            block.steps[-1:] = other.steps
            block.halt, block.outcome, block.is_cut = other.halt, other.outcome, other.is_cut
            gone.add(other)
    return [block for block in blocks if block not in gone]


def fill_menus(blocks: list[FlowBlock], story: f.FlowStory, locals: set[str]) -> None:
    """An option whose condition still stands when the story halts is guarded by that. Any other gets a flag."""
    again, overwritten = _gather(blocks, locals)
    readers = _readers(blocks, {name for _, name in overwritten})
    for posting, name in overwritten:
        if posting.body in readers[name]:
            words = f"this choice keeps an earlier value of {name}, which is not followed"
            posting.body.steps.insert(0, t.UnreadCode(words, **placed(posting.option.at)))
    _spend(blocks)
    flags = 0
    for block in blocks:
        if story.counts_options:
            _count_options(block.steps)
        steady = _steady(block) - again
        block.steps = [step for step in block.steps if not isinstance(step, Posting) or step not in steady]
        for posting in postings(block.steps):
            posting.flag = f"offer {(flags := flags + 1)}"
            story.made_up.add(posting.flag)
            posting.then.append(t.Put(posting.flag, TRUE, **placed(posting.option.at)))
            if posting in again:
                words = "this choice may be offered several times at once, and only the last is followed"
                posting.then.append(t.UnreadCode(words, **placed(posting.option.at)))


def _gather(blocks: list[FlowBlock], locals: set[str]) -> tuple[set[Posting], list[tuple[Posting, str]]]:
    """Fills the menus.

    Returns the options that may be on offer already when play comes to them, and each option with each of the `locals`
    that may be set while it is on offer. An option keeps the locals as they were when it was offered.
    """
    arriving: dict[b.PageBlock, Offered] = {block: {} for block in blocks}
    pending: dict[b.PageBlock, None] = dict.fromkeys(reversed(blocks))
    again: set[Posting] = set()
    overwritten: dict[tuple[Posting, str], None] = {}

    def follow(steps: Steps, offered: Offered) -> Offered:
        for step in steps:
            if isinstance(step, Posting):
                again.update([step] if step in offered else [])
                offered = offered | {step: None}
            elif isinstance(step, t.Put) and step.name in locals:
                overwritten.update(((own, step.name), None) for own in offered if step.name.endswith(own.suffix))
            elif isinstance(step, b.Fork):
                ends = [follow(arm, offered) for arm in (step.then, step.otherwise)]
                offered = ({} if has_left(step.then) else ends[0]) | ({} if has_left(step.otherwise) else ends[1])
            elif isinstance(step, b.JumpTo) and not offered.keys() <= arriving[step.block].keys():
                arriving[step.block] |= offered
                pending[step.block] = None
        return offered

    while pending:
        block = pending.popitem()[0]
        offered = follow(block.steps, arriving[block])
        if isinstance(block, FlowBlock) and block.halt and block.halt.kind in ("done", "out"):
            block.menu = list(offered)
    return again, list(overwritten)


def _readers(blocks: list[FlowBlock], names: set[str]) -> dict[str, dict[b.PageBlock, int]]:
    """Liveness: for each of these variables, the blocks from which a play may read it before it sets it."""
    exposed: dict[str, list[b.PageBlock]] = {name: [] for name in names}
    before: dict[b.PageBlock, list[tuple[b.PageBlock, frozenset[str]]]] = defaultdict(list)
    for block in blocks if names else ():
        assigned: frozenset[str] = frozenset()
        for step in block.steps:
            for own in b.steps_within([step]):
                for name in names.intersection(names_read(*filter(None, [b.value_of(own)]))) - assigned:
                    exposed[name].append(block)
                if isinstance(own, b.JumpTo | Posting):
                    before[own.body if isinstance(own, Posting) else own.block].append((block, assigned))
            if isinstance(step, t.Put) and step.name in names:
                assigned |= {step.name}

    def earlier(name: str, block: b.PageBlock) -> list[b.PageBlock]:
        return [own for own, assigned in before[block] if name not in assigned]

    return {name: distances(exposed[name], partial(earlier, name)) for name in names}


def _spend(blocks: list[FlowBlock]) -> None:
    """An option that can be taken once asks whether it has been, but only where a play can come back to it."""
    onward = {block: [*jumps_from(block), *(own.body for own in block.menu)] for block in blocks}
    spent = {own.option.spent: None for block in blocks for own in postings(block.steps)}
    bits = {name: 1 << at for at, name in enumerate(spent)}
    before = dict.fromkeys(blocks, 0)
    for loop in reversed(list(sccs(blocks, onward.__getitem__))):
        taken = 0
        for block in loop:
            taken |= before[block]
            for step in b.steps_within(block.steps):
                taken |= bits.get(step.name, 0) if isinstance(step, t.Put) else 0
        for block in loop:
            for other in onward[block]:
                before[other] |= taken
            for own in postings(block.steps):
                if taken & bits[own.option.spent]:
                    own.condition = operation("and", own.condition, operation("not", v.Variable(own.option.spent)))


def _steady(block: FlowBlock) -> set[Posting]:
    """The options that it is sure to come to just before it halts, with nothing that they read changed between."""
    found: set[Posting] = set()
    changed: set[str] = set()
    for step in reversed(block.steps if block.menu else []):
        inside = list(b.steps_within([step]))
        if any(isinstance(own, b.JumpTo) for own in inside):
            break
        if isinstance(step, Posting) and not step.then and not dice_in(step.condition):
            found.update([step] if changed.isdisjoint(names_read(step.condition)) else [])
        changed.update(own.name for own in inside if isinstance(own, t.Put))
    return found


def _count_options(steps: Steps) -> None:
    for posting in postings(steps):
        more = v.Operation("+", (v.Variable(f.OPTIONS), v.Constant(1)))
        posting.then.append(t.Put(f.OPTIONS, more, **placed(posting.option.at)))


def on_taking(block: FlowBlock, taken: Posting, story: f.FlowStory) -> list[t.Put]:
    """What happens before the lines of an option that is taken."""
    puts = [t.Put(own.flag, FALSE) for own in block.menu if own.flag]
    puts += [t.Put(f.OPTIONS, v.Constant(0))] * story.counts_options
    puts += [] if taken.option.is_fallback else story.each_turn
    return [replace(put, **placed(taken.option.at)) for put in puts]
