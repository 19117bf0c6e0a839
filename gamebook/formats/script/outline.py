"""A story's pages with the types of its variables. Each depends on the other, so both are found in rounds."""

from dataclasses import replace

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.assigned import PageUses, read_unset
from gamebook.formats.script.expanding import PageExpander
from gamebook.formats.script.inference import TypeInference
from gamebook.formats.script.memory import PREVIOUS, StoryMemory
from gamebook.formats.script.steering import steering_values
from gamebook.formats.script.survey import StorySurvey
from gamebook.formats.script.terms import term_of
from gamebook.formats.script.variables import VariableType
from gamebook.formats.script.walking import lines_within, names_read, values_within

_BEGUN = "\nnext begun"


class StoryOutline:
    """`pages` are the passages that are sections. The `unset` variables may be read before they are set.

    If it `begins_afresh`, nothing that a play did decides where it can go once it enters the start again.
    """

    def __init__(self, story: t.ScriptStory, file: str) -> None:
        self.survey = survey = StorySurvey(_with_plain_setup(story))
        self.story = story = survey.story
        included: dict[tuple[str, v.Value], list[str | None]] = {}
        entered = {story.start} | {own.name for own in story.passages if not own.is_apart}
        while True:
            expander = PageExpander(survey, file, included)
            self.setup = expander.page("", story.setup, (), t.Placed())
            self.pages = {
                own.name: expander.page(own.name, (*story.header, *own.lines, *story.footer), story.menu, own)
                for own in survey.passages.values()
                if own.name in entered
            }
            inference = self._inferred()
            named = {key: [*included.get(key, ()), *inference.named(*key)] for key in expander.computed}
            more = included | {key: list(dict.fromkeys(names)) for key, names in named.items()}
            targets = {name for names in inference.targets.values() for name in names}
            if more == included and targets <= entered:
                break
            included, entered = more, entered | targets
        self.inlined, self.looking_back = expander.inlined, inference.looking_back
        self._drop_included(inference)
        self.memory = StoryMemory(survey, inference.memory.types)

    def _inferred(self) -> TypeInference:
        story = self.story
        temporary = {name for name in story.temporary if not self.survey.is_never_set(name)}
        uses = {name: PageUses(page) for name, page in self.pages.items()}
        for name, page in self.pages.items():
            page.blocks[0].steps[:0] = [t.Put(own, story.unset) for own in sorted(uses[name].exposed & temporary)]
        inference = TypeInference(StoryMemory(self.survey), [self.setup, *self.pages.values()])
        if story.start in inference.looking_back:
            inference.add(PREVIOUS + story.start, "")
        first = PageUses(self.setup)
        self.unset: set[str] = set()
        while True:
            inference.run()
            known = {key: [name for name in names if name in uses] for key, names in inference.targets.items()}
            carried = read_unset(uses, known, story.start) - story.temporary
            if not (new := ((carried - first.at_rest) | first.exposed) - self.unset):
                # What is read only where no play goes still needs a value.
                types = inference.memory.types
                new = {name for name in self.survey.gating if types[name] == VariableType()} - self.unset
            if not new:
                break
            self.unset |= new
            for name in sorted(new):
                inference.add(name, term_of(story.unset))
        steps = [step for page in self.pages.values() for step in page.steps()]
        steering = steering_values(story)
        carried &= set(names_read(*steering))
        self.begins_afresh = (
            carried.isdisjoint(self.survey.untracked | {step.name for step in steps if isinstance(step, t.Put)})
            and story.start not in inference.looking_back
            and not any(isinstance(own, v.Visits | v.UnreadValue) for own in values_within(*steering))
        )
        return inference

    def _drop_included(self, inference: TypeInference) -> None:
        """A passage that is only included, or shown in some other way, is no section."""
        self.targets = inference.targets
        apart = {name for name in self.pages if name in self.inlined or self.survey.passages[name].is_used}
        apart -= {self.story.start}
        while (
            entered := {own for (page, _), names in self.targets.items() if page not in apart for own in names} & apart
        ):
            apart -= entered
        self.pages = {name: page for name, page in self.pages.items() if name not in apart}


def _with_plain_setup(story: t.ScriptStory) -> t.ScriptStory:
    """A Book's set-up cannot ask, offer or jump. From the first line that may, it is run on the first page instead."""
    passages = {passage.name: passage for passage in story.passages}

    def is_plain(line: t.Line, within: tuple[str, ...] = ()) -> bool:
        match line:
            case t.Include(v.Constant(str(name))) if name not in within and len(within) < 10:
                lines = lines_within(passages[name].lines if name in passages else ())
                return all(is_plain(own, (*within, name)) for own in lines)
            case t.UnreadCode():
                return not line.targets
        return isinstance(line, t.Put | t.When | t.Show | t.Malformed)

    at = next((at for at, own in enumerate(story.setup) if not all(map(is_plain, lines_within([own])))), None)
    if at is None:
        return story
    once = t.When(v.Variable(_BEGUN), (), (t.Put(_BEGUN, v.Constant(True)), *story.setup[at:]))
    at_start = t.When(v.Operation("=", (v.PassageName(), v.Constant(story.start))), (once,))
    return replace(story, setup=story.setup[:at], header=(at_start, *story.header))
