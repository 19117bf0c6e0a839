"""No output destroys hand work."""

from pathlib import Path

import pytest

from benchmarks.samples.manuscript import SAMPLES
from gamebook.api.convert import writers
from gamebook.formats.registry import ours
from gamebook.support.kinds import KINDS

MINE = "section 1 -> 2\nsection 2 win\n"
SWEEP = "sweep treasure-trail --exact --vary sides=2,3 --csv"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_every_format_has_a_kind():
    assert {suffix for row in (*ours(), *writers()) for suffix in row.extensions} - set(KINDS) == {".txt", ".xml"}


@pytest.mark.parametrize("command", [SWEEP, "convert treasure-trail --to json -o"])
@pytest.mark.parametrize("name", ["mine.book", "MINE.BOOK", "mine.overlay", "mine.ink", "mine.pdf", "mine.docx"])
def test_a_name_of_another_kind_is_refused(run, command, name):
    assert (run(*command.split(), name).exit_code, files()) == (2, {})
    Path(name).write_text(MINE)
    done = run(*command.split(), name)
    assert (done.exit_code, files()) == (2, {name: MINE.encode()})
    assert f"{name}: this is {KINDS[Path(name).suffix.lower()]}" in done.stderr


def test_a_link_to_another_kind_is_refused(run):
    Path("mine.book").write_text(MINE)
    Path("table.csv").symlink_to("mine.book")
    assert (run(*SWEEP.split(), "table.csv").exit_code, Path("mine.book").read_text()) == (2, MINE)


@pytest.mark.parametrize(("command", "kind"), [("draw", "pdf"), ("report", "html")])
def test_a_manuscript_is_not_taken_for_an_old_output(run, command, kind):
    Path("mine.book").write_text(MINE)
    assert [run(command, "mine.book", "-o", f"out.{kind}").exit_code for _ in range(2)] == [0, 0]
    Path(f"novel.{kind}").write_bytes(SAMPLES[kind](40))
    before = files()
    assert (run(command, "mine.book", "-o", f"novel.{kind}").exit_code, files()) == (2, before)


def test_converting_again_keeps_each_edit(run):
    command = ["convert", "treasure-trail", "-o", "draft.book"]
    assert [run(*command).stderr.count("Kept") for _ in range(2)] == [0, 0]
    fresh = files()
    for number in (1, 2):
        Path("draft.book").write_text(f"# edit {number}")
        done = run(*command, "--json")
        assert (done.exit_code, done.json["kept"]) == (0, f"draft.book.{number}.bak")
        assert f"Kept the old draft.book as draft.book.{number}.bak" in done.stderr
    assert files() == fresh | {"draft.book.1.bak": b"# edit 1", "draft.book.2.bak": b"# edit 2"}


@pytest.mark.parametrize("command", [SWEEP, "convert treasure-trail --to mermaid -o"])
def test_a_file_of_no_telling_name_is_kept(run, command):
    Path("draft.txt").write_text(MINE)
    assert "Kept the old draft.txt as draft.txt.1.bak" in run(*command.split(), "draft.txt").stderr
    assert Path("draft.txt.1.bak").read_text() == MINE != Path("draft.txt").read_text()


def test_a_book_that_cannot_be_copied_is_not_replaced(run):
    Path(name := "a" * 250 + ".book").write_text(MINE)
    done = run("convert", "treasure-trail", "-o", name)
    assert (done.exit_code, files()) == (2, {name: MINE.encode()})
    assert "cannot keep a copy" in done.stderr
