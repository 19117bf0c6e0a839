"""Snowman, and any story format that is not known: its [[links]] are read, and its code is only scanned."""

import re
from collections.abc import Sequence

from gamebook.formats.script.tree import Go, Line, Offer, ScriptPassage, ScriptStory, Show, When
from gamebook.formats.script.values import Constant, UnreadValue
from gamebook.formats.twine.javascript.context import CodeContext, place_in
from gamebook.formats.twine.javascript.expressions import Expressions, placed
from gamebook.formats.twine.javascript.scanning import link_parts
from gamebook.formats.twine.javascript.tokens import shortened
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import is_address, is_text, plain_prose

_TOKEN = re.compile(
    r"(?P<code><%.*?(?:%>|\Z)|<script\b.*?(?:</script>|\Z))|<!--.*?(?:-->|\Z)|<style\b.*?(?:</style>|\Z)"
    r"""|\[\[(?!\[)(?P<link>(?:<%[^%]{0,200}+%>|\]\[|[^\]\n]){1,1000}+)\]\]|<a\s[^<>]*?data-passage=["'](?P<named>[^"'<>]+)[^<>]*+>""",
    re.DOTALL,
)


def script(passages: Sequence[TwinePassage], version: str) -> ScriptStory:
    context = CodeContext(passages)
    written = {passage.name: passage for passage in passages if is_text(passage)}
    return ScriptStory(tuple(_passage(p, context) for p in written.values()), "", scripts=tuple(context.scripts()))


def _passage(passage: TwinePassage, context: CodeContext) -> ScriptPassage:
    lines, words, guards, done = list[Line](), [], list[str](), 0
    for found in _TOKEN.finditer(passage.text):
        words.append(passage.text[done : found.start()])
        done, code = found.end(), Expressions(context, place_in(passage, found.start()))
        if found["code"]:
            code.unread(found["code"])
            opened = found["code"].count("{") - found["code"].count("}") if found["code"][1] == "%" else 0
            guards[max(len(guards) + min(opened, 0), 0) :] = [shortened(found["code"])] * max(opened, 0)
        elif found["link"] or found["named"]:
            label, target = link_parts((found["link"] or found["named"]).partition("][")[0])
            words.append(label if found["link"] else "")
            if target in context.tags or not is_address(target):
                value = UnreadValue(shortened(target)) if "<%" in target else Constant(target)
                offer = placed(Offer(plain_prose(label), (placed(Go(value), code.place),)), code.place)
                code.add(When(UnreadValue(guards[-1]), (offer,), words=guards[-1]) if guards else offer)
        lines += code.lines
    text = plain_prose("".join([*words, passage.text[done:]]))
    shown = [placed(Show(text), place_in(passage, 0))] if text else []
    return ScriptPassage(passage.name, (*shown, *lines), text, file=passage.file, line=passage.line)
