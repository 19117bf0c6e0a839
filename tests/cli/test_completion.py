import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from gamebook.cli import main
from tests.system.test_surroundings import PLAIN, ROOT


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("r", "report route"),
        ("odds --ex", "--exact"),
        ("odds --reader ", "best random"),
        ("analyze t", "three-seals treasure-trail"),
        ("analyze dr", "draft.book drowned-bell"),
        ("check --format tw", "twee twine twine-json"),
        ("convert --to m", "mermaid"),
        ("fight --rules l", "lone-wolf"),
        ("analyze dra", "dra:file"),
        ("draw -o ", ":file"),
    ],
)
def test_what_is_offered(tmp_path, monkeypatch, typed, offered):
    monkeypatch.chdir(tmp_path)
    Path("draft.book").touch()
    *words, begun = typed.split(" ")
    items = ShellComplete(main, {}, "gamebook", "_GAMEBOOK_COMPLETE").get_completions(words, begun)
    assert " ".join(sorted(item.value + ":file" * (item.type == "file") for item in items)) == offered


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4.4 or later")
def test_the_line_in_the_manual_works_in_bash(tmp_path):
    manual = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    line = next(piece for piece in manual.split("`") if "bash_source" in piece)
    program = tmp_path / "gamebook"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m gamebook "$@"\n')
    program.chmod(0o755)
    press_tab = 'COMP_WORDS=(gamebook odds death); COMP_CWORD=2; _gamebook_completion gamebook; echo "${COMPREPLY[@]}"'
    environment = PLAIN | {"PATH": f"{tmp_path}:{PLAIN['PATH']}"}
    said = subprocess.check_output(["bash", "-c", f"{line}; {press_tab}"], cwd=tmp_path, env=environment)
    assert said == b"deathtrap-dungeon\n"
