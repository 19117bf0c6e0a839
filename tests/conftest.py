import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import gamebook
from gamebook.cli import main

BENCHMARK_BOOKS = Path(__file__).parent.parent / "benchmarks" / "books"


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
