"""What a piece of JavaScript may write, read and lead to, judged from its tokens."""

import re
from collections.abc import Container

from gamebook.formats.script.tree import Placed, UnreadCode
from gamebook.formats.twine.javascript.tokens import CodeTokens, shortened, unquoted

_STORES = {
    ("State", ".", "variables"): "$",
    ("State", ".", "active", ".", "variables"): "$",
    ("State", ".", "current", ".", "variables"): "$",
    ("state", ".", "active", ".", "variables"): "$",
    ("state", ".", "history", "[", "0", "]", ".", "variables"): "$",
    ("variables", "(", ")"): "$",
    ("State", ".", "temporary"): "_",
    ("temporary", "(", ")"): "_",
}
_STORE_STARTS = {spelling[0] for spelling in _STORES}
_ASSIGNS = {"to", "=", "++", "--", *(f"{sign}=" for sign in ("**", "&&", "||", "??", *"+-*/%&|^"))}
_CHANGES = re.compile(r"push\w*|pop|shift|unshift\w*|splice|sort|reverse|fill|shuffle|pluck\w*|delete\w*|set|add|clear")
_LOOKS = re.compile(
    r"includes\w*|contains\w*|(last)?[iI]ndexOf|count\w*|join|slice|concat\w*|first|last|at|random\w*|has\w*|get|keys"
    r"|to[A-Z]\w*|trim\w*|split|replace\w*|(starts|ends)With|sub\w+|charAt|match|pad\w+|clamp|repeat|search"
)
_SAFE_CALLS = {"if", "while", "switch", "log", "stringify", "keys", "isArray", "clone", "either", "String", "Number"}
_JUMPS = {("Engine", "play"), ("story", "show"), ("state", "display"), ("State", "display"), ("Harlowe", "goto")}
# Reading these fields of a passage shows nothing, and SugarCube gives them even for one that is not written.
_NOT_ITS_TEXT = {"title", "name", "tags", "id", "domId", "classes", "className"}
_SIGIL = re.compile(r"[$_][A-Za-z][\w$]*")
_SET_IN_TEXT = re.compile(r"<<(?:set|run|unset|\w+box|radiobutton|cycle|textarea)\b|\((?:set|put|move):")
_LINK_IN_TEXT = re.compile(r"\[\[(?![\[\d\"'])([^\[\]]*+)(\]?)")
_JUMP_IN_TEXT = re.compile(r"<<(?:goto|link|button)\b|\((?:go-?to|link-?goto|redirect):|data-passage\s*=")
_QUOTED = re.compile(r"""(?=["']([^"']++)["'])""")


def effects(code: str, place: Placed, passage_names: Container[str], holders: Container[str] = ()) -> UnreadCode | None:
    """None if the code can neither change a story's variable nor leave the page.

    `holders` are the variables that hold arrays or objects, which a function can change once it is handed them.
    """
    scan = CodeScan(code, passage_names, holders)
    return scan.unread(code, place) if scan.writes or scan.targets or scan.leads_anywhere else None


def link_parts(inside: str) -> tuple[str, str]:
    """The label and the target of what stands between [[ and ]]."""
    if "->" in inside:
        label, _, target = inside.rpartition("->")
    elif "<-" in inside:
        target, _, label = inside.partition("<-")
    else:
        label, _, target = inside.rpartition("|")
    return label.strip() or target.strip(), target.strip()


class CodeScan:
    """`shows` are the passages that the code may display without entering them, and `names` all that it spells.

    `bare` are the variables that have no sigil, as in Chapbook.
    """

    def __init__(
        self, code: str, passage_names: Container[str], holders: Container[str] = (), bare: Container[str] = ()
    ) -> None:
        self._tokens, self._passages, self._holders, self._bare = CodeTokens(code), passage_names, holders, bare
        self._aliases: dict[str, set[str]] = {}
        self.writes: set[str] = set()
        self.reads: set[str] = set()
        self.targets: set[str] = set()
        self.shows: set[str] = set()
        self.names: set[str] = set()
        self.leads_anywhere = self.shows_any = False
        for _ in range(2):  # a function may use an alias that is made further down
            for index, token in enumerate(self._tokens.texts):
                if (text := unquoted(token)) is not None:
                    self._text(text)
                elif self._tokens[index + 1] == "(" and not self._tokens.spell(index, "variables", "(", ")"):
                    self._call(index)
                self._variable(index)
            if not self._aliases:
                break

    def unread(self, words: str, place: Placed) -> UnreadCode:
        writes = ("*",) if "*" in self.writes else tuple(sorted(self.writes))
        targets, reads = tuple(sorted(self.targets)), tuple(sorted(self.reads))
        words, file, line = shortened(words), place.file, place.line
        return UnreadCode(words, writes, targets, self.leads_anywhere, reads, file=file, line=line, column=place.column)

    def roots(self) -> set[str]:
        """The variables that it reads, without their fields."""
        return {name.partition(".")[0] for name in self.reads}

    def _variable(self, index: int) -> None:
        tokens, token = self._tokens, self._tokens[index]
        for spelling, sigil in _STORES.items() if token in _STORE_STARTS else ():
            if tokens.spell(index, *spelling):
                self._use(sigil, index - 2 * tokens.spell(index - 2, "SugarCube", "."), index + len(spelling))
                return
        if tokens[index - 1] in (".", "?.") and tokens[index - 2] not in (".", "window"):
            return
        if _SIGIL.fullmatch(token) or token in self._bare:
            self._use(token, index, index + 1)
        elif tokens[index + 1] not in _ASSIGNS:
            for name in tuple(self._aliases.get(token, ())):
                if name in ("$", "_") or tokens[index + 1] in (".", "?.", "[") or name in self._holders:
                    self._use(name, index, index + 1)

    def _use(self, name: str, first: int, after: int) -> None:
        """Follows the fields of a variable, or of the store of them all, to what is done with the last."""
        tokens, is_exact, method = self._tokens, True, ""
        while not method and tokens[after] in (".", "?.", "["):
            is_dot = tokens[after] != "["
            field = tokens[after + 1] if is_dot else tokens.only_string(after + 1)
            after = after + 2 if is_dot else tokens.closer(after) + 1 + (tokens.closer(after) == after)
            if tokens[after] == "(":
                method = field or "?"
            elif is_exact := is_exact and field not in (None, "length"):
                name += f"{field}" if name in ("$", "_") else f".{field}"
        is_store = name in ("$", "_")
        written = "*" if is_store else name
        self.reads.update(() if is_store else (name,))
        if method:
            is_changed = not _LOOKS.fullmatch(method) and (name in self._holders or _CHANGES.fullmatch(method))
            self.writes.update([written] if is_changed else ())
        elif tokens[after] in _ASSIGNS or tokens[first - 1] in ("++", "--", "delete"):
            self.writes.add(written)
        elif tokens[first - 1] in ("=", "to") and self._is_local(first - 2):
            if len(aliases := self._aliases.setdefault(tokens[first - 2], set())) < 20:
                aliases.add(name)
            elif name not in aliases:
                self.writes.add(written)
        elif ((is_store and is_exact) or name in self._holders) and self._escapes(first, after):
            self.writes.add(written)

    def _is_local(self, index: int) -> bool:
        name = self._tokens[index]
        return name.isidentifier() and self._tokens[index - 1] != "." and name[0] != "_" and name not in self._bare

    def _escapes(self, first: int, after: int) -> bool:
        """Whether the value itself is handed on, and not just looked at."""
        tokens = self._tokens
        if tokens[first - 1] in ("=", "to", ":", "return", "=>", "of"):
            return True
        is_argument = tokens[first - 1] in ("(", ",", "[") and tokens[after] in (")", ",", "]")
        callee = tokens[tokens.openers[first] - 1]
        return is_argument and callee not in _SAFE_CALLS and not _LOOKS.fullmatch(callee)

    def _call(self, index: int) -> None:
        tokens, name = self._tokens, self._tokens[index]
        owner = tokens[index - 2] if tokens[index - 1] == "." else ""
        given = tokens.only_string(index + 2)
        is_go = name == "go" and owner in ("", "window") and bool(self._bare)
        if (owner, name) in _JUMPS or name in ("goToPassage", "redirect") or is_go:
            self.targets.update([given] if given else ())
            self.leads_anywhere |= given is None
        elif (owner, name) in (("Story", "get"), ("tale", "get"), ("story", "render")) or name == "wikiPassage":
            if tokens[(end := tokens.closer(index + 1)) + 1] in (".", "?.") and tokens[end + 2] in _NOT_ITS_TEXT:
                return
            self.shows.update([given] if given else ())
            self.shows_any |= given is None
        elif name == "setPageElement":
            self.shows.update(filter(None, [tokens.only_string(index + 4)]))
        elif name == "setVar" or (owner, name) in (("state", "set"), ("Harlowe", "variable")):
            self.writes.add(given.partition("[")[0] if given else "*")
        elif name in ("eval", "evalTwineScript", "evalJavaScript") and given is None:
            self.writes.add("*")
        elif name in ("eval", "evalTwineScript", "evalJavaScript"):
            self.writes.update(_SIGIL.findall(given or ""))

    def _text(self, text: str) -> None:
        """A string may be markup, which the code has the story show."""
        if text in self._passages:
            self.names.add(text)
        self.reads.update(_SIGIL.findall(text) if "$" in text else ())
        if _SET_IN_TEXT.search(text):
            is_built = text.endswith("$") or "${" in text
            self.writes.update(["*"] if is_built else _SIGIL.findall(text) or ["*"])
        for inside, closed in _LINK_IN_TEXT.findall(text):
            if (target := link_parts(inside)[1]) in self._passages and closed:
                self.targets.add(target)
            else:
                self.leads_anywhere |= not closed or "$" in target
        if _JUMP_IN_TEXT.search(text):
            named = {name for name in _QUOTED.findall(text) if name in self._passages}
            self.targets |= named
            self.leads_anywhere |= not named and "[[" not in text
