"""The findings of `check`, in lines that editors and CI pick up."""

from collections import Counter

from gamebook.analyses.check import SEVERITIES, Check
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed
from gamebook.render.terminal.page import Page, styled

_COLOURS = {"error": "bold red", "warning": "yellow", "note": "cyan"}
_MANY_TODOS, _FIRST_TODOS = 10, 5


def findings_page(result: Check, book: Book, all_todos: bool = False) -> Page:
    page, file = Page(), book.file
    todos = [place for place, finding in enumerate(result.findings) if finding.code == "todo"]
    folded = set() if all_todos or len(todos) <= _MANY_TODOS else set(todos[_FIRST_TODOS:])
    for finding in (finding for place, finding in enumerate(result.findings) if place not in folded):
        severity = styled(finding.severity, _COLOURS[finding.severity])
        place = (finding.file or file) + (f":{finding.line}" if finding.line else "")
        place += f", page {finding.page}" if finding.page else ""
        page.line(f"{place}: ", severity, f": {finding.message} ", styled(f"[{finding.code}]", "dim"))
        if finding.witness:
            page.text(styled(f"as in this play: {' → '.join(finding.witness)}", "dim"), indent=4)
        if finding.behind:
            page.text(styled(f"so no play enters {listed(finding.behind, 'or', most=20)}", "dim"), indent=4)
    if folded:
        page.line(f"{file}: {counted(len(folded), 'more todo')}; --todos prints all {len(todos):,}")
    totals = Counter(finding.severity for finding in result.findings)
    summary = listed(counted(totals[severity], severity) for severity in SEVERITIES if totals[severity])
    if result.caveats:
        return page.line(f"{file}: {summary or 'nothing found'}, but not everything is proved")
    clean = "clean as far as it is mapped" if book.partial else "clean in every play"
    return page.line(f"{file}: {summary or clean}")
