"""`check`: everything that can go wrong in any play of a book."""

from dataclasses import dataclass, field, replace

from gamebook.analyses.check import dead_ends, impossible, trust, written
from gamebook.analyses.check.context import CheckContext, Finding
from gamebook.analyses.common.caveats import play_caveats, todo_caveats
from gamebook.analyses.common.result import Caveat, Result
from gamebook.engine.compiled import CompiledBook
from gamebook.support.errors import PageNumber

SEVERITIES = ("error", "warning", "note")
_OF_PLAYS = (dead_ends.check_stuck, dead_ends.check_overlaps, dead_ends.check_traps, dead_ends.check_farming)
_CHECKS = (
    written.check_links,
    written.check_reach,
    written.check_statements,
    written.check_overlays,
    written.check_remarks,
    written.check_unused_flags,
    *_OF_PLAYS,
    impossible.check_impossible,
    impossible.check_winnable,
)


@dataclass(frozen=True)
class Check(Result):
    """The findings, errors first and then by line. What a limit left unproved is a caveat, with its code as the key.

    >>> import gamebook
    >>> gamebook.check(gamebook.parse("section 1 -> 2")).passed
    False
    """

    findings: list[Finding]
    caveats: list[Caveat]
    _strict: bool = field(default=False, repr=False)

    @property
    def passed(self) -> bool:
        """Whether there is no error; and, if the check was `strict`, no warning."""
        return not any(f.severity == "error" or (self._strict and f.severity == "warning") for f in self.findings)


def check(compiled: CompiledBook, strict: bool = False, lists_faults: bool = False) -> Check:
    """Raises if a play can reach a fault, such as a division by zero, unless it `lists_faults` as findings."""
    context = CheckContext(compiled)
    if lists_faults:
        dead_ends.check_faults(context)
        caveats = todo_caveats(context.book, "findings")
    else:
        caveats = play_caveats(context.coverage.search, "findings")
    for run in _CHECKS:
        run(context)
    findings = trust.judged(context, lambda: _shown_by_plays(compiled.sure))
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), f.file or "", f.line))
    findings = [replace(f, line=0, page=int(f.line)) if isinstance(f.line, PageNumber) else f for f in findings]
    return Check(findings, [*context.caveats, *caveats], strict)


def _shown_by_plays(compiled: CompiledBook) -> list[Finding]:
    context = CheckContext(compiled)
    for run in (*_OF_PLAYS, dead_ends.check_faults):
        run(context)
    return context.findings
