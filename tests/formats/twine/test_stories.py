from html import escape

import pytest

import gamebook
from gamebook.model.book import all_parts
from gamebook.model.readings import doubts
from gamebook.model.statements import Todo


def story(format, start, more=""):
    data = f':: StoryData\n{{"format": "{format}"}}\n' if format else ""
    return gamebook.parse(f":: Start\n{start}\n\n:: Cave\nDark.\n\n:: Hill\nHigh.\n{more}\n{data}", format="twee")


def links(book, section="Start"):
    return [(choice.target, choice.label) for choice in book.sections[section].choices]


def todos(book):
    return [(section, part.line, part.note) for section, part in all_parts(book) if isinstance(part, Todo)]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        *((f, t) for f in ("Harlowe", "SugarCube", "Chapbook", "Snowman") for t in ("[[Go->Cave]]", "[[Cave<-Go]]")),
        ("Chapbook", "[[Go|Cave]] [[Out->https://example.org/]]"),
        ("Harlowe", '(link-goto: "Go", "Cave")'),
        ("Harlowe", "(LinkGoto: 'Go', 'Cave') `[[Hill]]`"),
        ("Harlowe", '(link: "Go")[(set: $a to $b\'s last)(go-to: "Cave")]'),
        ("Harlowe", '(click-goto: "Go", "Cave")'),
        ("Harlowe", '(if: $a is ")[")[Hm.] (text-style: "bold")[[[Go->Cave]]]'),
        ("SugarCube", "[[Go|Cave][$a[0] to 1]] /* [[Hill]] */ /% [[Hill]] %/ {{{[[Hill]]}}}"),
        ("SugarCube", '<<if $a > 1>>Hm.<<endif>><<link "Go" "Cave">><</link>>'),
        ("SugarCube", '<<button [[Go|Cave]]>><<set $a to ">>">><</button>>'),
        ("SugarCube", '<<link "Go">><<goto Cave>><</link>>'),
        ("Chapbook", "a: '[[Hill]]'\n--\n[if a]\nHm.\n[continue]\n{link to: 'Cave', label: 'Go'}\n[note]\n[[Hill]]"),
    ],
)
def test_a_plain_link(format, text):
    for named in (format, ""):
        book = story(named, text)
        assert (links(book), todos(book)) == ([("Cave", "Go")], [])


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("Harlowe", "(if: time > 5s)[[Cave]]"),
        ("SugarCube", '<<dissolve "Go" "Cave" 200>>'),
    ],
)
def test_a_doubtful_link_is_hoped_for_but_not_sure(format, text):
    book = story(format, f"First line.\n{text}")
    assert [target for target, _ in links(book)] == ["Cave"]
    assert {(doubt.section, doubt.part.line) for doubt in doubts(book)} == {("Start", 3 + text.count("\n"))}
    assert gamebook.route(book, win="Cave").route == ["Start", "Cave"]
    assert gamebook.route(book, win="Cave", sure=True).route is None
    assert list(gamebook.odds(book, win="Cave").bounds) == [0, 1]


@pytest.mark.parametrize(
    ("format", "code"),
    [("Harlowe", '(display: "Menu")'), ("SugarCube", '<<include "Menu">>'), ("Chapbook", "{embed passage: 'Menu'}")],
)
def test_an_included_passage_lends_its_links(format, code):
    book = story(format, code, ":: Menu\n[[Cave]]")
    assert (list(book.sections), links(book), todos(book)) == (["Start", "Cave", "Hill"], [("Cave", "")], [])


def test_a_widget_lends_its_links():
    book = story("SugarCube", "<<way>>", ':: Tools [widget]\n<<widget "way">>[[Hill]]<</widget>>')
    assert (list(book.sections), links(book), todos(book)) == (["Start", "Cave", "Hill"], [("Hill", "")], [])


@pytest.mark.parametrize("code", ["<<return>>", "[[Back|previous()]]", '(link-goto: "Back", (history:)\'s last)'])
def test_a_link_back_is_no_ending(code):
    book = story("", "[[Bag]] <<nobr>>" if "previous" in code else "[[Bag]]", f":: Bag\n{code}")
    assert [target for target, _ in links(book, "Bag")] == ["Start"]


def test_a_target_broken_over_a_line():
    assert links(story("Harlowe", "[[Old\nMill]]")) == [("Old Mill", "")]


def test_special_passages_are_not_sections():
    more = ":: Code [script]\na[[0]]\n:: Look [stylesheet]\n:: Bar [footer]\n[[Hill]]\n:: StoryTitle\nMoor"
    book = story("Harlowe", "[[Cave]]", more)
    assert (book.title, list(book.sections)) == ("Moor", ["Start", "Cave", "Hill"])
    assert links(book) == [("Cave", ""), ("Hill", "")]


def test_prose_is_without_code():
    book = story("Harlowe", "(set: $a to (a: 1))\\\nA <b>door</b> (oak)<!-- x -->.\n(if: $a)[[[Open it->Cave]].]")
    assert book.sections["Start"].text == "A door (oak).\nOpen it."


def test_headers_tags_and_repeated_names():
    book = gamebook.parse(':: a\\[1\\] [x win] {"position":"1,1"}\n::b\nold\n:: b[death]\nnew', format="twee")
    assert [(s.id, s.ending.outcome, s.text) for s in book.sections.values()] == [
        ("a[1]", "win", ""),
        ("b", "death", "new"),
    ]


def test_a_folder_is_one_story(tmp_path):
    (tmp_path / "a.twee").write_text(':: StoryData\n{"start": "Gate"}\n:: Yard\nDone.')
    (tmp_path / "b.tw").write_text("\n:: Gate\n[[Yard]]")
    book = gamebook.load(tmp_path)
    assert (book.start, book.sections["Gate"].file, book.sections["Gate"].line) == ("Gate", str(tmp_path / "b.tw"), 2)


def published(name):
    passages = [("Yard", "Done."), ("Gate & wall", '<<link "In" "Yard">><</link>>')]
    body = "\n".join(
        f'<tw-passagedata pid="{pid}" name="{escape(title)}">{escape(text)}</tw-passagedata>'
        for pid, (title, text) in enumerate(passages, 1)
    )
    return f'<tw-storydata name="{name}" startnode="2" format="SugarCube">{body}</tw-storydata>\n'


def test_an_archive_names_the_stories_that_it_leaves():
    book = gamebook.parse(published("One") + published("Two"), format=None)
    assert (book.title, book.start, links(book, book.start)) == ("One", "Gate & wall", [("Yard", "In")])
    assert "to read “Two”" in book.notes[-1]


def test_picking_a_story_from_an_archive(run, tmp_path):
    archive = published("One") + published("Two") + published("Twin") * 2
    (path := tmp_path / "archive.html").write_text(archive)
    book = gamebook.load(path, story="two")
    assert (book.title, [note for note in book.notes if "archive" in note]) == ("Two", [])
    assert run("analyze", "-", "--story", "Two", "--json", book=archive).json["title"] == "Two"
    for story, cause in (("Nine lives", "no story called"), ("Twin", "2 stories are called")):
        with pytest.raises(gamebook.GamebookError, match=cause):
            gamebook.load(path, story=story)
    with pytest.raises(gamebook.GamebookError, match="not a Twine archive"):
        gamebook.parse("section 1 win", story="One")


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("twine", published("One")[:-40], "cut off"),
        ("twine", "<p>Hello</p>", "no Twine 2 story"),
        ("twee", "Hello", "no passage begins"),
        ("twine-json", '{"passages": [', "not JSON"),
        ("twine-json", '{"passages": 1}', "no list of passages"),
        ("twine-json", '{"passages": [{"text": "a"}]}', "has no name"),
        ("twine-json", '{"passages": [{"name": "a", "text": 1}]}', "is not text"),
        ("twine-json", '{"passages": [{"name": "a", "tags": "win"}]}', "not a list of words"),
        ("twee", ":: a\n" + "(if: true)[" * 200, "nested over 100 deep"),
        ("twee", ':: StoryData\n{"start": "b"}\n:: a', "starts at b"),
        ("twee", ":: a [tag\n", "not closed"),
        ("twee", ":: StoryTitle\nA\n:: StoryTitle\nB", "second story"),
    ],
)
def test_refusals(format, text, cause):
    with pytest.raises(gamebook.GamebookError, match=cause):
        gamebook.parse(text, format=format)
