"""What must be known of the whole story to read any piece of its code."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gamebook.formats.script.tree import Placed, UnreadCode
from gamebook.formats.twine.javascript.scanning import CodeScan
from gamebook.formats.twine.javascript.tokens import CodeTokens, without_sigils
from gamebook.formats.twine.passage import TwinePassage

_PATH = re.compile(r"""(?<![\w$.])([\w$]++)((?:\.[A-Za-z_$][\w$]*+|\[["'][^"'\n]{1,100}+["']\]){0,8}+)(\(|\[)?""")
_GIVEN = re.compile(r"\s*+(?:to\b|=|:)\s*+([\[{]|new\b)")
_STORE = re.compile(r"\b(?:[Ss]tate\.(?:active\.)?variables|variables\(\))\.")
_WORD = re.compile(r"[\w$]+")
_OF_ARRAYS = re.compile(r"push\w*|delete\w*|pluck\w*|pop|shift|unshift|splice")
# Stands for the macros whose names a script works out.
COMPUTED_MACRO = "$computed"


def place_in(passage: TwinePassage, offset: int) -> Placed:
    return Placed(file=passage.file, line=passage.line_at(offset), column=passage.column_at(offset))


class CodeContext:
    """`objects` are the variables whose fields are used, and `holders` those and the arrays.

    A function or a macro that a script defines counts where its name is used. `loose` is the rest of each script.
    With `has_is_not`, `a is not b` means `a isnot b`, and not `a is (not b)`.
    """

    def __init__(self, passages: Sequence[TwinePassage], bare: Iterable[str] = (), has_is_not: bool = False) -> None:
        self.has_is_not = has_is_not
        self.tags = {passage.name: passage.tags for passage in passages}
        self.bare = frozenset(bare)
        self.objects: set[str] = set()
        self.holders: set[str] = set()
        self.definitions: dict[str, str] = {}
        self.loose: list[tuple[TwinePassage, str]] = []
        self._scans: dict[str, CodeScan] = {}
        for passage in passages:
            self._note_holders(_STORE.sub("$", passage.text))
            if "script" in passage.tags:
                self.loose.append((passage, self._without_definitions(without_sigils(passage.text))))

    def scan(self, code: str) -> CodeScan:
        """What the code may do, with all that it may call."""
        if code not in self._scans:
            pieces, seen = [code], set()
            for piece in pieces:
                for name in _WORD.findall(piece):
                    if name in self.definitions and name not in seen:
                        seen.add(name)
                        pieces.append(self.definitions[name])
            self._scans[code] = CodeScan("\n;".join(pieces), self.tags, self.holders, self.bare)
        return self._scans[code]

    def scripts(self) -> Iterator[UnreadCode]:
        """What the story's scripts may do at any time."""
        for passage, code in self.loose:
            scan = self.scan(code)
            if scan.writes or scan.targets or scan.leads_anywhere or scan.reads:
                yield scan.unread(f"the script {passage.name}", place_in(passage, 0))

    def _note_holders(self, text: str) -> None:
        for found in _PATH.finditer(text):
            if found[1][0] not in "$_" and found[1] not in self.bare:
                continue
            fields = [dot or key for dot, key in re.findall(r"""\.([\w$]+)|\[.([^"']+).\]""", found[2])]
            method = fields.pop() if fields and (found[3] == "(" or fields[-1] == "length") else ""
            paths = [".".join([found[1], *fields[:count]]) for count in range(len(fields) + 1)]
            given = _GIVEN.match(text, found.end())
            self.objects.update(paths if given and given[1] == "{" else paths[:-1])
            self.holders.update(paths if given or found[3] == "[" or _OF_ARRAYS.fullmatch(method) else paths[:-1])

    def _without_definitions(self, code: str) -> str:
        tokens, kept, done, index = CodeTokens(code), [], 0, 0
        while index < len(tokens):
            names, last = _definition(tokens, index)
            if names:
                start, end = tokens.span(index, last)
                for name in names:
                    self.definitions[name] = self.definitions.get(name, "") + code[start:end] + "\n;"
                kept += [code[done:start], "\n" * code.count("\n", start, end)]
                done, index = end, last
            index += 1
        rest = "".join([*kept, code[done:]])
        # A definition may use an alias of the variables that is made outside it.
        aliases = "".join(re.findall(r"\b\w++\s*+=\s*+(?:State\.variables|variables\(\))[\w.]*+[ \t]*+[;,\n]", rest))
        self.definitions = {name: aliases + ";" + text for name, text in self.definitions.items()}
        return rest


def macro_key(name: str) -> str:
    """The name under which a script's macro is among the definitions."""
    return "macro$" + name.replace("-", "$")


def _definition(tokens: CodeTokens, index: int) -> tuple[list[str], int]:
    """The names that are defined here, if any, and the last token of the definition."""
    if tokens.spell(index, "Macro", ".", "add", "(") or tokens.spell(index, "macros", ".", "add", "("):
        first = index + 4
        given = range(first + 1, tokens.closer(first)) if tokens[first] == "[" else [first]
        names = [name for at in given if (name := tokens.only_string(at))] or [COMPUTED_MACRO]
        return [macro_key(name) for name in names], tokens.closer(index + 3)
    if tokens[index] == "function" and tokens[index - 1] in ("", ";", "{", "}") and tokens[index + 2] == "(":
        name, opener = tokens[index + 1], index + 2
    elif tokens[index] in ("window", "setup") and tokens[index + 1] == "." and tokens[index + 3] == "=":
        name, opener = tokens[index + 2], index + 4 + (tokens[index + 4] == "function")
    else:
        return [], index
    body = tokens.closer(opener) + 1
    body += tokens[body] == "=>"
    is_function = tokens[opener] == "(" and tokens[body] == "{" and tokens[tokens.closer(body) + 1] != "("
    return ([name], tokens.closer(body)) if is_function and not re.match("on[a-z]+$", name) else ([], index)
