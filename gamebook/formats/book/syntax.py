"""One line to a tree, or to a complaint in an author's words."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from gamebook import limits
from gamebook.datafiles import GRAMMAR
from gamebook.errors import did_you_mean, nearest
from gamebook.model.names import is_reserved

Node = Tree[Any]

_HEADER_WORDS = ("format", "title", "author", "start", "rules", "param", "counter", "action", "each", "partial")
_STATEMENT_WORDS = (
    *("gain", "learn", "lose", "choose", "roll", "test", "fight", "if", "may", "goto"),
    *("win", "death", "end", "todo", "allow", "initial"),
)
OPENING_WORDS = ("section", *_STATEMENT_WORDS, *_HEADER_WORDS)
_MEANINGS = {
    "TEXT": "text in quotes",
    "NAME": "a name",
    "ID": "a section id",
    "NUMBER": "a number",
    "CODE": "a name",
    "COLON": '":"',
    "EQUAL": '"="',
    "LPAR": '"("',
    "RPAR": '")"',
    "_OF": '"of"',
}
_SLIPS = (
    (r"==", 'write "=" to compare'),
    (r"&&?", 'write "and"'),
    (r"\|\|?", 'write "or"'),
    (r"!(?!=)", 'write "not"'),
    (r"=>|-+>|[–—]>|- >", 'a choice is a line of its own that starts with "->"'),
    (r"[–—−]", 'write a plain "-"'),
    (r"['‘’]", 'text goes in double quotes: "like this"'),
    (r"(?i)else\b", "did you mean otherwise?"),
    (r"(?i)then\b", 'write ":" after the condition'),
)


class Complaint(Exception):
    """Something wrong on the line being read."""

    def __init__(self, where: Node | Token | int, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.column = where if isinstance(where, int) else column_of(where)
        self.message, self.fix = message, fix


def column_of(where: Node | Token) -> int:
    return (where.column or 0) if isinstance(where, Token) else getattr(where.meta, "column", 0)


@cache
def _parser() -> Lark:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start="line", propagate_positions=True)


def parse_line(line: str) -> Node:
    try:
        tree: Node = _parser().parse(line)
    except UnexpectedInput as error:
        raise _explain(line, error) from None
    if len(line) > limits.NESTING and _depth(tree) > limits.NESTING + 10:
        raise Complaint(1, f"this line is nested more than {limits.NESTING} deep, which is the limit")
    return tree


def _depth(tree: Node) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.children if isinstance(child, Tree)]
    return depth


def _explain(line: str, error: UnexpectedInput) -> Complaint:
    assert isinstance(error, UnexpectedToken | UnexpectedCharacters)
    ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = (error.token.end_pos or 0) if isinstance(error, UnexpectedToken) and ended else error.pos_in_stream or 0
    before, rest = line[:at], "" if ended else line[at:]
    accepted = _accepted_after(before)
    found = re.match(r'\w+|"[^"]*"|.?', rest)[0]  # type: ignore[index]
    last_word = re.search(r"(\w+)\s*$", before[-200:])
    column = at + 1

    if last_word and "UPDATE" in accepted:  # only "=", "+=" and the like may follow: a statement's first word
        return _unknown_opening(line, last_word[1], column - len(last_word[0]))
    if rest[:1] in ('"', "“", "”") and not re.match(r'.(\\.|[^"“”\\])*["“”]', rest):
        return Complaint(column, "these quotes are never closed", 'end the text with "')
    for pattern, fix in _SLIPS:
        for start in (at, at - 1):
            if start >= 0 and (slip := re.compile(pattern).match(line, start)) and slip.end() > at:
                return Complaint(start + 1, f'"{slip[0]}" cannot stand here', fix)
    if not before.strip():
        fix = 'start the line with "section"' if found.isdigit() else 'if this is prose, start the line with ">"'
        return Complaint(column, f"a line cannot start with {found}", fix)
    if "NAME" in accepted and is_reserved(found):
        return Complaint(column, f"{found} is a reserved word", f'to use it as a name, put it in quotes: "{found}"')
    keywords = [name.strip("_").lower() for name in accepted if name not in _MEANINGS and name.strip("_").isalpha()]
    keywords = [word for word in keywords if re.search(rf"/{word}\\b/", _parser().source_grammar)]
    keywords += ["win", "death", "end"] if "ENDING" in accepted else []
    fix = did_you_mean(found, sorted(keywords)) if found.isalpha() else ""
    return Complaint(
        column, "the line ends too soon" if ended else f"{found} cannot stand here", fix or _hint(accepted)
    )


def _unknown_opening(line: str, word: str, column: int) -> Complaint:
    if word.casefold() in (*_HEADER_WORDS, "section"):
        return Complaint(column, f"{word} must start a line of its own")
    keyword = nearest(word, OPENING_WORDS)
    if keyword and len(line) < 1000 and _parses(line[: column - 1] + keyword + line[column - 1 + len(word) :]):
        return Complaint(column, f"{word} is not a statement", f"did you mean {keyword}?")
    prose = 'if this is prose, start the line with ">"'
    return Complaint(column, f"{word} is not a statement", f"did you mean {keyword}? Or, {prose}" if keyword else prose)


def _parses(line: str) -> bool:
    try:
        _parser().parse(line)
    except UnexpectedInput:
        return False
    return True


def _accepted_after(text: str) -> set[str]:
    parser = _parser().parse_interactive(text)
    try:
        parser.exhaust_lexer()
    except UnexpectedInput:
        return set()
    return parser.accepts()


def _hint(accepted: set[str]) -> str:
    if "$END" in accepted:
        return "the line could end before it; a name of several words needs quotes, and a list needs commas"
    if "DICE" in accepted:
        return "expected a number, a name or a condition"
    if "_GAIN" in accepted:
        return "expected a statement, such as gain, lose or goto"
    if "PLUS" in accepted and "NUMBER" not in accepted:
        return 'is a ":" or a ")" missing?'
    meanings = dict.fromkeys(meaning for name, meaning in _MEANINGS.items() if name in accepted)
    return f"expected {' or '.join(meanings)}" if meanings else ""
