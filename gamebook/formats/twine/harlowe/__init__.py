"""Harlowe 1 to 3: (macro: …) calls, and the [hooks] that they attach to."""

import re
from collections.abc import Sequence

from gamebook.formats.script.tree import Go, Include, Lines, Offer, Placed, ScriptPassage, ScriptStory, UnreadCode
from gamebook.formats.script.values import Constant
from gamebook.formats.script.walking import lines_within
from gamebook.formats.twine import javascript
from gamebook.formats.twine.harlowe.lines import read_lines, words_of
from gamebook.formats.twine.harlowe.markup import NestedTooDeep, read_markup
from gamebook.formats.twine.harlowe.page import HarlowePage, Site
from gamebook.formats.twine.harlowe.survey import HarloweSurvey
from gamebook.formats.twine.harlowe.syntax import MarkupNode
from gamebook.formats.twine.harlowe.translation import HarloweTranslation, is_only_prose, plain
from gamebook.formats.twine.harlowe.unread import Touches
from gamebook.formats.twine.javascript.scanning import CodeScan
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import is_text
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_DEBUG = {"debug-startup", "debug-header", "debug-footer"}


def script(passages: Sequence[TwinePassage], version: str) -> ScriptStory:
    """Raises LimitError if hooks and macros nest too deep, or are aimed at too many places."""
    scripts = [passage for passage in passages if "script" in passage.tags]
    texts = {passage.name: passage for passage in passages if is_text(passage)}
    survey = HarloweSurvey(texts, {name: _nodes(passage) for name, passage in texts.items()}, scripts)
    numbers = tuple(map(int, re.findall(r"\d{1,9}", version)))
    page, touches = HarlowePage(survey, numbers[:1] == (1,)), Touches(survey)
    refuses_javascript = numbers >= (3, 3)
    lines = {
        name: HarloweTranslation(passage, page, touches, refuses_javascript, read_lines).lines(
            survey.nodes[name], page.intact(Site(page.roots[name]))
        )
        for name, passage in texts.items()
    }

    def included(tag: str) -> Lines:
        return tuple(
            Include(Constant(name), file=texts[name].file, line=texts[name].line) for name in survey.tagged(tag)
        )

    header = included("header")
    footer = included("footer")
    # A link that stands on every page is no way on from an ending, unless the story picks where it leads.
    is_menu = not any(_is_steered(lines[name]) for name in survey.tagged("footer"))
    bars = [Constant(name) for name in survey.tagged("header") if _is_bar(lines[name])]
    menu = tuple(line for line in header if isinstance(line, Include) and line.target in bars)
    effects = (javascript.effects(code.text, Placed(file=code.file, line=code.first_line), texts) for code in scripts)
    touches.used.update(*(CodeScan(code.text, texts).names for code in scripts))
    made_up = frozenset(page.made_up.values())
    return ScriptStory(
        tuple(
            ScriptPassage(
                name,
                lines[name],
                plain("".join(map(words_of, survey.nodes[name]))),
                is_apart=name in survey.shared | touches.used or not _DEBUG.isdisjoint(passage.tags),
                is_used=name in touches.used or not _DEBUG.isdisjoint(passage.tags),
                file=passage.file,
                line=passage.line,
            )
            for name, passage in texts.items()
        ),
        "",
        setup=included("startup"),
        header=tuple(line for line in header if line not in menu),
        footer=() if is_menu else footer,
        menu=(*menu, *(footer if is_menu else ())),
        scripts=(*filter(None, effects), UnreadCode("what is printed", reads=tuple(sorted(touches.printed)))),
        unset=Constant(0),
        temporary=made_up | {name for name in survey.stored if name.startswith("_")},
        made_up=made_up,
    )


def _nodes(passage: TwinePassage) -> list[MarkupNode]:
    try:
        return read_markup(passage.text)
    except NestedTooDeep as error:
        message = f"hooks and macros in {passage.name} are nested over {limits.NESTING} deep, the limit"
        raise LimitError(Problem(message, passage.file, passage.line_at(error.args[0]))) from None


def _is_steered(lines: Lines) -> bool:
    return any(isinstance(line, Go) and not isinstance(line.target, Constant) for line in lines_within(lines))


def _is_bar(lines: Lines) -> bool:
    """Whether it only makes the same offers on every page, so that it may as well run last."""
    others = [line for line in lines if not isinstance(line, Offer)]
    return len(others) < len(lines) and is_only_prose(others) and not _is_steered(lines)
