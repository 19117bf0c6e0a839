"""One section's links and tags, in the order of its text, as statements and choices."""

from dataclasses import dataclass, field

from gamebook.formats.draft import SectionBuilder, label_text, target_text
from gamebook.formats.gamebookformat.sheet import Sheet, is_sound
from gamebook.formats.gamebookformat.syntax import Tag

_TESTS = {"has": "{}", "hasnot": "not {}", "atleast": "{} >= {}", "morethan": "{} > {}", "lessthan": "{} < {}"}
_SIGNS = {"set": "=", "init": "=", "inc": "+=", "dec": "-="}
_NO_EFFECT = ("b", "img", "collect", "count")


@dataclass
class _Step:
    """A statement, or the link that `tag` is. `opening` is the start of a `may`."""

    tag: Tag
    conditions: list[str]
    effects: list[str] = field(default_factory=list)
    opening: str = ""


class Playing:
    def __init__(self, sheet: Sheet, section: SectionBuilder, is_setup: bool = False) -> None:
        self.sheet, self.section, self.is_setup = sheet, section, is_setup
        self.begun = set() if is_setup else set(sheet.begun_at_once)  # counters that surely have a value
        self.steps: list[_Step] = []
        self.test = ""  # what the next link needs
        self.implied = False  # the test is only the other side of an xor
        self.unless = ""  # what must hold for the reader to read on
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
            elif is_sound(tag) and tag.name in _TESTS:
                self._test(tag, number, last_changed.get(self.sheet.name(tag), 0) > number)
            elif is_sound(tag):
                self._change(tag)
            elif tag.name not in _NO_EFFECT:
                self.section.todo(f"[{f'{tag.name} {tag.about}'.strip()}]{tag.inner} is not understood", tag.line)
        for step in self.steps:
            guard = f"if {' and '.join(step.conditions)}" if step.conditions else ""
            head, effects = f"{step.opening} {guard}".strip(), "; ".join(step.effects)
            if step.tag.is_link and step.effects[:1] != [f"goto {target_text(step.tag.name)}"]:
                when = head.removeprefix("if ")
                self.section.link(step.tag.name, step.tag.inner, when=when, then=effects, line=step.tag.line)
            else:
                self.section.do(f"{head}: {effects}" if head else effects, step.tag.line)

    def _add(self, tag: Tag, conditions: list[str], *effects: str, opening: str = "") -> _Step:
        self.steps.append(_Step(tag, list(filter(None, [self.unless, *conditions])), list(effects), opening))
        return self.steps[-1]

    def _link(self, tag: Tag) -> bool:
        """Whether the reader can read on past it."""
        test, marks = self.test, tag.about.split()
        self.priced = self._add(tag, [test])
        self.test, self.implied = f"not ({test})" if "xor" in marks and test else "", True
        for mark in marks:
            if mark not in ("xor", "auto") or (mark == "xor" and not test):
                self.section.todo(f"“{mark}” in the link to {tag.name} is not understood", tag.line)
        if "auto" in marks and test:
            if self.linked:
                self.unless = " and ".join(filter(None, [self.unless, f"not ({test})"]))
            else:
                self.priced.effects.append(f"goto {target_text(tag.name)}")
                self.priced = None
                return True
        self.linked = True
        return "auto" not in marks or bool(test)

    def _random(self, tag: Tag, links: list[Tag]) -> None:
        if links:
            self.steps.append(_Step(tag, [], [f"roll 1d{len(links)}"]))
        for face, link in enumerate(links, 1):
            self._add(link, [f"roll = {face}"])

    def _test(self, tag: Tag, number: int, changes_later: bool) -> None:
        if self.test and not self.implied:
            self.section.todo("several conditions stand before one link, and only the last is read", tag.line)
        self.test, self.implied = _TESTS[tag.name].format(self.sheet.name(tag), tag.inner), False
        if changes_later:  # choices are opened after all the statements, so the answer is kept
            kept = label_text(f"passed test {number + 1} of {self.section.id}")
            self.steps += [_Step(tag, [], [f"lose {kept}"]), _Step(tag, [self.test], [f"learn {kept}"])]
            self.test = kept

    def _change(self, tag: Tag) -> None:
        name = self.sheet.name(tag)
        dropped = f'{name[:-1]} dropped"' if name in self.sheet.once_only else ""
        losing = [f"lose {name}", *([f"learn {dropped}"] if dropped else [])]
        fresh = dropped and f"not {dropped}"
        if tag.name == "add":
            self._add(tag, [fresh], f"{'learn' if tag.about.startswith('code') else 'gain'} {name}")
        elif tag.name == "found":
            opening = f"may {label_text(f'Take {tag.inner}')}"
            self.priced = self._add(tag, [f"not {name}", fresh], f"gain {name}", opening=opening)
        elif tag.name == "drop":
            self._add(tag, [dropped and name], *losing)
        elif tag.name in _SIGNS:
            begun = self.sheet.begun_flag(name)
            effects = [f"{name} {_SIGNS[tag.name]} {tag.inner}", *([f"learn {begun}"] if begun else [])]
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
            self.priced.conditions.append(f"{name} >= {int(tag.inner) + self.sheet.minimum(name)}")
            self.priced.effects.append(f"{name} -= {tag.inner}")
        else:
            self.priced.conditions.append(name)
            self.priced.effects += losing
