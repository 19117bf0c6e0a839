"""The functions that a script has SugarCube call as each passage is entered."""

import re
from dataclasses import replace

from gamebook.formats.script.tree import Lines, Put, When
from gamebook.formats.twine.javascript.context import CodeContext, place_in
from gamebook.formats.twine.javascript.statements import Statements
from gamebook.formats.twine.javascript.tokens import CodeTokens, unquoted
from gamebook.formats.twine.sugarcube.scope import each_line

# The events and Twine 1's tasks, by when they come: before PassageReady, before the header, after the footer, last.
_MOMENTS = {
    "predisplay": "ready",
    ":passagestart": "start",
    "prerender": "start",
    ":passagerender": "render",
    "postrender": "render",
    ":passagedisplay": "end",
    ":passageend": "end",
    "postdisplay": "end",
}


def handlers(context: CodeContext) -> dict[str, Lines]:
    """The lines to run at each moment. Only functions that just set variables are read, and taken from the scripts."""
    found = dict.fromkeys(_MOMENTS.values(), Lines())
    for number, (passage, code) in enumerate(context.loose):
        tokens, kept, done = CodeTokens(code), [], 0
        for at in (at for at, opener in enumerate(tokens.openers) if opener < 0):
            moment, first = _registered(tokens, at)
            if not moment or not (function := tokens.function(first)):
                continue
            parameter, opener = function
            body = tokens.source(opener + 1, tokens.closer(opener) - 1)
            this = rf"(?<![\w$.])(?:{re.escape(parameter)}(?:\.detail)?\.passage|this)\."
            body = re.sub(this + r"tags\b", "tags()", re.sub(this + r"(?:title|name)\b", "passage()", body))
            start, end = tokens.span(opener, tokens.closer(opener))
            place = place_in(passage, 0)
            lines = Statements(context, replace(place, line=place.line + code.count("\n", 0, start))).run(body)
            if lines and all(isinstance(line, Put | When) for line in each_line(lines)):
                found[moment] += lines
                kept += [code[done:start], "{" + "\n" * code.count("\n", start, end) + "}"]
                done = end
        context.loose[number] = passage, "".join([*kept, code[done:]])
    return found


def _registered(tokens: CodeTokens, at: int) -> tuple[str, int]:
    """The moment for which a function is given here, or "", and the token at which that function starts."""
    if tokens.spell(at - 4, "(", "document", ")", ".", "on", "(") and tokens[at + 3] == ",":
        first = at + 4 + tokens.spell(at + 4, "(", "function")
        return _MOMENTS.get((unquoted(tokens[at + 2]) or "").partition(".")[0], ""), first
    after = at + (3 if tokens[at + 1] == "." else 4)
    return _MOMENTS.get(tokens[at], "") if tokens[after] == "=" else "", after + 1
