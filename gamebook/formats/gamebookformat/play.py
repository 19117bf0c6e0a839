"""One section's links and tags, in the order of its text, as statements and choices."""

from collections.abc import Sequence
from dataclasses import dataclass

from gamebook.formats.draft import DraftSection, joined, literal
from gamebook.formats.gamebookformat.sheet import TagSheet, is_sound
from gamebook.formats.gamebookformat.syntax import Tag
from gamebook.model import expressions as e
from gamebook.model import statements as s

_COMPARISONS = {"atleast": ">=", "morethan": ">", "lessthan": "<"}
_SIGNS = {"set": "=", "init": "=", "inc": "+=", "dec": "-="}
_NO_EFFECT = ("b", "img", "collect", "count")


@dataclass
class _Step:
    """A statement, or the link that `tag` is. `offer` is the label of a `may`."""

    tag: Tag
    conditions: list[e.Expr]
    effects: list[s.AnyStatement]
    offer: str = ""

    def write(self, section: DraftSection) -> None:
        tag, effects = self.tag, tuple(self.effects)
        condition = joined("and", self.conditions) if self.conditions else None
        if tag.is_link and effects[:1] != (s.Goto(tag.name),):
            section.choices.append(s.Choice(tag.name, tag.inner, condition, effects=effects, line=tag.line))
        elif self.offer:
            section.add(s.May(self.offer, condition, effects), line=tag.line)
        else:
            section.add(*([s.If(condition, effects)] if condition else effects), line=tag.line)


def _written(tag: Tag) -> str:
    return f"[{f'{tag.name} {tag.about}'.strip()}]{tag.inner}"


def _learning(flag: str) -> list[s.AnyStatement]:
    return [s.Gain((flag,), learned=True)] if flag else []


class Playing:
    def __init__(self, sheet: TagSheet, section: DraftSection, is_setup: bool = False) -> None:
        self.sheet, self.section, self.is_setup = sheet, section, is_setup
        self.begun = set() if is_setup else set(sheet.begun_at_once)  # counters that surely have a value
        self.steps: list[_Step] = []
        self.test: Sequence[e.Expr] = []  # what the next link needs
        self.tests: list[Tag] = []  # the last few tags that say so
        self.implied = False  # the test is only the other side of an xor
        self.unless: list[e.Expr] = []  # what must hold for the reader to read on
        self.priced: _Step | None = None
        self.linked = False

    def run(self, tags: list[Tag]) -> None:
        changes = [(n, t) for n, t in enumerate(tags) if is_sound(t) and t.name in (*_SIGNS, "add", "drop")]
        last_changed = {self.sheet.name(tag): number for number, tag in changes}
        for number, tag in enumerate(tags):
            if tag.is_link:
                if not self._link(tag):
                    break
            elif tag.name == "random":
                self._random(tag, [later for later in tags[number:] if later.is_link])
                break
            elif tag.name in ("has", "hasnot", *_COMPARISONS):
                self._test(tag, number, is_sound(tag) and last_changed.get(self.sheet.name(tag), 0) > number)
            elif is_sound(tag):
                self._change(tag)
            elif tag.name not in _NO_EFFECT:
                self.section.todo(f"{_written(tag)} is not understood", tag.line)
        for step in self.steps:
            step.write(self.section)

    def _add(self, tag: Tag, conditions: Sequence[e.Expr], *effects: s.AnyStatement, offer: str = "") -> _Step:
        self.steps.append(_Step(tag, [*self.unless, *conditions], list(effects), offer))
        return self.steps[-1]

    def _link(self, tag: Tag) -> bool:
        """Whether the reader can read on past it."""
        test, marks = self.test, tag.about.split()
        failed = [e.Op("not", (condition,)) for condition in test]
        self.priced = self._add(tag, test)
        self.test, self.implied = failed if "xor" in marks else [], True
        for mark in marks:
            if mark not in ("xor", "auto") or (mark == "xor" and not test):
                self.section.todo(f"“{mark}” in the link to {tag.name} is not understood", tag.line)
        if "auto" in marks and test:
            if self.linked:
                self.unless += failed
            else:
                self.priced.effects.append(s.Goto(tag.name))
                self.priced = None
                return True
        self.linked = True
        return "auto" not in marks or bool(test)

    def _random(self, tag: Tag, links: list[Tag]) -> None:
        if links:
            self.steps.append(_Step(tag, [], [s.Roll(e.Dice(1, e.Number(len(links))))]))
        for face, link in enumerate(links, 1):
            self._add(link, [e.apply("=", e.Word("roll"), face)])

    def _test(self, tag: Tag, number: int, changes_later: bool) -> None:
        # Of several tests before one link, the last is read, and it is not known whether the others count.
        self.tests = [*self.tests[-2:], tag] if self.test and not self.implied else [tag]
        name, self.implied = self.sheet.name(tag), False
        if not is_sound(tag):
            self.test = [e.Unknown(_written(tag))]
        elif tag.name in _COMPARISONS:
            self.test = [e.Op(_COMPARISONS[tag.name], (e.Count(name), literal(tag.inner)))]
        else:
            self.test = [e.Flag(name) if tag.name == "has" else ~e.Flag(name)]
        if changes_later:  # choices are opened after all the statements, so the answer is kept
            kept = f"passed test {number + 1} of {self.section.id}"
            self.steps += [_Step(tag, [], [s.Lose((kept,))]), _Step(tag, [*self.test], _learning(kept))]
            self.test = [e.Flag(kept)]
        if earlier := self.tests[:-1]:
            self.test = [self.test[0] & e.Unknown(" ".join(map(_written, earlier)))]

    def _change(self, tag: Tag) -> None:
        name = self.sheet.name(tag)
        dropped = f"{name} dropped" if name in self.sheet.once_only else ""
        losing = [s.Lose((name,)), *_learning(dropped)]
        fresh = [~e.Flag(dropped)] if dropped else []
        if tag.name == "add":
            self._add(tag, fresh, s.Gain((name,), learned=tag.about.startswith("code")))
        elif tag.name == "found":
            self.priced = self._add(tag, [~e.Flag(name), *fresh], s.Gain((name,)), offer=f"Take {tag.inner}")
        elif tag.name == "drop":
            self._add(tag, [e.Flag(name)] if dropped else [], *losing)
        elif tag.name in _SIGNS:
            begun = self.sheet.begun_flag(name)
            effects = [s.Change(e.Count(name), _SIGNS[tag.name], literal(tag.inner)), *_learning(begun)]
            if tag.name != "init":
                self._add(tag, [], *effects)
            elif name not in self.begun:
                self._add(tag, [] if self.is_setup else self.sheet.not_begun(name), *effects)
            self.begun.add(name)
        elif tag.name == "min":
            return
        elif self.priced is None:
            self.section.todo(f"the price of {tag.inner} follows no link or find that it can be put on", tag.line)
        elif tag.name == "cost":
            self.priced.conditions.append(e.Count(name) >= literal(int(tag.inner) + self.sheet.minimum(name)))
            self.priced.effects.append(s.Change(e.Count(name), "-=", literal(tag.inner)))
        else:
            self.priced.conditions.append(e.Flag(name))
            self.priced.effects += losing
