"""One line to a tree, or to a complaint."""

import re
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import PatternRE, TerminalDef

from gamebook.formats.book.diagnostics import explain
from gamebook.support import limits
from gamebook.support.datafiles import GRAMMAR

HEADING = re.compile(r"\s*section\b(?!\s*[-+*]?=)", re.IGNORECASE)
CLAUSE_WORDS = frozenset({"deals", "takes", "drains", "for", "without", "mock"})
_PLAIN = re.compile(r"\s*(?=\S)(?:(section) [0-9]+(?: (?=-)|$))?(?:(->) [0-9]+(?:, [0-9]+)*)?")
_TEXT = r'"[^"\\\n]*"'
_WORDY = re.compile(rf"\s*(?:(section|->) ([0-9]+|{_TEXT})|(todo)(?= \"))(?: ({_TEXT}))? *")
_NUMERAL = re.compile("[0-9]+")
_BRACKET = re.compile(r'"(?:\\.|[^"\\])*"(?!\w)|["“”„](?:\\.|[^"“”\\])*["“”]|#.*|([()])')
# A bracket or an "if" is about two levels of a tree, and what reads a tree does so by recursion.
_DEEPEST_TREE = 2 * limits.NESTING + 10


class BookNode(Tree[Token]):
    """A parsed line, or a part of one. The grammar fixes which children are tokens, nodes or None."""

    children: list[Any]

    def __init__(self, data: str, children: list[Any]) -> None:
        super().__init__(str(data), children)  # lark names a rule with a Token, which is slow to compare


class Complaint(Exception):
    """Something wrong on the line being read. `where` is a column, or what is at fault: only parsed text has one."""

    def __init__(self, where: object, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.column = where if isinstance(where, int) else column_of(where)
        self.message, self.fix = message, fix
        self.line = 0  # of the drafted statement at fault, where it has its own


def column_of(where: object) -> int:
    return getattr(where.meta if isinstance(where, BookNode) else where, "column", 0) or 0


@cache
def _parser(stats: frozenset[str], more: tuple[Path, ...]) -> Lark:
    def give_way(terminal: TerminalDef) -> None:
        if terminal.name.lstrip("_").lower() in stats:
            terminal.pattern = PatternRE("(?!).")

    grammar = "\n".join(path.read_text(encoding="utf-8") for path in (GRAMMAR, *more))
    return Lark(
        grammar, parser="lalr", start="line", propagate_positions=True, tree_class=BookNode, edit_terminals=give_way
    )


def parse_line(line: str, stats: frozenset[str] = frozenset(), *more: Path) -> BookNode:
    """`stats` are those of CLAUSE_WORDS that name a foe's stat under the book's rules, and so are no keywords.

    `more` are grammars that extend the format's own.
    """
    if plain := _PLAIN.fullmatch(line):
        return _plain_tree(plain)
    if wordy := _WORDY.fullmatch(line):
        return _wordy_tree(wordy)
    try:
        tree = cast(BookNode, _parser(stats, more).parse(line))
    except UnexpectedInput as error:
        raise Complaint(*explain(_parser(stats, more), line, error)) from None
    if len(line) > limits.NESTING and (_brackets(line) > limits.NESTING or _depth(tree) > _DEEPEST_TREE):
        raise Complaint(tree, f"this line is nested too deep: the limit is {limits.NESTING} brackets", "split it up")
    return tree


def _plain_tree(line: re.Match[str]) -> BookNode:
    """What the grammar makes of "section 12", "-> 3, 4" or both, much sooner. Most lines of a big map are so."""
    ids = [Token("ID", found[0], column=found.start() + 1) for found in _NUMERAL.finditer(line[0])]
    targets, tree = ids[bool(line[1]) :], None
    if targets:
        tree = BookNode("choices", targets) if targets[1:] else BookNode("choice", [*targets, None, None, None])
        tree.meta.column = line.start(2) + 1
    if line[1] or not tree:
        tree = BookNode("section", [ids[0], None, tree])
        tree.meta.column = line.start(1) + 1
    return tree


def _wordy_tree(line: re.Match[str]) -> BookNode:
    """The same for `section "Hall"`, `-> 3 "Go in"` and `todo "…"`, which are most lines of a converted book."""
    id, text = (
        line[part] and Token("TEXT" if line[part][0] == '"' else "ID", line[part], column=line.start(part) + 1)
        for part in (2, 4)
    )
    parts: list[Any] = [id, text, None, None]
    if line[3]:
        todo = BookNode("todo", parts[1:2])
        todo.meta.column = line.start(3) + 1
        tree = BookNode("effects", [todo])
    else:
        tree = BookNode("section", parts[:3]) if line[1] == "section" else BookNode("choice", parts)
    tree.meta.column = line.start(3 if line[3] else 1) + 1
    return tree


def has_comment(line: str) -> bool:
    if "#" not in line or line.lstrip().startswith(">"):
        return False
    return any(found[0].startswith("#") for found in _BRACKET.finditer(line))


def _brackets(line: str) -> int:
    return max(accumulate(1 if sign == "(" else -1 for sign in _BRACKET.findall(line) if sign), default=0)


def _depth(tree: BookNode) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.children if isinstance(child, BookNode)]
    return depth
