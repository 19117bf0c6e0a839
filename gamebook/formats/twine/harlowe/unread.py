"""All that a piece of Harlowe may do, for code that cannot be followed step by step."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from gamebook.formats.script.tree import Placed, UnreadCode
from gamebook.formats.twine import javascript
from gamebook.formats.twine.harlowe.macros import ROLES
from gamebook.formats.twine.harlowe.survey import HarloweSurvey, assignment, name_of, owner_of
from gamebook.formats.twine.harlowe.syntax import (
    CodeTerm,
    MacroCode,
    MarkupNode,
    PassageLink,
    ScriptTag,
    descendants,
)

_MOST_NAMED = 10  # of the targets of code that may lead anywhere; more would only crowd the map
VARIABLE = re.compile(r"(?<!\w)[$_]\w+")
_LEADS_ON = re.compile(r"\[\[|go-?to:", re.IGNORECASE)
_CHANGED_BY_METHOD = re.compile(r"([$_]\w+)\.(?:push|pop|shift|unshift|splice|set|delete|add|clear)\(")


@dataclass
class Touched:
    """`follows` are the variables whose values it may run, `:` passages that it may display, and `?` hooks."""

    writes: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    follows: set[str] = field(default_factory=set)
    leads_anywhere: bool = False

    def __bool__(self) -> bool:
        return bool(self.writes or self.targets or self.leads_anywhere)

    def add(self, other: "Touched") -> None:
        self.writes |= other.writes
        self.targets |= other.targets
        self.reads |= other.reads
        self.leads_anywhere |= other.leads_anywhere

    def line(self, words: str, place: Placed) -> UnreadCode:
        writes, targets, reads = (tuple(sorted(names)) for names in (self.writes, self.targets, self.reads))
        if self.leads_anywhere and len(targets) > _MOST_NAMED:
            targets = ()
        return UnreadCode(words, writes, targets, self.leads_anywhere, reads, file=place.file, line=place.line)


class Touches:
    """`used` grows to hold the passages that unread code may display, and `printed` the variables shown."""

    def __init__(self, survey: HarloweSurvey) -> None:
        self.survey = survey
        self.used: set[str] = set()
        self.printed: set[str] = set()
        self._own, self._whole = cache(self._own_of), cache(self._whole_of)

    def of(self, *parts: MarkupNode | CodeTerm) -> Touched:
        """What running and printing them may do."""
        touched = self._direct(MacroCode(0, part) if isinstance(part, CodeTerm) else part for part in parts)
        for key in touched.follows:
            touched.add(self._whole(key))
        return touched

    def _whole_of(self, key: str) -> Touched:
        whole, waiting, seen = Touched(), [key], {key}
        while waiting:
            whole.add(own := self._own(waiting.pop()))
            waiting += own.follows - seen
            seen |= own.follows
        return whole

    def _own_of(self, key: str) -> Touched:
        if key.startswith(":"):
            self.used.add(key[1:])
            return self._direct(self.survey.nodes.get(key[1:], ()))
        if key.startswith("?"):
            return self._direct(hook for hook in self.survey.named_hooks if key in ("?", f"?{hook.name}"))
        # An assignment to a part of the variable is stored whole, and only its value can be run.
        values = [pair[1] if (pair := assignment(value)) else value for value in self.survey.stored.get(key, ())]
        own = self._direct(MacroCode(0, v) for v in values if not v.is_operator("bind", "2bind") and v.text != "move")
        own.follows |= set(self.survey.fields.get(key, ()))
        return own

    def _direct(self, nodes: Iterable[MarkupNode]) -> Touched:
        touched, waiting = Touched(), [list(nodes)]
        while waiting:
            for part in descendants(waiting.pop()):
                if isinstance(part, PassageLink):
                    is_computed = part.target not in self.survey.passages and re.search(r"[$_]\w|\(\S+:", part.target)
                    touched.targets |= set() if is_computed else {part.target}
                    touched.leads_anywhere |= bool(is_computed)
                elif isinstance(part, ScriptTag):
                    if code := javascript.effects(part.code, Placed(), self.survey.passages):
                        touched.add(Touched({*code.writes}, {*code.targets}, {*code.reads}, set(), code.leads_anywhere))
                elif isinstance(part, CodeTerm) and part.kind == "string":
                    waiting += [self.survey.markup(part.text)] if re.search(r"[\[($<]", part.text) else []
                    touched.leads_anywhere |= part.text.count("[[") > part.text.count("]]")
                elif isinstance(part, CodeTerm):
                    self._term(part, touched)
        return touched

    def _term(self, term: CodeTerm, touched: Touched) -> None:
        if name := name_of(term):
            touched.reads.add(name)
            touched.follows.add(name)
        elif pair := assignment(term):
            touched.writes |= _written(pair[0])
        elif term.is_operator("bind", "2bind"):
            touched.writes |= _written(term.parts[0])
        elif term.kind == "unparsed":
            touched.reads.update(VARIABLE.findall(term.text))
            touched.leads_anywhere |= bool(_LEADS_ON.search(term.text))
            touched.writes.update(_CHANGED_BY_METHOD.findall(term.text))
        elif term.kind == "call":
            self._call(term, touched)

    def _call(self, call: CodeTerm, touched: Touched) -> None:
        role, last = ROLES.get(call.text), call.parts[-1] if call.parts else None
        if VARIABLE.match(call.text):
            touched.reads.add(call.text)
            touched.follows.add(call.text)
        elif role == "storylet link":
            touched.targets.update(passage for passage, _ in self.survey.calls["storylet"])
        elif last is None:
            return
        elif last.kind == "unparsed" and role in ("assignment", "input", "dialog"):
            touched.writes.update(VARIABLE.findall(last.text) or ["*"])
        elif call.text == "move":
            touched.writes.update(*(_written(pair[1]) for pair in filter(None, map(assignment, call.parts))))
        elif role in ("jump", "passage link") or call.text == "linkrevealgoto":
            touched.targets.update(names := self._named(last))
            touched.leads_anywhere |= not names
        elif role == "showing" and call.text != "hide":
            aims = call.parts[call.text == "linkshow" :]
            touched.follows.update(f"?{aim.text}" if aim.kind == "hook_name" else "?" for aim in aims)
        elif role == "display":
            touched.follows.update(f":{name}" for name in self._named(last) or self.survey.passages)
        elif role is None:
            touched.targets.update(p.text for p in call.parts if p.kind == "string" and p.text in self.survey.passages)

    def _named(self, term: CodeTerm) -> list[str]:
        """The passages that it may name, if they are written out."""
        options = term.parts if term.is_call("either") else (term,)
        return [option.text for option in options] if all(option.kind == "string" for option in options) else []


def _written(target: CodeTerm) -> set[str]:
    if target.kind == "call":
        return {part.text for part in target.walk() if part.kind == "variable"}
    return {owner_of(target)} - {""}
