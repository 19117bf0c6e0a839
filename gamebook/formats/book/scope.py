"""What each name and section id in a book stands for.

Text, names and ids come as the parser's tokens, or as plain strings from a draft, which count as quoted.
"""

import re
from collections.abc import Iterable, Sequence

from lark import Token

from gamebook.formats.book.syntax import CLAUSE_WORDS, Complaint
from gamebook.formats.text import NO_CHARACTER, tidy
from gamebook.model.book import Book, Group, state_flag
from gamebook.model.expressions import Flag
from gamebook.model.names import fold, is_numeral, is_reserved, plain_id
from gamebook.model.statements import Do
from gamebook.model.wording import listed, name_text
from gamebook.rules.registry import RULE_SETS
from gamebook.rules.ruleset import RuleSet
from gamebook.support import limits
from gamebook.support.errors import did_you_mean


def clean(text: str) -> str:
    """As a file would hold it. An import's escapes can spell what no file could."""
    if stray := NO_CHARACTER.search(text):
        raise Complaint(0, f"U+{ord(stray[0]):04X} is not a character", "remove it")
    return text if text.isascii() and text.isprintable() else tidy(text)


def is_bare(token: str) -> bool:
    return isinstance(token, Token) and token.type != "TEXT"


def text_of(token: str | None) -> str:
    if not isinstance(token, Token):
        return clean(" ".join(token.split())) if token else ""
    return re.sub(r'\\(["“”\\])', lambda escape: "\\" if escape[1] == "\\" else '"', token[1:-1])


def name_of(token: str) -> str:
    if not is_bare(token):
        if not (name := text_of(token)).strip():
            raise Complaint(token, "a name cannot be empty")
        return name
    if is_reserved(token):
        raise Complaint(token, f"{token} is a reserved word", f'to use it as a name, put it in quotes: "{token}"')
    if not token.isidentifier():
        raise Complaint(token, f"{token} is not one word", f'put it in quotes: "{token}"')
    return str(token)


def id_of(token: str) -> str:
    if is_numeral(token) and is_bare(token) and len(token) <= limits.DIGITS:
        return plain_id(str(token))
    section = plain_id(str(token)) if is_bare(token) else text_of(token) if isinstance(token, Token) else clean(token)
    if "\n" in section:
        raise Complaint(token, f"the section id {section!r} holds a line end")
    if not section.strip() or len(section) > limits.DIGITS:
        raise Complaint(token, f"a section id has from 1 to {limits.DIGITS:,} characters")
    if is_bare(token) and not f"_{token}".isidentifier():
        raise Complaint(token, f"{token} is not a plain section id", f'put it in quotes: "{token}"')
    return section


def scene_name(token: str) -> str:
    """Never in quotes, for `-> scene "Rest"` is a link to a section whose id is scene."""
    if not re.fullmatch(r"\w+", token) or not f"_{token}".isidentifier() or fold(token) in ("if", "otherwise"):
        raise Complaint(token, f"{token} cannot name a scene", "use one word, of letters, digits and _")
    return str(token)


def clause_stats(rules: RuleSet | None) -> frozenset[str]:
    """The words of a fight's clauses that these rules have as a foe's stats."""
    return CLAUSE_WORDS.intersection(map(fold, rules.foe_stats if rules else ()))


def words_of(state: Group) -> list[str]:
    return [flag.removeprefix(state_flag(state.name, "")) for flag in state.flags]


class Scope:
    """An error has been reported for each `excused` name, or for its declaration, so no more is said against it.

    `origin` is the overlay that is being read, if any. `expanded` counts the statements that `do` has stood for.
    `within` is the section that is being read, if any.
    """

    def __init__(self) -> None:
        self.rules: RuleSet | None = None
        self.kinds: dict[str, str] = {}
        self.spellings: dict[str, str] = {}
        self.excused: set[str] = set()
        self.rules_excused = False
        self.groups: dict[str, Group] = {}
        self.defines: dict[str, Do | None] = {}  # None until it has been read
        self.origin = ""
        self.expanded = 0
        self.within: str | None = None
        self._scenes: dict[str, str] = {}
        self._ids: dict[str, list[str]] = {}

    @classmethod
    def of(cls, book: Book) -> "Scope":
        """With all that a book's header declares."""
        scope = cls()
        for kind, names in (("param", book.params), ("counter", [counter.name for counter in book.counters])):
            for name in names:
                scope.declare(name, kind)
        for group in book.groups:
            scope.declare(group.name, "state" if group.exclusive else "group")
            scope.groups[fold(group.name)] = group
        scope.defines = {fold(name): Do(name, effects) for name, effects in book.defines.items()}
        return scope

    def declare(self, name: str, kind: str) -> None:
        self.kinds[fold(name)] = kind
        self.spellings.setdefault(fold(name), name)

    def excuse(self, name: str, kind: str) -> None:
        self.excused.add(fold(name))
        if fold(name) not in self.kinds:
            self.declare(name, kind)

    def excuse_rules(self) -> None:
        self.rules_excused = True
        self.excused |= {fold(stat.name) for rules in RULE_SETS.at_hand.values() for stat in rules.stats}

    def look_up(self, token: str) -> tuple[str, str]:
        """The name as first written, and whether it is a "counter", a "param", a "group", a "state" or a "flag"."""
        name = name_of(token)
        return self.spellings.setdefault(fold(name), name), self.kinds.get(fold(name), "flag")

    def expect(self, token: str, *kinds: str) -> str:
        name, kind = self.look_up(token)
        if kind in kinds or fold(name) in self.excused:
            return name
        if kind == "flag":
            raise self.undeclared(token, name, kinds[0])
        fix = f"to change it, write {name} += 1 or {name} -= 1" if kind == "counter" and "flag" in kinds else ""
        fix = "a param never changes; declare it as a counter" if (kind, *kinds) == ("param", "counter") else fix
        fix = f"set it or test it like this: {name} = WORD" if kind == "state" else fix
        raise Complaint(token, f"{name} is a {kind}, not a {kinds[0]}", fix)

    def group(self, token: str) -> Group:
        """The group or the state that was declared with this name."""
        name = self.look_up(token)[0]
        if fold(name) in self.groups:
            return self.groups[fold(name)]
        if fold(name) in self.excused:
            return Group(name, ((Flag(name), 1),))
        raise Complaint(token, f"{name} is used before its members are known", "declare it above this line")

    def state_flag(self, token: str, word: str) -> str:
        """The flag for one word of a state."""
        state = self.group(token)
        for flag, known in zip(state.flags, words := words_of(state), strict=True):
            if fold(known) == fold(name_of(word)) or fold(state.name) in self.excused:
                return flag
        fix = did_you_mean(name_of(word), words) or f"it can be {listed(words, 'or')}"
        raise Complaint(word, f"{state.name} is never {name_of(word)}", fix)

    def things(self, tokens: Iterable[str], *kinds: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The flags and the counters in a list of names of these kinds. A group stands for its members."""
        flags: list[str] = []
        counters: list[str] = []
        for token in tokens:
            name, kind = self.look_up(token)
            if kind not in kinds:
                flags.append(self.expect(token, "flag"))
            elif kind in ("group", "state"):
                flags += self.group(token).flags
                counters += self.group(token).counters
            else:
                (counters if kind == "counter" else flags).append(name)
        return tuple(dict.fromkeys(flags)), tuple(dict.fromkeys(counters))

    def flags(self, tokens: Sequence[str], *kinds: str) -> tuple[str, ...]:
        """The same where no counter can stand, even in a group."""
        flags, counters = self.things(tokens, "flag", "group", *kinds)
        if counters:
            group = next(token for token in tokens if self.things([token], "flag", "group", *kinds)[1])
            message = f"{name_of(group)} holds the counter {counters[0]}, and only flags can stand here"
            raise Complaint(group, message, "name the flags, or make a group of them")
        return flags

    def undeclared(self, where: object, name: str, kind: str) -> Complaint:
        """A misspelling is reported wherever it stands, a missing line only once."""
        fix = did_you_mean(name, self.named(kind))
        known = RULE_SETS.at_hand.values()
        owners = [rules.name for rules in known if any(fold(s.name) == fold(name) for s in rules.stats)]
        if not fix:
            self.excused.add(fold(name))
            fix = f"declare it above the first section: {kind} {name_text(name)} = 0"
            if owners and kind == "counter" and not self.rules:
                self.excuse_rules()
                fix += f", or rules {owners[0]}"
        return Complaint(where, f"there is no {kind} named {name}", fix)

    def named(self, kind: str) -> Iterable[str]:
        return (self.spellings[key] for key, its_kind in self.kinds.items() if its_kind == kind)

    def add_section(self, section: str) -> None:
        self._ids.setdefault(fold(section), []).append(section)

    def section(self, token: str) -> str:
        """A quoted id is taken to the letter; an unquoted one may differ from its section's in case."""
        section = id_of(token)
        alike = self._ids.get(fold(section), [])
        return alike[0] if is_bare(token) and len(alike) == 1 else section

    def open_section(self, section: str) -> None:
        self.within, self._scenes = section, {}

    def add_scene(self, token: str, may_repeat: bool = False) -> str:
        name = scene_name(token)
        if fold(name) in self._scenes and not may_repeat:
            raise Complaint(token, f"this section already has a scene {name}", "give one of them another name")
        return self._scenes.setdefault(fold(name), name)

    def scene(self, token: str) -> str:
        if self.within is None:
            raise Complaint(token, "the header cannot lead to a scene", "put this in the scene's section")
        if fold(token) not in self._scenes:
            fix = did_you_mean(token, self._scenes.values()) or f"begin one in this section: scene {token}"
            raise Complaint(token, f"section {self.within} has no scene {token}", fix)
        return self._scenes[fold(token)]
