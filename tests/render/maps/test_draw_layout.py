"""Running Graphviz: the formats, the time limit, and pictures too big to paint."""

import sys

import pytest

import gamebook
from gamebook.render.maps import layout

BOOK = gamebook.parse("section 1 -> 2\nsection 2 win")


@pytest.mark.parametrize(
    ("name", "magic"), [("m.dot", b"digraph"), ("m.svg", b"<?xml"), ("m.PNG", b"\x89PNG"), ("m.pdf", b"%PDF")]
)
def test_each_format_is_written_in_silence(tmp_path, capfd, name, magic):
    assert gamebook.draw(BOOK, tmp_path / name).caveats == []
    assert (tmp_path / name).read_bytes().startswith(magic)
    assert capfd.readouterr() == ("", "")


def test_a_slow_layout_gives_way_to_a_cheaper_one(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "ATTEMPTS", ((0, (), ""), layout.ATTEMPTS[-1]))
    (caveat,) = gamebook.draw(BOOK, tmp_path / "m.svg").caveats
    assert caveat.key == "layout" and "straight lines" in caveat.why


def test_a_failed_layout_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "ATTEMPTS", ((0, (), ""),))
    (tmp_path / "m.svg").write_text("old")
    with pytest.raises(gamebook.LimitError, match="--between"):
        gamebook.draw(BOOK, tmp_path / "m.svg")
    assert (tmp_path / "m.svg").read_text() == "old"


def test_a_tall_png_loses_resolution_until_it_would_be_illegible():
    image, _ = layout.render("digraph { a [shape=box, height=400] }", "png")
    assert 30_000 < int.from_bytes(image[20:24]) < 32_767
    with pytest.raises(gamebook.LimitError, match="legible PNG"):
        layout.render("digraph { a [shape=box, height=800] }", "png")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for dot is a shell script")
def test_without_pygraphviz_dot_is_sought_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(gamebook.GamebookError, match="no Graphviz"):
        layout.render("digraph {}", "svg")
    (tmp_path / "dot").write_text('#!/bin/sh\necho "$@"')
    (tmp_path / "dot").chmod(0o755)
    assert layout.render("digraph {}", "svg") == (b"-Kdot -Tsvg\n", [])
