"""What must be known of the whole story before any passage is translated."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from gamebook.formats.twine.harlowe.macros import ARRAYS, CHANGERS, DATAMAPS, ROLES
from gamebook.formats.twine.harlowe.markup import NestedTooDeep, read_markup
from gamebook.formats.twine.harlowe.syntax import CodeTerm, Hook, MarkupNode, Prose, canonical, descendants
from gamebook.formats.twine.passage import TwinePassage
from gamebook.support.graphs import distances

COMPARISON = re.compile(r"is\b|[<>]|contains|does|matches")
_POSITION = re.compile(r"length|any|some|all|start|end|random|(\d+(st|nd|rd|th)|last|to)+", re.IGNORECASE)
_KINDS = {
    **dict.fromkeys((*ARRAYS, "history", "range", "shuffled", "sorted", "find"), "array"),
    **dict.fromkeys(DATAMAPS, "datamap"),
    **dict.fromkeys(("confirm", "visited", "savegame", "allpass", "somepass", "nonepass"), "boolean"),
    **dict.fromkeys(("random", "num", "number", "min", "max", "round", "floor", "ceil", "abs", "count"), "number"),
    **dict.fromkeys(("prompt", "str", "string", "text", "lowercase", "uppercase", "upperfirst", "joined"), "string"),
}


def bare(term: CodeTerm) -> CodeTerm:
    """Without its brackets."""
    while term.kind == "group":
        term = term.parts[0]
    return term


def name_of(term: CodeTerm) -> str | None:
    """That of a variable, or of a fixed field of one: "$bag.rope"."""
    if (term := bare(term)).kind == "variable":
        return term.text
    if term.is_operator("'s") and (owner := name_of(term.parts[0])):
        key = term.parts[1]
        if key.kind == "string" or (key.kind == "word" and not _POSITION.fullmatch(key.text)):
            return f"{owner}.{key.text}"
    return None


def owner_of(term: CodeTerm) -> str:
    """The longest fixed name that a write to this term falls within, or ""."""
    while not (name := name_of(term)) and term.parts:
        term = term.parts[0]
    return name or ""


def assignment(term: CodeTerm) -> tuple[CodeTerm, CodeTerm] | None:
    """The target and the value, if the term assigns."""
    if term.is_operator("to", "="):
        return term.parts[0], term.parts[1]
    if term.is_operator("into"):
        return term.parts[1], term.parts[0]
    if term.is_operator("+=", "-=", "*=", "/=", "%="):
        return term.parts[0], CodeTerm("binary", term.text[0], term.source, term.parts)
    return None


def entries(term: CodeTerm) -> list[tuple[str, CodeTerm]] | None:
    """Those of a datamap that is written out."""
    keys, values = term.parts[::2], term.parts[1::2]
    if term.is_call(*DATAMAPS) and len(keys) == len(values) and all(key.kind == "string" for key in keys):
        return [(key.text, value) for key, value in zip(keys, values, strict=True)]
    return None


class HarloweSurvey:
    """`stored` has all that is ever put in each name. The `shared` passages can be part of another's page."""

    def __init__(
        self,
        passages: Mapping[str, TwinePassage],
        nodes: Mapping[str, list[MarkupNode]],
        scripts: Sequence[TwinePassage],
    ) -> None:
        self.script_words = {canonical(word) for code in scripts for word in re.findall(r"[\w-]+", code.text)}
        self.passages, self.nodes = passages, nodes
        self.stored: dict[str, list[CodeTerm]] = defaultdict(list)
        self.fields: dict[str, dict[str, None]] = defaultdict(dict)
        self.calls: dict[str, list[tuple[str, CodeTerm]]] = defaultdict(list)
        self.named_hooks: list[Hook] = []
        self._strings: list[CodeTerm] = []
        self._aims: set[CodeTerm] = set()
        self.markup, self.kinds = cache(_markup), cache(self._kinds)
        for passage, written in nodes.items():
            self._note(passage, written)
        self._displays: dict[str, list[str]] = defaultdict(list)
        for passage, call in self.calls["display"]:
            self._displays[passage] += [p.text for p in self.sources(call) if p.kind == "string" and p.text in passages]
        self._around = [name for tag in ("startup", "header", "footer") for name in self.tagged(tag)]
        self.shared = set(self._around).union(*self._displays.values())

    def page_of(self, passage: str) -> Iterable[str]:
        """The passages that may be on one page with it."""
        if passage in self.shared:
            return self.passages
        return distances([passage, *self._around], lambda name: self._displays.get(name, ()))

    def may_print(self, words: str) -> bool:
        """Whether some string has these words, other than one that a click or a revision is aimed at."""
        return any(words in term.text for term in self._strings if term not in self._aims)

    def tagged(self, tag: str) -> list[str]:
        return sorted(name for name, passage in self.passages.items() if tag in passage.tags)

    def only(self, term: CodeTerm) -> CodeTerm:
        """The one thing that is ever put in the variable, if no part of it is changed; or else the term."""
        name = name_of(term) or ""
        stored = self.stored.get(name, [])
        return stored[0] if len({value.source for value in stored}) == 1 and name not in self.fields else bare(term)

    def sources(self, term: CodeTerm) -> Iterator[CodeTerm]:
        """Its terms, and those of all that is put in the variables that it reads, and so on."""
        waiting, seen = [term], set()
        while waiting:
            for part in waiting.pop().walk():
                yield part
                if (name := name_of(part)) and name not in seen:
                    seen.add(name)
                    waiting += self.stored.get(name, ())

    def kinds_of(self, term: CodeTerm) -> frozenset[str]:
        """What it is known that it may be: "boolean", "number", "string", "array", "datamap", or a macro's role."""
        return self._closure([term], self.kinds)

    def is_changer(self, term: CodeTerm) -> bool:
        return bool(self.kinds_of(term) & CHANGERS)

    def _kinds(self, name: str) -> frozenset[str]:
        return self._closure(list(self.stored.get(name, ())))

    def _closure(self, waiting: list[CodeTerm], known: Callable[[str], frozenset[str]] | None = None) -> frozenset[str]:
        """`known` gives a name's kinds. Without it, all that is stored in the name is followed."""
        kinds, seen = set[str](), set()
        while waiting:
            term = bare(waiting.pop())
            if (name := name_of(term)) and known:
                kinds |= known(name)
            elif name:
                waiting += () if name in seen else self.stored.get(name, ())
                seen.add(name)
            elif term.is_operator("+", "-", "...") or term.is_call("either"):
                waiting += term.parts
            elif term.is_call("cond"):
                waiting += [*term.parts[1::2], *term.parts[-1:]]
            elif term.kind == "call":
                kinds.add(_KINDS.get(term.text) or ROLES.get(term.text, "value"))
            elif term.kind in ("number", "string"):
                kinds.add(term.kind)
            elif term.is_operator("*", "/", "%"):
                kinds.add("number")
            elif term.text.lower() in ("true", "false", "and", "or", "not") or COMPARISON.match(term.text):
                kinds.add("boolean")
        return frozenset(kinds - {"value"})

    def _note(self, passage: str, nodes: Sequence[MarkupNode]) -> None:
        parts = list(descendants(nodes))
        self.named_hooks += [part for part in parts if isinstance(part, Hook) and part.name]
        for term in (part for part in parts if isinstance(part, CodeTerm)):
            if term.kind == "call":
                self.calls[term.text].append((passage, term))
                self._aims.update(term.parts if ROLES.get(term.text) in ("click", "revision") else ())
            elif term.kind == "string":
                self._strings.append(term)
            if pair := assignment(term):
                self._store(owner_of(pair[0]), pair[1] if name_of(pair[0]) else term)
            elif term.is_operator("bind", "2bind"):
                self._store(owner_of(term.parts[0]), term)
            elif term.is_operator("'s") and (name := name_of(term)):
                self.fields[owner_of(term.parts[0])][name] = None
            elif term.kind == "string" and "(" in term.text:
                self._note(passage, self.markup(term.text))
            if term.is_call("move"):
                for moved in filter(None, map(assignment, term.parts)):
                    self._store(owner_of(moved[1]), term)

    def _store(self, name: str, value: CodeTerm) -> None:
        self.stored[name].append(value)
        for part in value.parts if value.is_operator("+") else (value,):
            for key, held in entries(part) or ():
                self.fields[name][f"{name}.{key}"] = None
                self._store(f"{name}.{key}", held)


def _markup(text: str) -> list[MarkupNode]:
    """What a string is, once it is printed."""
    try:
        return read_markup(text)
    except NestedTooDeep:
        return [Prose(0, text)]
