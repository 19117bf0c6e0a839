"""The findings of `check`, in lines that editors and CI pick up."""

from collections import Counter

from gamebook.analyses.check import SEVERITIES, Check
from gamebook.model.wording import counted, listed
from gamebook.render.terminal.page import Page, styled

_COLOURS = {"error": "bold red", "warning": "yellow", "note": "cyan"}


def findings_page(result: Check, file: str) -> Page:
    page = Page()
    for finding in result.findings:
        severity = styled(finding.severity, _COLOURS[finding.severity])
        place = (finding.file or file) + (f":{finding.line}" if finding.line else "")
        page.line(f"{place}: ", severity, f": {finding.message} ", styled(f"[{finding.code}]", "dim"))
        if finding.witness:
            page.text(styled(f"as in this play: {' → '.join(finding.witness)}", "dim"), indent=4)
        if finding.behind:
            page.text(styled(f"so no play enters {listed(finding.behind, 'or', most=20)}", "dim"), indent=4)
    totals = Counter(finding.severity for finding in result.findings)
    summary = listed(counted(totals[severity], severity) for severity in SEVERITIES if totals[severity])
    if result.caveats:
        return page.line(f"{file}: {summary or 'nothing found'}, but not everything is proved")
    return page.line(f"{file}: {summary or 'clean in every play'}")
