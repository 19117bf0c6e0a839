"""Parses code by grammar/twinescript.lark."""

from functools import cache, lru_cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedInput

from gamebook.formats.twine.javascript.tokens import CodeTokens
from gamebook.support import limits
from gamebook.support.datafiles import GRAMMAR

CodeNode = Tree[Token]
# JavaScript that the grammar leaves out. Code that has none of it, and does not parse, is wrong.
_BEYOND = {
    *("function", "=>", "new", "for", "while", "do", "switch", "try", "class", "void", "throw", "await", "~"),
    *("var", "let", "const", "if", "\\"),
}


class CodeSyntaxError(Exception):
    """The story's runtime would refuse the code too."""


@cache
def parser(grammar: str, *starts: str) -> Lark:
    text = GRAMMAR.with_name(f"{grammar}.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", start=list(starts), propagate_positions=grammar == "twinescript")


@lru_cache(maxsize=4096)
def parsed(code: str, start: str) -> CodeNode | None:
    """None for code that is beyond the grammar, or nested too deeply. Raises CodeSyntaxError."""
    try:
        tree = parser("twinescript", "program", "sequence").parse(code, start)
    except UnexpectedInput as error:
        if _is_beyond(CodeTokens(code)):
            return None
        found = getattr(error, "char", "") or str(getattr(error, "token", ""))
        raise CodeSyntaxError(f"“{found[:40]}” is not expected there" if found else "it stops short") from None
    level = [tree]
    for _ in range(limits.NESTING):
        level = [child for node in level for child in parts(node)]
        if not level:
            break
    else:
        return None
    for one, other in pairwise(parts(tree) if start == "program" else ()):
        if not {"\n", ";", "}"} & set(code[one.meta.end_pos - 1 : other.meta.start_pos]):
            raise CodeSyntaxError("two statements need a comma or a semicolon between them")
    return tree


def _is_beyond(tokens: CodeTokens) -> bool:
    return any(
        token in _BEYOND
        or (len(token) > 2 and token.lstrip()[0] == "/")
        or (token[0].isdigit() and (len(token) > 30 or not token.isdigit()))
        or tokens.spell(index, ".", ".", ".")
        or (token in ("<", ">") and tokens[index + 1][:1] == token)
        or (token in ("{", ",") and tokens[index + 1] != '"' and _is_short_property(tokens, index + 1))
        for index, token in enumerate(tokens.texts)
    )


def _is_short_property(tokens: CodeTokens, index: int) -> bool:
    is_in_object = index < len(tokens) and tokens[tokens.openers[index]] == "{"
    return is_in_object and (tokens[index] == "[" or tokens[index + 1] in (",", "}", "("))


def parts(node: CodeNode) -> list[CodeNode]:
    return [child for child in node.children if isinstance(child, Tree)]


def word(node: CodeNode) -> str:
    """The name, literal, field or operator that the node holds."""
    return next((str(child) for child in node.children if isinstance(child, Token)), "")
