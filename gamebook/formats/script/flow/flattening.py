"""A FlowStory to a Book."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gamebook.formats.draft import Draft, DraftSection
from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.capping import with_caps
from gamebook.formats.script.finishing import finish
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.endings import EndingLabels
from gamebook.formats.script.flow.inlining import Steps
from gamebook.formats.script.flow.menus import fill_menus, joined, jumps_from, on_taking, postings
from gamebook.formats.script.flow.remarks import flow_remarks
from gamebook.formats.script.flow.unrolling import FlowBlock, FlowUnroller
from gamebook.formats.script.flow.writing import KnotWriter
from gamebook.formats.script.inference import TypeInference
from gamebook.formats.script.memory import StoryMemory
from gamebook.formats.script.statements import StepWriter
from gamebook.formats.script.survey import StorySurvey
from gamebook.formats.script.terms import Atom
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book
from gamebook.support import limits
from gamebook.support.errors import LimitError


def flattened_flow(story: f.FlowStory, file: str, kind: str) -> Book:
    """The book that plays as the story does, noted as read as `kind`."""
    try:
        unroller = FlowUnroller(story, deepest=limits.INK_NESTING)
    except LimitError:
        unroller = FlowUnroller(story, deepest=2)
    blocks = joined(unroller.blocks)
    fill_menus(blocks, story, unroller.temporary | unroller.hidden)
    between = [put for block in blocks for own in block.menu[:1] for put in on_taking(block, own, story)]
    between += story.each_turn
    survey = _survey(story, blocks, between, unroller.hidden)
    for block in blocks:
        block.steps = _gating(block.steps, survey)
    setup = _gating([*story.setup], survey)
    others = b.PageBlock(t.Placed(), [*setup, *_gating([*between], survey)])
    memory = _inferred(survey, [others, *blocks], story.made_up | unroller.temporary)
    always, entries, labels = set(unroller.always), _entries(blocks), EndingLabels(story)
    while True:
        # A test that turns out to be plainly true may have been written already, as another copy.
        tests: set[int] = set()
        draft = Draft(file, story.title, story.author, start=story.knots[0].name)
        draft.setup.add(*StepWriter(memory, "", DraftSection(""), {}).statements(setup))
        for knot in story.knots:
            if knot.name in entries:
                prose = "\n\n".join(knot.prose)
                section = draft.section(knot.name, "", prose, knot.at.line, knot.at.file)
                (writer := KnotWriter(story, memory, section, entries, always, labels)).write()
                tests |= writer.tests
        if tests.isdisjoint(always):
            break
    finish(draft, memory)
    # Such a story loops and counts as a program does, so a number that can grow for ever is no sign of a fault.
    draft.setup.add(s.Allow(("farming",)))
    book = with_caps(draft.imported(kind))
    return replace(book, remarks=tuple(flow_remarks(story, memory, book)))


def _survey(story: f.FlowStory, blocks: list[FlowBlock], between: list[t.Put], hidden: set[str]) -> StorySurvey:
    guards = (own.guard for block in blocks for own in block.menu)
    steps = [*b.steps_within(step for block in blocks for step in block.steps), *guards]
    lines: list[t.Line] = [*story.setup, *between, *(step for step in steps if isinstance(step, t.Put))]
    lines += [t.When(step.condition, ()) for step in steps if isinstance(step, b.Fork)]
    made_up = frozenset(story.made_up | hidden)
    return StorySurvey(t.ScriptStory((), "", setup=tuple(lines), unset=v.Constant(0), made_up=made_up))


def _gating(steps: Steps, survey: StorySurvey) -> Steps:
    """The steps, without those that set a variable on which nothing depends."""
    for step in steps:
        if isinstance(step, b.Fork):
            step.then, step.otherwise = _gating(step.then, survey), _gating(step.otherwise, survey)
    return [step for step in steps if not isinstance(step, t.Put) or step.name in survey.gating]


def _inferred(survey: StorySurvey, blocks: list[b.PageBlock], unset: Iterable[str]) -> StoryMemory:
    """The `unset` variables start at 0, or at what else of their type does not hold."""
    inference = TypeInference(StoryMemory(survey), [b.ScriptPage("", blocks)])
    types, names = inference.memory.types, sorted(set(unset) & survey.gating.keys())
    inference.run()
    for name in names:
        if Atom.TRUE in types[name].others:
            inference.add(name, Atom.FALSE)
        elif types[name].items is None:
            inference.add(name, e.FALSE)
    inference.run()
    for name in survey.gating:
        if types[name] == type(types[name])():
            inference.add(name, e.FALSE)
    inference.run()
    return StoryMemory(survey, types)


def _entries(blocks: list[FlowBlock]) -> dict[str, list[FlowBlock]]:
    def crossings(block: FlowBlock) -> Iterator[FlowBlock]:
        onward = (*jumps_from(block), *(own.body for own in (*block.menu, *postings(block.steps))))
        return (own for own in onward if own.section != block.section)

    found: dict[str, list[FlowBlock]] = {}
    tops = [block for block in blocks if block.is_top]
    for own in dict.fromkeys([*tops, *(own for block in blocks for own in crossings(block))]):
        found.setdefault(own.section, []).append(own)
    return found
