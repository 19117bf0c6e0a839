"""A SugarCube story's passages, special ones and scripts too, as one script."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gamebook.formats.script.tree import Ask, Include, Lines, Put, ScriptPassage, ScriptStory, UnreadCode, When
from gamebook.formats.script.values import Constant, UnreadValue
from gamebook.formats.twine.javascript.context import place_in
from gamebook.formats.twine.javascript.expressions import placed, text_of
from gamebook.formats.twine.javascript.tokens import CodeTokens
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import is_text, plain_prose
from gamebook.formats.twine.sugarcube.events import handlers
from gamebook.formats.twine.sugarcube.macros import read
from gamebook.formats.twine.sugarcube.navigation import Override
from gamebook.formats.twine.sugarcube.scope import StoryIndex, WidgetScope, each_line
from gamebook.formats.twine.sugarcube.writer import StoryNames, Writer

_SIDEBAR = ("StoryBanner", "StorySubtitle", "StoryAuthor", "StoryCaption", "StoryMenu")
_SILENT = ("StoryInit", "PassageReady", "PassageDone")
_SPECIAL = {*_SIDEBAR, *_SILENT, "PassageHeader", "PassageFooter", "StoryInterface", "StoryShare", "StoryDisplayTitle"}
_START = re.compile(
    r"""^[^/\n]*?\b[Cc]onfig\.(?:passages\.start|startPassage)\s*(?:=|to)\s*(["'])(.+?)\1""", re.MULTILINE
)


def script(passages: Sequence[TwinePassage], version: str) -> ScriptStory:
    index, names = StoryIndex(passages, [passage for passage in passages if is_text(passage)], version), StoryNames()
    override, unread = _override(index, names)
    events = handlers(index.context)
    written = [_passage(passage, index, names, override) for passage in index.passages.values()]
    by_name = {passage.name: passage for passage in written}

    def lines_of(*wanted: str) -> Lines:
        return tuple(line for name in wanted if name in by_name for line in by_name[name].lines)

    has_sidebar = "StoryInterface" not in by_name and "UIBar.destroy(" not in index.script_text
    menu = lines_of(*_SIDEBAR if has_sidebar else (), "StoryInterface") + _shown_by_scripts(index)
    starts = _START.findall(index.script_text + "\n" + "".join(p.text for p in passages if p.name == "StoryInit"))
    every_line = [line for lines in (menu, *(passage.lines for passage in written)) for line in each_line(lines)]
    assigned = {line.name for line in every_line if isinstance(line, Put | Ask)}
    shown = names.used | {text_of(line.target) for line in every_line if isinstance(line, Include)}
    return ScriptStory(
        tuple(
            replace(own, is_apart=own.is_apart or own.name in shown, is_used=own.is_used or own.name in names.used)
            for own in written
        ),
        starts[-1][1] if starts else "",
        setup=lines_of(*(name for name, passage in index.passages.items() if "init" in passage.tags), "StoryInit"),
        header=events["ready"] + lines_of("PassageReady") + events["start"] + lines_of("PassageHeader"),
        footer=lines_of("PassageFooter") + events["render"] + lines_of("PassageDone") + events["end"],
        menu=menu,
        scripts=(*unread, *index.context.scripts()),
        temporary=frozenset(names.temporary | {name for name in assigned if name[0] == "_"}),
        made_up=frozenset(names.made_up),
    )


def _passage(passage: TwinePassage, index: StoryIndex, names: StoryNames, override: Override | None) -> ScriptPassage:
    is_silent = passage.name in _SILENT or not {"init", "widget"}.isdisjoint(passage.tags)
    scope = WidgetScope(passage, [], [], is_silent=is_silent, must_inline=bool(override), within=(passage.name,))
    names.pieces_read = 0
    lines = Writer(index, names, scope, read).later(index.markup[passage.name], scope)
    lines = override.applied(lines) if override else lines
    is_special = is_silent or passage.name in _SPECIAL
    text = plain_prose("".join(scope.words))
    return ScriptPassage(passage.name, lines, text, "", is_special, is_special, file=passage.file, line=passage.line)


def _override(index: StoryIndex, names: StoryNames) -> tuple[Override | None, list[UnreadCode]]:
    """One that is understood is taken out of its script. Any other may lead to each passage that it names."""
    context, unread, understood = index.context, [], None
    for number, (passage, code) in enumerate(context.loose):
        tokens = CodeTokens(code if "navigation" in code else "")
        for at in range(len(tokens)):
            if tokens.spell(at, "navigation", ".", "override", "="):
                place = place_in(passage, 0)
                place = replace(place, line=place.line + code.count("\n", 0, tokens.starts[at]))
                found = Override(tokens, at + 4, context, place, names)
                if found.tree is not None:
                    understood = found
                    context.loose[number] = passage, code[: found.span[0]] + "{}" + code[found.span[1] :]
                else:
                    targets = tuple(sorted(context.scan(found.code or code).names))
                    line = UnreadCode("Config.navigation.override", (), targets, leads_anywhere=not targets)
                    unread.append(placed(line, place))
    for passage in index.passages.values():
        if (at := passage.text.find("navigation.override")) >= 0:
            unread.append(placed(UnreadCode("Config.navigation.override", leads_anywhere=True), place_in(passage, at)))
    return understood, unread


def _shown_by_scripts(index: StoryIndex) -> Lines:
    """The passages that a script may show at any time, as in a dialog."""
    lines = []
    for passage, code in index.context.loose:
        scan, place, words = index.context.scan(code), place_in(passage, 0), f"the script {passage.name}"
        for name in sorted((scan.shows | (scan.names if scan.shows_any else set())) & index.passages.keys()):
            lines.append(placed(When(UnreadValue(words), (placed(Include(Constant(name)), place),), (), words), place))
    return tuple(lines)
