"""Each faulty book in docs/checks.md has its fault and no other, and its fix is clean."""

import re

import pytest

import gamebook
from gamebook.model.statements import CODES
from tests import ROOT

PAGE = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^##+ (.+)\n(?:(?!#).*\n)*?```diff\n((?:[-+ ].*\n)+)```", PAGE, re.MULTILINE))
QUIETED = {"Waiving a finding": ["farming"], "A map in progress": ["broken-link", "never-gained"]}


@pytest.fixture
def check(tmp_path):
    def checked(diff, side):
        text = "".join(line[1:] for line in diff.splitlines(True) if line[0] in (" ", side))
        book, _, overlay = text.partition("# the overlay\n")
        path = tmp_path / ("a.twee" if book.startswith("::") else "a.book")
        path.write_text(book)
        (tmp_path / "a.overlay").write_text(overlay)
        return gamebook.check(gamebook.load(path))

    return checked


def test_every_code_has_an_example_under_its_severity():
    assert list(EXAMPLES) == [*CODES, *QUIETED]
    assert PAGE.count("```diff") == len(EXAMPLES)
    for code, severity in CODES.items():
        assert re.findall(r"^## (.+)", PAGE.split(f"### {code}\n")[0], re.MULTILINE)[-1].lower() == f"{severity}s"


@pytest.mark.parametrize("heading", EXAMPLES)
def test_the_fault_is_found(check, heading):
    assert sorted(finding.code for finding in check(EXAMPLES[heading], "-").findings) == QUIETED.get(heading, [heading])


@pytest.mark.parametrize("heading", EXAMPLES)
def test_the_fix_is_clean(check, heading):
    result = check(EXAMPLES[heading], "+")
    assert result.findings == []
    assert [caveat for caveat in result.caveats if caveat.key in CODES] == []
