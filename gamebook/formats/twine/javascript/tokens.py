"""Any JavaScript as a flat list of tokens, with its brackets paired."""

import re

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))
    |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?
    |(?:(?<=[(,=:!&|?])|(?<=return))\ ?/(?![/*])(?:\[(?:[^\]\\\n]|\\.){0,200}+\]|[^/\\\n\[]|\\.){1,500}+/
    |[\w$]++|=>|[=!]==?|[<>]=(?!=)|\+\+|--|(?:\*\*|&&|\|\||\?\?|[-+*/%&|^])=?|\?\.|\S""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def unquoted(token: str) -> str | None:
    """The text of a string token; None for any other token."""
    if len(token) < 2 or token[0] not in "\"'`":
        return None
    text = _ESCAPE.sub(lambda m: _ESCAPED.get(m[4], m[4]) if m[4] else chr(int(m[1] or m[2] or m[3], 16)), token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shortened(code: str) -> str:
    code = " ".join(code[:400].split())
    return code if len(code) <= 80 else code[:79] + "…"


def without_sigils(code: str) -> str:
    """Plain JavaScript, with its own `$name` and `_name` renamed so that none is taken for a story's variable."""
    pieces, done = [], 0
    for found in _TOKEN.finditer(code):
        if re.match("[$_][A-Za-z]", found[0]) and code[found.start() - 1 : found.start()] != ".":
            pieces.append(code[done : found.start()])
            done = found.start()
    return "js".join([*pieces, code[done:]])


class CodeTokens:
    """Indexing past either end gives "". Comments are left out."""

    def __init__(self, code: str) -> None:
        found = [match for match in _TOKEN.finditer(code) if not match["comment"]]
        self.code, self.texts = code, [match[0] for match in found]
        self.starts = [match.start() for match in found]
        self._closers: dict[int, int] = {}
        self.openers: list[int] = []  # for each token, the bracket that it lies in, or -1
        waiting = [-1]
        for index, text in enumerate(self.texts):
            if text in (")", "]", "}") and len(waiting) > 1:
                self._closers[waiting.pop()] = index
            self.openers.append(waiting[-1])
            if text in ("(", "[", "{"):
                waiting.append(index)

    def __getitem__(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def __len__(self) -> int:
        return len(self.texts)

    def spell(self, index: int, *texts: str) -> bool:
        """Whether these tokens stand here, in this order."""
        return index >= 0 and tuple(self.texts[index : index + len(texts)]) == texts

    def closer(self, index: int) -> int:
        """The bracket that closes this one, or the last token."""
        return self._closers.get(index, len(self.texts) - 1)

    def span(self, first: int, last: int) -> tuple[int, int]:
        return self.starts[first], self.starts[last] + len(self.texts[last])

    def source(self, first: int, last: int) -> str:
        return self.code[slice(*self.span(first, last))] if first <= last else ""

    def function(self, index: int) -> tuple[str, int] | None:
        """For a function with no name that starts here, its first parameter and the { of its body."""
        is_arrow = self[index] != "function"
        index += not is_arrow
        opener = (self.closer(index) if self[index] == "(" else index) + 1
        if (is_arrow and self[opener] != "=>") or self[opener + is_arrow] != "{":
            return None
        return self[index + (self[index] == "(")], opener + is_arrow

    def only_string(self, index: int) -> str | None:
        """The text, if the argument that starts here is one plain string."""
        is_whole = self[index + 1] in (")", ",", "]", ";", "}", "") and "${" not in self[index]
        return unquoted(self[index]) if is_whole else None
