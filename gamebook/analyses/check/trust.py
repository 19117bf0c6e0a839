"""Which findings hold whatever the book's todos and unknowns turn out to be, and what to settle for the others.

A fault that a play shows is proved if the sure reading has it too. That no play does something is proved by the hopeful
reading, which tries every unknown both ways, unless a play can meet a todo: a todo may give anything, or lead anywhere.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from gamebook.analyses.check.context import CheckContext, Finding
from gamebook.model.names import fold
from gamebook.model.readings import Doubt
from gamebook.support.graphs import distances

SHOWN_BY_A_PLAY = ("stuck", "dice-gap", "dice-overlap", "endless-loop", "farming", "fault")
_IMPOSSIBLE = ("impossible-section", "impossible-choice", "impossible-condition", "impossible-line")
_OF_NO_PLAY = ("unwinnable", "unreachable", *_IMPOSSIBLE)
_OF_A_NAME = ("never-gained", "never-used")
_WAY_OUT = re.compile(r"\b(jumps?|links?|turn to|way out|ways out)\b")
_NOT_FOLLOWED = "was not followed"  # as an import says of a jump that it saw
_LONGEST_QUOTE = 80


def judged(context: CheckContext, sure_faults: Callable[[], list[Finding]]) -> list[Finding]:
    """The findings, with `proved` set. `sure_faults` gives those that a play shows in the sure reading."""
    if not context.unsettled:
        return context.findings
    sure = sure_faults() if any(finding.code in SHOWN_BY_A_PLAY for finding in context.findings) else []
    witnesses = {(finding.code, finding.section): finding.witness for finding in sure}
    trust, findings = _Trust(context), []
    for finding in context.findings:
        if (key := (finding.code, finding.section)) in witnesses:
            findings.append(replace(finding, witness=witnesses[key]))
        elif finding.code == "unexplained-ending":
            findings.append(replace(finding, proved=False))
        elif suspects := trust.could_overturn(finding):
            findings.append(_unproved(finding, trust.likeliest(finding, suspects)))
        else:
            findings.append(finding)
    return findings


class _Trust:
    def __init__(self, context: CheckContext) -> None:
        self.context, self.doubts = context, context.unsettled

    @cached_property
    def _todos_met(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.is_todo and self.context.happens(doubt.part) is not False]

    def could_overturn(self, finding: Finding) -> list[Doubt]:
        if finding.code in SHOWN_BY_A_PLAY:
            passed = {None, *(finding.witness or ())}
            return [doubt for doubt in self.doubts if doubt.section in passed] or self.doubts
        if finding.code == "no-exit":
            return [doubt for doubt in self.doubts if doubt.is_todo and doubt.section == finding.section]
        if finding.code in _OF_A_NAME:
            return [doubt for doubt in self.doubts if doubt.is_todo or finding.code == "never-used"]
        if finding.code == "unreachable":  # it is of the map, on which even a todo that no play meets may be a link
            return [doubt for doubt in self.doubts if doubt.is_todo and doubt.section != finding.section]
        return self._todos_met if finding.code in _OF_NO_PLAY else []

    def likeliest(self, finding: Finding, suspects: list[Doubt]) -> Doubt:
        """One that names what the finding lacks; or, for a section that is cut off, a way out; or else the nearest."""
        graph = self.context.graph
        before = distances([finding.section], graph.pred.__getitem__) if finding.section else {}
        said = fold(finding.message)
        names = [fold(flag) for flag in self.context.program.flags if fold(flag) in said]
        is_cut_off = self.context.book.start not in before

        def rank(doubt: Doubt) -> tuple[bool, int, int]:
            words = fold(doubt.words)
            way_out = is_cut_off * (2 if _NOT_FOLLOWED in words else bool(_WAY_OUT.search(words)))
            return not any(name in words for name in names), -way_out, before.get(doubt.section or "", len(graph))

        return min(suspects, key=rank)


def _unproved(finding: Finding, doubt: Doubt) -> Finding:
    quote = doubt.words if len(doubt.words) <= _LONGEST_QUOTE else doubt.words[: _LONGEST_QUOTE - 1] + "…"
    place = f"the {'todo' if doubt.is_todo else 'unknown'} at {doubt.section or 'the header'}"
    severity = "warning" if finding.severity == "error" else finding.severity
    message = finding.message.replace("no play wins", "no win was found", 1)
    return replace(
        finding, severity=severity, proved=False, message=f"{message} (not proved: settle {place}, “{quote}”)"
    )
