"""An ink file to its parts. Where a line could be read in two ways, the order of trying is that of ink's own parser."""

import re
from collections.abc import Callable

from gamebook.formats.ink import parts as p
from gamebook.formats.ink.scanning import InkScanner
from gamebook.formats.script.tree import Placed

Parts = list[p.InkPart]
_WORDS = r"(?:[^-<{{}}|\n\\#{}]|-(?!>)|<(?![->])|\\.)+"
_DASH = r"[ \t]*-(?!>)[ \t]*"
_END = r"[ \t]*\n"
_LABEL = r"\([ \t]*(\w*[^\W0-9]\w*)[ \t]*\)"
_KIND = r"(?:once|cycle|shuffle|stopping)"
_SIGNS = {"!": "once", "&": "cycle", "~": "shuffle", "$": "stopping"}


class InkParser(InkScanner):
    """`include` gives the top of the file that an INCLUDE names. `declarations` are gathered wherever they stand."""

    def __init__(self, text: str, file: str, include: Callable[[str, Placed], Parts]) -> None:
        super().__init__(text, file)
        self.include = include
        self.declarations: list[p.InkCode] = []

    def flows(self) -> list[p.InkFlow]:
        """The top of the file, and then its knots and stitches."""
        found = [p.InkFlow(self.here, None, self._statements(is_inner=False))]
        while self.position < len(self.text):
            heading = self.code("heading", "the heading of a knot or a stitch")
            self.expect(_END, "the end of the line")
            found.append(p.InkFlow(heading.at, heading.tree, self._statements(is_inner=False)))
        return found

    def string_parts(self) -> Parts:
        return self._mixed('"')

    def _statements(self, is_inner: bool) -> Parts:
        """As far as a heading; or, within braces, as far as the next arm or the closing brace."""
        found: Parts = []
        while self.take(r"\s*") and self.position < len(self.text):
            if self.sees(r"==|=[ \t]*\w") or (is_inner and self.sees(r"-(?!>)|\}")):
                break
            found += self._statement(is_inner)
        return found

    def _statement(self, is_inner: bool) -> Parts:
        at = self.here
        if self.take(r"\}\s*\Z"):  # ink stops at a brace that closes nothing, and here that loses nothing
            return []
        if dashes := self.take(f"(?:{_DASH})+"):
            label = self.take(_LABEL)
            return [p.InkGather(at, dashes[0].count("-"), label[1] if label else "")]
        found: Parts = []
        if bullets := self.take(r"(?:\*[ \t]*)+|(?:\+[ \t]*)+"):
            found = [self._choice(at, "".join(bullets[0].split()))]
        elif self.sees(r"(VAR|CONST|LIST|EXTERNAL)\b"):
            self.declarations.append(self.code("declaration", "a declaration"))
        elif name := self.take(r"INCLUDE[ \t]*([^\n]*)"):
            found = [p.InkWeave(at, self.include(name[1].strip(), at))]
        elif self.take("~"):
            found = [p.InkLogic(at, self.code("logic", "an assignment, a call or a return"))]
        elif not self.take(r"TODO\b[ \t]*+:?+[ \t]*+[^\n]+"):
            found = [p.InkLine(at, self._mixed())]
        if not (is_inner and self.sees(r"[ \t]*\}")):
            self.expect(_END, "the end of the line")
        return found

    def _choice(self, at: Placed, bullets: str) -> p.InkChoice:
        label = self.take(_LABEL + r"[ \t]*(?:\n[ \t]*)?")
        conditions: list[p.InkCode] = []
        while self.take(r"(?:[ \t]*\n)?[ \t]*\{" if conditions else r"\{"):
            conditions.append(self.code("expression", "the condition of a choice"))
            self.expect(r"\}", "} after the condition of a choice")
        self.take(r"[ \t]*\n[ \t]*|[ \t]*" if conditions else "")
        start, inside, rest = self._mixed(r"\[\]", has_diverts=False), Parts(), Parts()
        if self.take(r"\["):
            inside = self._mixed(r"\[\]", has_diverts=False)
            self.expect(r"\]", "]")
            rest = self._mixed(r"\[\]", has_diverts=False)
        is_fallback = not (start or inside or rest)
        rest += [] if self.take(r"->(?=[ \t]*\n)") else self._diverts()
        name, is_sticky = label[1] if label else "", bullets[0] == "+"
        return p.InkChoice(at, len(bullets), name, is_sticky, conditions, start, inside, rest, is_fallback)

    def _mixed(self, stops: str = "", has_diverts: bool = True) -> Parts:
        """Text and what is in it, as far as one of `stops` or anything that text cannot hold."""
        found: Parts = []
        into = found
        while True:
            at = self.here
            if words := self.take(_WORDS.format(stops)):
                into.append(p.InkWords(at, re.sub(r"\\(.)", r"\1", words[0])))
            elif self.take(r"<>|\\(?=\n)"):
                into.append(p.InkWords(at, ""))
            elif self.take("#"):
                found.append(p.InkTag(at, into := []))
            elif self.take(r"\{[ \t]*"):
                with self.nested():
                    into.append(self._braced(at, stops))
            else:
                return found + self._diverts() if has_diverts else found

    def _diverts(self) -> Parts:
        if not self.sees("->|<-"):
            return []
        code = self.code("diverts", "a divert")
        return [p.InkDiverts(code.at, code)]

    def _braced(self, at: Placed, stops: str) -> p.InkPart:
        part: p.InkPart
        if signs := self.take(r"[!&~$][!&~$ ]*"):
            part = self._sequence(at, {_SIGNS[sign] for sign in signs[0] if sign != " "}, stops)
        elif kinds := self.take(rf"({_KIND}(?:[ \t]+{_KIND})*)[ \t]*:"):
            part = self._sequence(at, set(kinds[1].split()), stops)
        elif test := self.maybe_code("expression", ":"):
            part = self._conditional(at, test, stops)
        elif self.sees(_END):
            part = self._conditional(at, None, stops)
        elif not self.sees(r'[^"(){}\n]*\|') and (printed := self.maybe_code("expression", r"(?=\})")):
            part = printed
        elif not (part := self._sequence(at, {"stopping"}, stops)).arms[1:]:
            raise p.slip(at, "what is in these braces is no expression, condition or sequence")
        if not self.take(r"\s*\}" if at.line != self.here.line else r"[ \t]*\}"):
            if at.line != self.here.line:
                raise p.slip(at, f"this {{ is still open at line {self.here.line}")
            self.expect(r"\}", "}")
        return part

    def _inline_arms(self, stops: str) -> list[Parts]:
        arms = [self._mixed(stops)]
        while self.take(r"\|"):
            arms.append(self._mixed(stops))
        return arms

    def _sequence(self, at: Placed, kinds: set[str], stops: str) -> p.InkSequence:
        if len(kinds) > 1 and kinds - {"shuffle"} not in ({"once"}, {"stopping"}):
            raise p.slip(at, f"a sequence cannot be {' and '.join(sorted(kinds))} at once")
        if not self.take(_END):
            return p.InkSequence(at, kinds, self._inline_arms(stops), True)
        arms = []
        while self.take(r"\s*-(?!>)"):
            arms.append(self._arm())
        if not arms:
            raise p.slip(at, "each line of this sequence must begin with -")
        return p.InkSequence(at, kinds, arms, False)

    def _arm(self) -> Parts:
        if self.sees(_DASH):
            raise p.slip(self.here, "a gather cannot stand within braces", "begin each arm with a single -")
        return self._statements(is_inner=True)

    def _conditional(self, at: Placed, first: p.InkCode | None, stops: str) -> p.InkConditional:
        if not self.take(_END):
            if len(arms := self._inline_arms(stops)) > 2:
                raise p.slip(at, "a condition in a line can have only two arms")
            return p.InkConditional(at, None, [first, None][: len(arms)], arms, True)
        arms = [] if self.sees(r"\s*-(?!>)") or not first else [self._statements(is_inner=True)]
        tests: list[p.InkCode | None] = [None] * len(arms)
        while self.take(r"\s*-(?!>)[ \t]*"):
            is_else = self.take(r"else[ \t]*:")
            if is_else and first and not arms:
                tests, arms = [None], [[]]
            tests.append(None if is_else else self.maybe_code("expression", ":"))
            arms.append(self._arm())
        if first and arms and not any(tests):
            tests[0], first = first, None
        if not any(tests) or not all(tests[:-1]):
            raise p.slip(at, "each arm here needs a condition and a colon, though the last can be - else:")
        return p.InkConditional(at, first, tests, arms, False)
