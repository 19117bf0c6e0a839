"""A page as a section: its offers become choices, and what happens between them becomes scenes."""

from dataclasses import replace

from gamebook.formats.draft import DraftPlace, DraftScene, DraftSection
from gamebook.formats.script import blocks as b
from gamebook.formats.script import offers as o
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.evaluating import Evaluation
from gamebook.formats.script.outline import StoryOutline
from gamebook.formats.script.statements import Statements, StatementWriter, jumps, tidied
from gamebook.formats.script.walking import dice_in
from gamebook.model import expressions as e
from gamebook.model import statements as s


class SectionWriter:
    """A page that `is_ending` has no way on but the menu and starting again, or is tagged as an ending."""

    def __init__(self, outline: StoryOutline, page: b.ScriptPage, section: DraftSection, folded: dict[int, bool]):
        self.page, self.section, self.names = page, section, outline.memory.names
        self.writer = StatementWriter(outline, page.name, section, folded)
        self.outcome = outline.survey.passages[page.name].outcome
        self.steady = o.steady_offers(page)
        self.guards = {offer: self._guard(path) for offer, path in self.steady.items()}
        offers = [offer for offer in page.offers if self.guards.get(offer) != e.FALSE]
        onward = [offer for offer in offers if not offer.is_in_menu and o.may_leave(offer)]
        if outline.begins_afresh and all(o.is_link_to(offer, outline.story.start) for offer in onward):
            onward = []
        self.is_ending = bool(self.outcome) or not onward
        self.restarts = [] if self.is_ending else [own for own in offers if o.restarts(own)]
        self.offers = [offer for offer in offers if not o.restarts(offer) and self._is_kept(offer)]
        self.writer.plain.update(offer for offer in self.offers if offer in self.steady)
        self._wait: DraftScene | None = None

    def write(self) -> None:
        section, writer = self.section, self.writer
        taken = self._flags()
        if flags := (*writer.posted.values(), *taken.values()):
            section.add(s.Lose(flags))
        section.add(*writer.statements(self.page.blocks[0].steps))
        if jumps(section.statements) and not writer.pending:
            return
        choices = [choice for offer in self.offers for choice in self._choices(offer, taken.get(offer))]
        choices = [choice for choice in choices if choice.condition != e.FALSE]
        for block, scene in writer.pending:
            scene.add(*writer.statements(block.steps))
            self._then_wait(scene)
        if self._wait:
            self._then_wait(section)
        self._offer(self._wait or section, choices)

    def _is_kept(self, offer: b.PageOffer) -> bool:
        """On an ending, only what shows the rest of the page is kept."""
        return not self.is_ending or not (offer.is_in_menu or offer.source.repeats or o.may_leave(offer))

    def _guard(self, path: o.Path) -> e.Expr:
        tests = [(self.writer.condition(fork)[1], holds) for fork, holds in path]
        return tidied(e.apply("and", *(test if holds else ~test for test, holds in tests)))

    def _flags(self) -> dict[b.PageOffer, str]:
        """Gives each offer its guard. Returns the flags that tell which of the steady ones have been taken."""
        taken: dict[b.PageOffer, str] = {}
        posted = self.writer.posted
        for offer in (*self.offers, *self.restarts):
            if offer not in self.steady:
                posted[offer] = self.names.made_up(f"offer {len(posted) + 1}")
                self.guards[offer] = e.Flag(posted[offer])
            elif not offer.source.repeats and not b.leaves(offer.body.steps) and not _plain_go(offer):
                taken[offer] = self.names.made_up(f"taken {len(taken) + 1}")
                self.guards[offer] &= ~e.Flag(taken[offer])
            if test := offer.source.only_while:
                test = v.UnreadValue("a random condition") if dice_in(test) else test
                self.guards[offer] &= tidied(Evaluation(self.writer.memory, self.page.name, test).condition())
        return taken

    def _choices(self, offer: b.PageOffer, taken: str | None) -> list[s.Choice]:
        writer, label, guard = self.writer, offer.source.label, self.guards[offer]
        if go := _plain_go(offer):
            ways = writer.ways(go)[1]
            if len(names := [name for name in ways if isinstance(name, str)]) == len(ways):
                found = [self._choice(offer, name, label, guard & ways[name], writer.entering(name)) for name in names]
                # Where the only condition is which passage the link names, no author wrote it.
                return [replace(own, column=s.MADE_UP) if own.condition and guard == e.TRUE else own for own in found]
        effects = writer.statements(offer.body.steps)
        if (not offer.source.repeats and not jumps(effects)) or any(map(s.scene_of, s.nested(effects))):
            posted = None if offer.source.repeats else writer.posted.get(offer)
            effects[:0] = [s.Gain((taken,))] if taken else [s.Lose((posted,))] if posted else []
        match effects[-1] if effects else None:
            case s.Goto(target):
                return [self._choice(offer, target, label, guard, effects[:-1])]
            case s.GotoScene(scene):
                return [self._choice(offer, "", label, guard, effects[:-1], scene)]
        return [self._choice(offer, "", label, guard, effects, self._waiting())]

    def _choice(
        self, offer: b.PageOffer, target: str, label: str, guard: e.Expr, effects: Statements, scene: str = ""
    ) -> s.Choice:
        condition = None if guard == e.TRUE else guard
        choice = s.Choice(target, "" if label == target else label, condition, False, tuple(effects), scene)
        return self.writer.at(offer.source, choice)

    def _waiting(self) -> str:
        """The scene in which the player takes an offer, where there is more than one way to it."""
        self._wait = self._wait or self.section.scene(column=s.MADE_UP)
        return self._wait.name

    def _then_wait(self, place: DraftPlace) -> None:
        if not jumps(place.statements):
            place.add(s.GotoScene(self._waiting()))

    def _offer(self, place: DraftPlace, choices: list[s.Choice]) -> None:
        ending = s.Ending(self.outcome or "end")
        if jumps(place.statements):
            return
        if not choices:
            place.ending = ending
            return
        place.choices += choices
        ends = e.TRUE if self.is_ending else e.apply("or", *(self.guards[offer] for offer in self.restarts))
        if ends != e.FALSE:
            is_open = e.apply("or", *(self.guards[offer] for offer in self.offers if not offer.is_in_menu))
            if (is_over := tidied(ends & ~is_open)) != e.FALSE:
                place.add(s.If(is_over, (ending,), column=s.MADE_UP) if is_over != e.TRUE else ending)


def _plain_go(offer: b.PageOffer) -> t.Go | None:
    match offer.body.steps:
        case [t.Go() as go] if not dice_in(go.target):
            return go
    return None
