import json

import pytest
from click.testing import CliRunner

import gamebook
from gamebook.cli import main
from gamebook.formats.registry import FORMATS
from gamebook.rules.registry import RULE_SETS
from tests import ROOT

BENCHMARK_BOOKS = ROOT / "benchmarks" / "books"


@pytest.fixture(scope="session")
def dungeon():
    return gamebook.load("deathtrap-dungeon")


@pytest.fixture(scope="session")
def benchmark_book():
    return lambda name: gamebook.load(BENCHMARK_BOOKS / f"{name}.book")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command line in an empty folder. `book` is its standard input; `--json` output is in `.json`."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, book=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=book, catch_exceptions=False)
        result.json = json.loads(result.stdout) if "--json" in arguments and result.stdout else None
        return result

    return invoke


def pytest_terminal_summary(terminalreporter):
    """A bare count of skips would not say that the whole page went untested."""
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if "reporting/test_page" in report.nodeid]
    if skipped:
        why = skipped[0].longrepr[2].removeprefix("Skipped: ")
        terminalreporter.write_line(f"SKIPPED {len(skipped)} browser tests of the report's page: {why}", yellow=True)


@pytest.fixture(autouse=True)
def own_plug_ins(monkeypatch):
    """What the test registers is forgotten after it."""
    for registry in (FORMATS, RULE_SETS):
        registry.all()
        for table in ("at_hand", "origins"):
            monkeypatch.setattr(registry, table, dict(getattr(registry, table)))
