"""Small whole stories, each with one quirk of SugarCube's."""

from pathlib import Path

import pytest

import gamebook


def load(name):
    return gamebook.load(Path(__file__).parent / "stories" / f"{name}.twee")


@pytest.mark.parametrize(
    ("name", "codes", "route"),
    [
        ("config-start", {"unreachable"}, ["Gate", "Cave"]),
        ("dialog-passage", set(), ["Start", "Pier"]),
        ("missing-in-menu", {"broken-link"}, ["Start", "Pier"]),
        ("missing-include", {"broken-link"}, ["Start", "Pier"]),
        ("printed-link-sugarcube", set(), ["Start", "Cave"]),
        ("return-variable", set(), ["Start", "Pier"]),
        ("silent-link", {"unreachable", "unwinnable"}, None),
        ("visited-typo", {"never-gained", "unwinnable"}, None),
    ],
)
def test_its_findings_and_its_route(name, codes, route):
    book = load(name)
    assert {finding.code for finding in gamebook.check(book).findings} == codes
    assert gamebook.route(book, sure=True).route == route


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("missing-in-menu", "leads to Chart, which is not written"),
        ("missing-include", "includes Tide, which is not written"),
        ("visited-typo", "a visit to Wel, but no passage has that name; did you mean Well?"),
    ],
)
def test_a_finding_names_the_missing_passage(name, words):
    assert any(words in finding.message for finding in gamebook.check(load(name)).findings)


def test_a_link_to_a_remembered_passage_leads_back():
    assert gamebook.route(load("return-variable"), via=["Diary"]).route == ["Start", "Diary", "Start", "Pier"]


@pytest.mark.parametrize(("field", "is_broken"), [("title", False), ("tags.length", False), ("processText()", True)])
def test_code_includes_a_passage_only_if_it_may_read_its_text(tmp_path, field, is_broken):
    start = f'<<run setup.note(Story.get("Gone").{field})>>[[End]]'
    (file := tmp_path / "a.twee").write_text(f':: StoryData\n{{"format": "SugarCube"}}\n:: Start\n{start}\n:: End')
    assert ("broken-link" in {found.code for found in gamebook.check(gamebook.load(file)).findings}) == is_broken
