"""Files in format 1 open unchanged, even where format 2's words are their names.

The files in format_1/written are what the last release without format 2 wrote, for the books of the same names.
"""

from pathlib import Path

import pytest

import gamebook
from gamebook import plugins as p
from gamebook.formats.book.writer import write
from gamebook.formats.json.writer import write as write_json

BOOKS = Path(__file__).parent / "format_1"
WORDS = (
    "unknown define do group stash restore state without deals takes drains mock for each round no health foe else all"
)


def blow(foes, bonus):
    return p.hit(foes[0], 1)


def register_wordy_rules():
    stats = {"life": None} | dict.fromkeys(WORDS.split(), 0)
    p.register(p.RuleSet(name="wordy", stats=[p.stat("vigour", 6)], foe_stats=stats, health="life", round=blow))


@pytest.mark.parametrize("path", sorted((BOOKS / "written").iterdir()), ids=lambda path: path.name)
def test_a_file_reads_and_is_written_as_before(path):
    register_wordy_rules()
    typed = BOOKS / f"{path.stem}.book"
    book = gamebook.load(path)
    assert book == gamebook.load(typed if typed.exists() else path.stem)
    assert (write_json if path.suffix == ".json" else write)(book)[0] == path.read_text(encoding="utf-8")
