"""The same answers under any hash seed, locale and console."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gamebook.cli import main
from tests import ROOT
from tests.every_command import BOOK, COMMANDS

_SETTINGS = ("LC_", "LANG", "PYTHONIO", "PYTHONUTF8", "NO_COLOR", "FORCE_COLOR", "TTY_", "COLUMNS")
PLAIN = {key: value for key, value in os.environ.items() if not key.startswith(_SETTINGS)} | {"PYTHONPATH": str(ROOT)}
SURROUNDINGS = {
    "usual": {"PYTHONHASHSEED": "1", "PYTHONUTF8": "1"},
    "bare": {"PYTHONHASHSEED": "2", "PYTHONUTF8": "0", "LC_ALL": "C"},
    "turkish": {"PYTHONHASHSEED": "3", "PYTHONUTF8": "0", "LC_ALL": "tr_TR.ISO-8859-9", "PYTHONIOENCODING": "utf-8"},
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """For one of the surroundings: its decimal point and encoding, and every file that the commands left."""
    done = {}

    def run_in(name):
        if name not in done:
            folder, settings = tmp_path_factory.mktemp(name), PLAIN | SURROUNDINGS[name]
            if name == "turkish":
                settings["LOCPATH"] = made_locale(tmp_path_factory.mktemp("locales"))
            script = [sys.executable, ROOT / "tests" / "every_command.py"]
            said = subprocess.check_output(script, cwd=folder, env=settings, input=b"")
            done[name] = said.decode().split(), {path.name: path.read_bytes() for path in folder.iterdir()}
        return done[name]

    return run_in


def made_locale(folder):
    command = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR.ISO-8859-9"]
    if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("localedef cannot make a Turkish locale here")
    return str(folder)


def test_every_command_is_tried(outputs):
    assert {command.split()[0] for command in COMMANDS} >= main.commands.keys()
    files = outputs("usual")[1]
    assert {"map.svg", "page.html", "table.csv"} <= files.keys()
    assert [name for name, data in files.items() if not data or b"Usage:" in data] == [f"{len(COMMANDS) - 1}.--help"]


def test_another_hash_seed_in_turkish(outputs):
    (point, _), files = outputs("turkish")
    assert point == ","
    assert files == outputs("usual")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the C locale is not ASCII")
def test_another_hash_seed_in_ascii(outputs):
    (_, encoding), files = outputs("bare")
    assert encoding == "ascii"
    for name, usual in outputs("usual")[1].items():
        if usual.isascii() or not name[0].isdigit() or name.endswith(("convert", "draw")):
            assert files[name] == usual, name
        else:
            assert files[name].isascii(), name
            assert files[name].count(b"?") == usual.count(b"?"), name
            assert re.findall(rb"[0-9]+", files[name]) == re.findall(rb"[0-9]+", usual), name
    assert b"Izmir -> AEgir's Isle" in files["0.analyze"]


def test_an_old_console_keeps_the_letters_that_it_has():
    command = [sys.executable, "-m", "gamebook", "route", "-", "--via", "x"]
    book = 'section 1 -> "café→Łódź" "“鍵”"\nsection "café→Łódź" -> x\nsection x win'
    said = subprocess.check_output(command, input=book.encode(), env=PLAIN | {"PYTHONIOENCODING": "cp437"})
    assert 'café->Lódz ""?""' in said.decode("cp437")


@pytest.mark.parametrize(("settings", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color_on_a_terminal(tmp_path, settings, is_coloured):
    pty = pytest.importorskip("pty")
    (tmp_path / "isle.book").write_bytes(BOOK.encode())
    code = "from gamebook.cli import main\nfor name in 'analyze', 'check', 'odds':\n"
    code += "  try: main([name, 'isle.book'])\n  except SystemExit: pass"
    screen, terminal = pty.openpty()
    environment = PLAIN | settings | {"TERM": "xterm-256color"}
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        shown = b"".join(iter(lambda: read_or_end(screen), b""))
    os.close(screen)
    assert b"ghost" in shown
    assert bool(re.search(rb"\x1b\[([0-9]+;)*(3|4|9|10)[0-9](;[0-9]+)*m", shown)) == is_coloured


def read_or_end(screen):
    try:
        return os.read(screen, 4096)
    except OSError:  # how Linux says that the terminal has closed
        return b""


def test_a_charts_clips_are_not_named_by_their_floats(run):
    run("odds", "treasure-trail", "--chart", "chart.svg")
    svg = Path("chart.svg").read_text(encoding="utf-8")
    clips = re.findall(r'<clipPath id="(\w+)"', svg)
    assert clips[0] == "clip0"
    assert set(re.findall(r'clip-path="url\(#(\w+)', svg)) == set(clips) == {f"clip{n}" for n in range(len(clips))}
