"""What is found in a passage, and the pieces of syntax that all story formats share."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

STRING = r""""(?:[^"\\]|\\.)*+"|(?<![\w)\]"'])'(?:[^'\\]|\\.)*+'"""
_PIECE = re.compile(rf"\\.|{STRING}|[()\[\]{{}},]", re.DOTALL)
_LINK_IN_CODE = re.compile(r"\[\[([^\[\]]+)\]\]")
_JUMP_IN_CODE = re.compile(
    r"""(?:\bEngine\.(?:play|show)\(|\bstory\.show\(|(?<![\w.])go\(|\(go-?to:|<<goto\s|\bgoToPassage\()([^()<>\n]*)"""
)
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]{0,20}://|mailto:", re.IGNORECASE)
# Masked text keeps its length, so that offsets still give lines. Noncharacters stand in for what must not be read.
_GONE, _SIGNS, _MASKS = "\ufdd0", "[](){}<>$", "".join(map(chr, range(0xFDD1, 0xFDDA)))
_MASK, _UNMASK = str.maketrans(_SIGNS, _MASKS), str.maketrans(_MASKS, _SIGNS, _GONE)

Kind = Literal["link", "goto", "include", "back", "unread", "hint"]


@dataclass(frozen=True)
class Exit:
    """`target` is code if `computed`. `guard` is the condition that it lies under, as written. `at` is an offset.

    A hint is a name given to a macro of the author's own: a link, if a passage has that name.
    """

    kind: Kind
    target: str
    at: int
    label: str = ""
    guard: str = ""
    computed: bool = False


@dataclass
class TwineReading:
    """`widgets` are macros that the passage defines; `calls` are the macros that it uses."""

    words: list[str] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    widgets: dict[str, list[Exit]] = field(default_factory=dict)
    calls: list[Exit] = field(default_factory=list)

    def link(self, inside: str, at: int, guard: str = "", kind: Kind = "link") -> None:
        """What stands between [[ and ]]."""
        label, target = split_link(inside)
        self.words.append(label if kind == "link" else "")
        if target and not _ADDRESS.match(target):
            self.exits.append(Exit(kind, target, at, "" if label == target else prose(label), guard))

    def to(self, kind: Kind, code: str, at: int, label: str = "", guard: str = "") -> None:
        """A way to the passage that an expression gives."""
        name = literal(code)
        if name is None or not _ADDRESS.match(name):
            target = (name or code).strip().replace("\n", " ")
            self.exits.append(Exit(kind, target, at, prose(label), guard, computed=name is None))

    def code(self, code: str, at: int, quoted_links: bool = True) -> None:
        """Code that is not understood may still lead somewhere."""
        for found in _JUMP_IN_CODE.finditer(code):
            self.to("link", found[1], at, guard="a script")
        for text in strings(code) if quoted_links and "[[" in code else ():
            for found in _LINK_IN_CODE.finditer(text):
                label, target = split_link(found[1])
                self.exits += [] if _ADDRESS.match(target) else [Exit("link", target, at, prose(label), "a script")]

    def hints(self, code: str, at: int, macro: str) -> None:
        self.exits += [Exit("hint", text, at, guard=macro) for text in strings(code)]

    def masked(self, text: str, hidden: Mapping[str, str], verbatim: Mapping[str, str] | None = None) -> str:
        """Without what lies between `hidden` marks, and with no markup between `verbatim` ones."""
        marks = {"<!--": "-->", "<script": "</script>", "<style": "</style>", **hidden, **(verbatim or {})}
        pieces, done, unclosed = [], 0, set()
        for found in re.finditer("|".join(map(re.escape, sorted(marks, key=len, reverse=True))), text):
            if found.start() < done or found[0] in unclosed:
                continue
            if (end := text.find(marks[found[0]], found.end())) < 0:
                unclosed.add(found[0])
                continue
            inside = text[found.end() : end]
            if "script" in found[0] or found[0] == "<%":
                self.code(inside, found.start())
            shown = inside.translate(_MASK) if found[0] in (verbatim or ()) else _GONE * len(inside)
            pieces += [text[done : found.start()], _GONE * len(found[0]), shown, _GONE * len(marks[found[0]])]
            done = end + len(marks[found[0]])
        return "".join([*pieces, text[done:]])


def split_link(inside: str) -> tuple[str, str]:
    """The label and the target. A setter, as in [[label|target][$x to 1]], is dropped."""
    inside = inside.partition("][")[0]
    if "->" in inside:
        label, _, target = inside.rpartition("->")
    elif "<-" in inside:
        target, _, label = inside.partition("<-")
    else:
        label, _, target = inside.rpartition("|")
    target = target.translate(_UNMASK).strip().replace("\n", " ")
    return label.strip() or target, target


def literal(code: str) -> str | None:
    """The text, if the code is just one string."""
    code = code.strip()
    return re.sub(r"\\(.)", r"\1", code[1:-1]).translate(_UNMASK) if re.fullmatch(STRING, code, re.DOTALL) else None


def strings(code: str) -> Iterator[str]:
    return (text for found in _PIECE.finditer(code) if (text := literal(found[0])) is not None)


def arguments(text: str, start: int) -> tuple[list[str], int] | None:
    """The code up to the bracket that closes, split at its commas; and the offset after it. None if none does."""
    parts, depth = [], 0
    for found in _PIECE.finditer(text, start):
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        if depth < 0 or (found[0] == "," and not depth):
            parts.append(text[start : found.start()].strip())
            start = found.end()
        if depth < 0:
            return [part for part in parts if part], start
    return None


def prose(text: str) -> str:
    text = re.sub(r"<br\b[^<>]*>|</p>", "\n", re.sub(r"\\ *\n", "", text), flags=re.IGNORECASE)
    text = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text)).translate(_UNMASK)
    lines = "\n".join(" ".join(line.split()).strip("\\") for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def shortened(code: str) -> str:
    code = " ".join(code[:200].translate(_UNMASK).split())
    return code if len(code) <= 80 else code[:79] + "…"
