"""The parts of a passage of Harlowe, and the parser of its macro calls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput

from gamebook.support import limits
from gamebook.support.datafiles import GRAMMAR


@dataclass(eq=False)
class CodeTerm:
    """An expression, as written in `source`. `kind` is a rule of the grammar, or "unparsed".

    `text` is its operator, its name or its string. A macro's name is in small letters with no hyphens, as Harlowe
    compares them. A field is always "'s", with its owner first. `fault` says why a call cannot be parsed.
    """

    kind: str
    text: str
    source: str
    parts: tuple[CodeTerm, ...] = ()
    hook: Hook | None = None
    depth: int = 0
    fault: str = ""

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def is_operator(self, *operators: str) -> bool:
        return self.kind in ("unary", "binary") and self.text in operators

    def walk(self) -> Iterator[CodeTerm]:
        """Itself and every term in it, but for those in code hooks."""
        waiting = [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += reversed(term.parts)


@dataclass(eq=False)
class Prose:
    at: int
    text: str


@dataclass(eq=False)
class PassageLink:
    at: int
    label: str
    target: str


@dataclass(eq=False)
class MacroCode:
    """A macro call or a variable."""

    at: int
    term: CodeTerm


@dataclass(eq=False)
class ScriptTag:
    at: int
    code: str


@dataclass(eq=False)
class Hook:
    """`changers` are what is attached to it. One that is not `is_written` holds a link or command that has changers."""

    at: int
    nodes: list[MarkupNode] = field(default_factory=list)
    name: str = ""
    is_hidden: bool = False
    changers: list[CodeTerm] = field(default_factory=list)
    is_written: bool = True


MarkupNode = Prose | PassageLink | MacroCode | ScriptTag | Hook


def descendants(nodes: Iterable[MarkupNode]) -> Iterator[MarkupNode | CodeTerm]:
    """Every node and term, at any depth, in the order written."""
    waiting: list[MarkupNode | CodeTerm] = [*reversed(list(nodes))]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Hook):
            waiting += [*reversed(part.nodes), *reversed(part.changers)]
        elif isinstance(part, MacroCode):
            waiting.append(part.term)
        elif isinstance(part, CodeTerm):
            waiting += [part.hook] if part.hook else reversed(part.parts)


def canonical(name: str) -> str:
    """A macro's or a hook's name as Harlowe compares it. A custom macro's name is a variable's, and stays."""
    return name if name.startswith(("$", "_")) else re.sub("[-_]", "", name.lower())


@cache
def _parser() -> Lark:
    grammar = GRAMMAR.with_name("harlowe.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start="call", propagate_positions=True)


@lru_cache(maxsize=256)  # a story makes the same calls again and again
def _tree(call: str) -> Tree[Token]:
    return _parser().parse(call)


def parsed(source: str, blanked: str, hooks: Mapping[int, Hook]) -> CodeTerm:
    """A macro call. `blanked` is the source with nothing in the code hooks, which are by offset."""
    try:
        tree = _tree(blanked)
    except UnexpectedInput as error:
        rest = source[error.pos_in_stream or 0 :].split() or [")"]
        return unparsed(source, f"{rest[0][:20]} is not expected there")
    terms: dict[int, CodeTerm] = {}
    for node in tree.iter_subtrees():
        parts = tuple(terms[id(child)] for child in node.children if isinstance(child, Tree))
        term = terms[id(node)] = _term(node, source[node.meta.start_pos : node.meta.end_pos], parts)
        term.hook = hooks.get(node.meta.start_pos) if term.kind == "code_hook" else term.hook
        term.depth = 1 + max((part.depth for part in parts), default=0)
        if term.depth > limits.NESTING:
            return unparsed(source, f"it is nested over {limits.NESTING} deep, the limit")
    return terms[id(tree)]


def unparsed(source: str, fault: str) -> CodeTerm:
    name, _, rest = source[1:].partition(":")
    return CodeTerm(
        "call", canonical(name), source, (CodeTerm("unparsed", rest, rest.removesuffix(")").strip()),), fault=fault
    )


def _term(node: Tree[Token], source: str, parts: tuple[CodeTerm, ...]) -> CodeTerm:
    kind, text = str(node.data), next((str(child) for child in node.children if isinstance(child, Token)), "")
    if kind == "group":
        inner = parts[0]
        return CodeTerm("string", inner.text, source) if inner.kind == "string" else CodeTerm(kind, "", source, parts)
    if kind in ("call", "hook_name"):
        return CodeTerm(kind, canonical(text[1:].removesuffix(":")), source, parts)
    if kind == "string":
        return CodeTerm(kind, re.sub(r"\\(.)", lambda c: {"n": "\n", "t": "\t"}.get(c[1], c[1]), text[1:-1]), source)
    if not parts:
        return CodeTerm(kind, text, source)
    text = " ".join(text.lower().split())
    if text == "its":
        return CodeTerm("binary", "'s", source, (CodeTerm("word", "it", "it"), *parts))
    if text == "of":
        return CodeTerm(kind, "'s", source, parts[::-1])
    if text == "-type":
        return parts[1]
    return CodeTerm(kind, text, source, parts)
