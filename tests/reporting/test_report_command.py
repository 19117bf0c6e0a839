"""`gamebook report`: the file that it writes, and the page that `--live` serves."""

import http.client
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import gamebook
from gamebook.reporting.live.saves import saves, stamps
from gamebook.reporting.live.server import serving
from tests import ROOT

BOOK = 'title "{}"\nsection 1\n -> 2\nsection 2 end\n'
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}


def ask(url, method="GET", path="/", **headers):
    """The status, ETag and body."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=10)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.getheader("ETag"), response.read().decode()
    finally:
        connection.close()


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_command_writes_the_librarys_page(run):
    result = run("report", "antevault", "-o", "a.html", "--json")
    assert (result.exit_code, result.json, result.stderr) == (0, {"missing": {}, "caveats": []}, "Wrote a.html\n")
    assert Path("a.html").read_text("utf-8") == gamebook.report(gamebook.load("antevault")).html


def test_missing_parts_are_named(run):
    result = run("report", "-", "-o", "a.html", "--json", book="section 1 end\nsection 2 win")
    assert result.exit_code == 0 and list(result.json["missing"]) == ["without"]
    assert "1 part could not be worked out" in result.stderr
    assert run("report", "-", "-o", "a.html", "--json", book=BOOK.format("No win")).json["missing"] == {}


def test_the_same_bytes_under_any_hash_seed(tmp_path):
    for seed in "12":
        command = [sys.executable, "-m", "gamebook", "report", "antevault", "-o", tmp_path / f"{seed}.html"]
        subprocess.run(command, env={**ENVIRONMENT, "PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["story.html"], "-o FILE.html"),
        (["story.html", "-o", "story.html"], "the book being read"),
        (["story.html", "-o", "story.html", "--live"], "the book being read"),
        (["story.html", "-o", "page.txt"], ".html"),
        (["story.html", "-o", "nowhere/page.html"], "no folder"),
        (["story.html", "-o", "page.html", "--max-memory", "lots"], "--max-memory"),
        (["story.html", "--live", "--max-memory", "lots"], "--max-memory"),
        (["story.html", "--live", "--json"], "--json"),
        (["-", "--live"], "standard input"),
        (["absent.book", "--live"], "no such file"),
    ],
)
def test_refusals_write_nothing(run, arguments, message):
    Path("story.html").write_text(BOOK.format("Mine"))
    result = run("report", *arguments, "--format", "book")
    assert result.exit_code == 2 and message in result.stderr
    assert os.listdir() == ["story.html"] and Path("story.html").read_text() == BOOK.format("Mine")


def test_the_server_gives_one_page_to_this_machine():
    with serving("one") as server:
        host, port = server.server_address
        status, tag, body = ask(server.url)
        assert (host, status, body) == ("127.0.0.1", 200, "one")
        assert ask(server.url, "HEAD") == (200, tag, "")
        assert ask(server.url, Host=f"localhost:{port}")[0] == 200
        assert [ask(server.url, path=path)[0] for path in ("/a.book", "/../a.book", "/index.html")] == [404] * 3
        status, _, body = ask(server.url, Host=f"elsewhere.invalid:{port}")
        assert status == 403 and body != "one"
        server.show("two")
        assert ask(server.url)[1:] not in [(tag, "two"), (tag, "one")] and ask(server.url)[2] == "two"


def test_a_twee_folder_is_watched_but_not_the_page_in_it(tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "a.twee").write_text(":: Start\n[[End]]")
    watch, before = saves(tmp_path), stamps(tmp_path)
    next(watch)
    (tmp_path / "page.html").write_text("")
    assert stamps(tmp_path) == before
    (tmp_path / "part" / "b.TW").write_text(":: End")
    assert len(stamps(tmp_path)) == 2
    next(watch)


def test_a_folder_of_sections_is_watched(tmp_path):
    for name in ("1.txt", "2.md", "page.html"):
        (tmp_path / name).write_text("Turn to 2.")
    assert [path.name for path in stamps(tmp_path)] == ["1.txt", "2.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl-C as a signal")
def test_live_follows_the_author(tmp_path):
    book, page = tmp_path / "a.book", tmp_path / "a.html"
    book.write_text("section 1\n <b>slip</b>\n")
    named = tmp_path / "more.overlay"
    named.touch()
    command = [sys.executable, "-m", "gamebook", "report", book, "--live", "-o", page, "--win", "2", "--with", named]
    with subprocess.Popen(
        command,
        env=ENVIRONMENT,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]

            def shows(words):
                eventually(lambda: words in ask(url)[2])
                return ask(url)

            _, broken, body = shows("a.book:2")
            assert "&lt;b&gt;slip" in body and "<b>" not in body and not page.exists()
            book.write_text(BOOK.format("First draft"))
            _, first, served = shows("First draft")
            eventually(page.exists)
            plain = gamebook.report(gamebook.load(book), win=2).html
            assert page.read_text("utf-8") == plain != served
            book.unlink()
            shows("no such file")
            assert page.read_text("utf-8") == plain
            (tmp_path / "new").write_text(BOOK.format("Second draft"))
            (tmp_path / "new").replace(book)
            assert len({broken, first, shows("Second draft")[1]}) == 3
            overlay = tmp_path / "a.overlay"
            overlay.write_text("gian rope")
            shows("a.overlay:1")
            overlay.write_text('title "Laid over"')
            shows("Laid over")
            overlay.unlink()
            shows("Second draft")
            named.write_text('title "Named"')
            shows("<title>Named")
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130 and "Traceback" not in process.stderr.read()
        finally:
            process.kill()
