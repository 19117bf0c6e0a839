"""`check` on Deathtrap Dungeon: as it is, without its shield, and with faults planted in it."""

import pytest

import gamebook
from tests import ROOT

TEXT = (ROOT / "books" / "deathtrap-dungeon.book").read_text(encoding="utf-8")

# Each is its edits, then the finding's code and the text of its line.
MUTATIONS = {
    "a source deleted": ({"  learn spirit_poem\n": ""}, "never-gained", "-> 155 if spirit_poem"),
    "a name misspelt": ({"-> 62 if diamond\n": "-> 62 if daimond\n"}, "never-gained", "-> 62 if daimond"),
    "a link retargeted": ({"section 86 -> 187": "section 86 -> 871"}, "broken-link", "section 86 -> 871"),
    "a link turned back on itself": ({"section 154 -> 22": "section 154 -> 154"}, "endless-loop", "section 154 -> 154"),
    "a dice range narrowed": (
        {"-> 189 if roll in 3..4": "-> 189 if roll in 3..3"},
        "dice-gap",
        "-> 189 if roll in 3..3",
    ),
    "a key moved behind its door": (
        {"  gain diamond\n": "", "section 177\n": "section 177\n  gain diamond\n"},
        "impossible-choice",
        "-> 62 if diamond",
    ),
}


def edited(edits):
    text = TEXT
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def faults(result):
    return [finding for finding in result.findings if finding.severity != "note"]


@pytest.fixture(scope="module")
def as_printed(dungeon):
    return gamebook.check(dungeon)


def new_faults(text, as_printed):
    result = gamebook.check(gamebook.parse(text))
    assert result.caveats == []
    known = {(finding.code, finding.section) for finding in as_printed.findings}
    return [finding for finding in faults(result) if (finding.code, finding.section) not in known]


def test_it_is_proved_free_of_errors(as_printed):
    assert as_printed.caveats == []
    assert [finding for finding in as_printed.findings if finding.severity == "error"] == []
    unused = " ".join(finding.message for finding in as_printed.findings if finding.code == "never-used")
    assert all(item in unused for item in ("goblet", "chainmail", "mallet"))


def test_without_the_shield_two_sections_ask_for_it_too_early(as_printed):
    found = new_faults(edited({"\ngain shield": "\n#"}), as_printed)
    assert [(finding.code, finding.section) for finding in found] == [
        ("impossible-choice", "68"),
        ("impossible-condition", "217"),
    ]
    assert found[0].behind == ["271"]
    assert all("shield" in finding.message and "95" in finding.message for finding in found)


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_planted_fault_is_found_at_its_line(name, as_printed):
    edits, code, line = MUTATIONS[name]
    text = edited(edits)
    found = [finding for finding in new_faults(text, as_printed) if finding.code != "unwinnable"]
    assert (code, line) in [(finding.code, text.splitlines()[finding.line - 1].strip()) for finding in found]
    assert len(found) <= 2, "one fault must not start an avalanche"


def test_an_open_world_of_39_keys_is_proved_sound(benchmark_book):
    result = gamebook.check(benchmark_book("open-world-400"))
    assert ({finding.code for finding in result.findings}, result.caveats) == ({"never-used"}, [])
