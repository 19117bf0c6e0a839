"""A passage's text to its pieces, with each macro's body nested in it."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field

from lark import Token

from gamebook.formats.twine.javascript.syntax import parser
from gamebook.support import limits

_CLAUSES = {
    **dict.fromkeys(("elseif", "else"), ("if",)),
    **dict.fromkeys(("case", "default"), ("switch",)),
    **dict.fromkeys(("option", "optionsfrom"), ("cycle", "listbox")),
    "next": ("timed",),
}
_PAIRS = {
    "/*": "*/",
    "/%": "%/",
    "<!--": "-->",
    "{{{": "}}}",
    "<nowiki>": "</nowiki>",
    "<style": "</style>",
    "<<script": "<</script>>",
    "<script": "</script>",
}
_MASK = "\ufdd0"
_HEAD = re.compile(r"<<(/?[\w-]+|=)")


@dataclass
class Piece:
    """`kind` is a terminal of grammar/sugarcube.lark, or FAULT, whose text is a message. `at` is an offset."""

    kind: str
    text: str
    at: int


@dataclass
class MacroUse:
    """`code` is what follows its name. `clauses` are such as <<else>>, and `source` is the body's text."""

    name: str
    code: str
    at: int
    body: "list[Markup]" = field(default_factory=list)
    clauses: "list[MacroUse]" = field(default_factory=list)
    source: str = ""

    def __str__(self) -> str:
        return f"<<{self.name} {self.code}>>" if self.code else f"<<{self.name}>>"


Markup = Piece | MacroUse


def pieces(text: str, start: str = "passage") -> list[Piece]:
    for opener, closer in _PAIRS.items() if start == "passage" else ():  # or each opener would be searched to the end
        last = max(text.rfind(closer), 0)
        text = text[:last] + text[last:].replace(opener, opener[0] + _MASK + opener[2:])
    found = parser("sugarcube", "passage", "arguments").parse(text, start).children
    return [Piece(token.type, str(token), token.start_pos or 0) for token in found if isinstance(token, Token)]


def nested(text: str, containers: Container[str]) -> list[Markup]:
    """`containers` are the macros that have a body. One that is not closed is a fault, and its body stands alone."""
    top = MacroUse("", "", 0)
    stack, opened = [top], Counter[str]()
    for piece in pieces(text):
        into = _last(stack[-1]).body
        piece.text = text[piece.at : piece.at + len(piece.text)]
        if piece.kind == "UNENDED":
            into.append(Piece("FAULT", f"{piece.text} has no >> to end it", piece.at))
        elif piece.kind != "MACRO" or not (head := _HEAD.match(piece.text)):
            into.append(piece)
        else:
            name = "-" if head[1][0] == "-" else head[1]
            use = MacroUse(name, piece.text[2 + len(name) : -2].strip(), piece.at)
            closed = name[1:] if name[0] == "/" else name[3:] if name[:3] == "end" and name[3:] in containers else ""
            if closed and opened[closed]:
                while (inner := stack.pop()).name != closed:
                    opened[inner.name] -= 1
                    _abandon(inner, stack[-1])
                opened[closed] -= 1
                inner.source = text[inner.at : piece.at] if closed == "widget" else ""
            elif closed:
                into.append(Piece("FAULT", f"{use} closes no <<{closed}>>", piece.at))
            elif stack[-1].name in _CLAUSES.get(name, ()):
                stack[-1].clauses.append(use)
            elif name in _CLAUSES and name not in containers and name != "next":
                into.append(Piece("FAULT", f"<<{name}>> is not within <<{_CLAUSES[name][0]}>>", piece.at))
            elif name in containers and len(stack) > limits.NESTING:
                return [Piece("DEEP", text, piece.at)]
            else:
                into.append(use)
                if name in containers:
                    stack.append(use)
                    opened[name] += 1
    while len(stack) > 1:
        _abandon(stack.pop(), stack[-1])
    return top.body


def _last(use: MacroUse) -> MacroUse:
    return use.clauses[-1] if use.clauses else use


def _abandon(use: MacroUse, parent: MacroUse) -> None:
    fault = Piece("FAULT", f"<<{use.name}>> has no <</{use.name}>> to close it", use.at)
    _last(parent).body[-1:] = [fault, *(node for clause in (use, *use.clauses) for node in clause.body)]
