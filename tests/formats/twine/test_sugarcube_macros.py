"""Each story is a start passage, with X and Y to go to. What counts is which of them some player can reach."""

import json

import pytest

import gamebook


def story(tmp_path, text, format="SugarCube", version="2.37.3"):
    data = json.dumps({"format": format, "format-version": version})
    path = tmp_path / "story.twee"
    path.write_text(f":: StoryData\n{data}\n:: X\nx\n:: Y\ny\n:: Start\n{text}\n", encoding="utf-8")
    return gamebook.load(path)


def reached(book):
    """X and Y in capitals where a player surely gets there, and in small letters where that rests on an unknown."""
    sure = {name for name in "XY" if gamebook.route(book, to=name, sure=True).route}
    return "".join(name if name in sure else name.lower() for name in "XY" if gamebook.route(book, to=name).route)


def either(test):
    return f"<<if {test}>>[[X]]<<else>>[[Y]]<</if>>"


@pytest.mark.parametrize(
    ("code", "test"),
    [
        ("$a to 1, $a++, $a += 3; $a *= 2", "$a is 10 and $a gte 10 and not ($a lt 10)"),
        ("$a to 2", "def $a and ndef $b and typeof $b === 'undefined'"),
        ("$a to 2; $b to $a gt 1 ? 'big' : 'small'", "$b eq 'big'"),
        ("$a to ['p']; $a.push('q'); $a.delete('p')", "$a.includes('q') and not $a.contains('p') and $a.length is 1"),
        ("$a to ['p', 'q']", "$a.includesAll('p', 'q') and $a.indexOf('r') == -1"),
        ("$a to {hp: 3, bag: {rope: true}}; $a.hp -= 1", "$a and $a['hp'] is 2 and $a.bag.rope"),
        ("State.variables.a = 4; var v = variables(); if (v.a > 3) v.b = true", "$b"),
        ("$a to Math.clamp(9, 0, 5) + Math.floor(3 / 2)", "$a is 6"),
        ("$a to $a || 3", "$a is 3"),
        ("$a to passage()", "$a is 'Start' and previous() is '' and visited() is 1 and not hasVisited('X')"),
    ],
)
def test_code(tmp_path, code, test):
    assert reached(story(tmp_path, f"<<set {code}>>{either(test)}")) == "X"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<<set $a to random(1, 3)>>" + either("$a is 4"), "Y"),
        ("<<set $a to either('p', 'q')>>" + either("$a is 'p'"), "XY"),
        ("<<set $a to 2>><<switch $a>><<case 1 2>>[[X]]<<default>>[[Y]]<</switch>>", "X"),
        (
            "<<set $a to 44>><<if $a is 0>>"
            + "".join(f"<<elseif $a is {n}>>" for n in range(45))
            + "[[X]]<<else>>[[Y]]<</if>>",
            "X",
        ),
        ("<<set $a to 1>><<unset $a>>" + either("def $a"), "Y"),
        ("[[On|B][$a to 1]]\n:: B\n" + either("$a"), "X"),
        ('<a data-passage="B" data-setter="$a to 1">On</a>\n:: B\n' + either("$a"), "X"),
        ("[img[map.png][X]] [img[Y]]", "X"),
        ("<<goto 'B'>><<set $a to 1>>[[Y]]\n:: B\n" + either("$a"), "X"),
        ("<<link 'On' 'X'>>[[Y]]<</link>>", "X"),
        ("<<set $t to 'X'>><<link 'On' $t>><</link>><<set $t to 'Y'>>", "X"),
        ("<<link 'More'>><<set $a to true>><</link>><<button 'On'>><<if $a>><<goto X>><</if>><</button>>", "X"),
        ("<<linkreplace 'Look'>>[[X]]<</linkreplace>>", "X"),
        ("<<silently>><<include 'B'>><</silently>>" + either("$a") + "\n:: B\n<<set $a to 1>>[[Y]]", "X"),
        (
            "<<door 'X'>><<door 'Q'>>\n:: Q\nq\n:: W [widget]\n"
            "<<widget 'door'>><<link 'On' _args[0]>><</link>><</widget>>",
            "X",
        ),
        ("<<box>>[[X]]<</box>>\n:: W [widget]\n<<widget 'box' container>>_contents<</widget>>", "X"),
        ("<<for _t range ['X', 'Y']>>[[_t]]<</for>>", "XY"),
        ("<<set $a to 0>><<for _i to 0; _i lt 3; _i++>><<set $a += _i>><</for>>" + either("$a is 3"), "X"),
        ("<<set $a to 0>><<for _i range setup.all>><<set $a++>><</for>>" + either("$a is 3"), "xy"),
        ("<<set $t to 'X'>><<print '[[On|' + $t + ']]'>>", "X"),
        ("<<set $l to '[[X]]'>>$l", "X"),
        ("<<= either('[[X]]', '[[Y]]')>>", "XY"),
        ("/* [[Y]] */ <!-- [[Y]] --> {{{[[Y]]}}} <<nobr>>[[X]]<</nobr>>", "X"),
        ("<<textbox '$a' ''>>[[B]]\n:: B\n" + either("$a is 'open'"), "XY"),
        ("<<textbox '$a' ''>>" + either("$a is 'open'"), "Y"),
        ("<<numberbox '$a' 0 'B'>>\n:: B\n" + either("$a gt 7"), "XY"),
        ("<<checkbox '$a' false true>>[[B]]\n:: B\n" + either("$a"), "XY"),
        ("<<listbox '$a'>><<option 'P' 1>><<option 'Q' 2>><</listbox>>[[B]]\n:: B\n" + either("$a is 3"), "Y"),
        ("<<timed 2s>><<set $a to 1>><<next>>" + either("$a") + "<</timed>>", "X"),
        ("<<done>><<set $a to 1>><</done>><<set $a to 0>>[[B]]\n:: B\n" + either("$a"), "X"),
        (
            "<<set $a to 0>><<repeat 1s>><<set $a++>><<if $a is 2>><<stop>><</if>><</repeat>>[[B]]\n:: B\n"
            + either("$a gt 2"),
            "Y",
        ),
        ("<<set $a to 0>><<actions 'B'>>" + either("visited('B') gt 1") + "\n:: B\n<<return>>", "Y"),
        (
            "<p id='c'><<link 'A'>><<set $a to 1>><<replace '#c'>>[[B]]<</replace>><</link>>"
            "<<link 'C'>><<set $c to 1>><<replace '#c'>>[[B]]<</replace>><</link>></p>\n:: B\n" + either("$a and $c"),
            "Y",
        ),
        (either("$a is 2") + "\n:: StoryInit\n<<set $a to 1>>\n:: PassageReady\n<<set $a++>>[[Y]]", "X"),
        ("[[Y]]\n:: PassageFooter\n<<if passage() is 'Start'>>[[X]]<</if>>", "XY"),
        ("<<run Engine.play('X')>>", "X"),
        ("<<checkbox '$a' false true autocheck>>" + either("$a"), "Y"),
        ("<<replace '#c'>>[[Y]]<</replace>><<if false>><<remove '#d'>><</if>><<return>> [[X]]", "XY"),
        (
            "[[B]]\n:: B [aside]\n" + either("$last is 'Start'") + "\n:: S [script]\n"
            "$(document).on(':passagestart', function (ev) {\n"
            "  if (!ev.passage.tags.includes('aside')) State.variables.last = ev.passage.title })",
            "X",
        ),
        (
            "<<set $a to 0, $b to 1>><<script>>for (;;) State.variables.a++<</script>>"
            "<<if $a>>[[X]]<</if>><<if $b>>[[Y]]<</if>>",
            "xY",
        ),
        ("<<jump 'X'>>\n:: S [script]\nMacro.add('jump', {handler() { Engine.play(this.args[0]) }})", "x"),
        (
            "<<set $a to 1>><<glow>>" + either("$a") + "\n:: S [script]\nMacro.add('glow', {handler() { var $a = 2 }})",
            "X",
        ),
        (
            "[[Y][$late to true]]\n:: S [script]\n"
            "Config.navigation.override = function (to) { if (State.variables.late) { return 'X'; } };",
            "X",
        ),
    ],
)
def test_markup(tmp_path, text, expected):
    assert reached(story(tmp_path, text)) == expected


@pytest.mark.parametrize(("version", "expected"), [("2.36.1", "X"), ("2.37.3", "Y")])
def test_is_not_was_one_operator_until_2_37(tmp_path, version, expected):
    assert reached(story(tmp_path, "<<set $a to 1>>" + either("$a is not 2"), version=version)) == expected


@pytest.mark.parametrize(
    "fault", ["<<set $a to>>", "<<if $a>>", "<</link>>", "<<else>>", "<<goto>>", "<<sett $a to 1>>", "<<set $a to 1 >"]
)
def test_a_malformed_macro_is_a_warning_with_its_line_and_the_rest_is_read(tmp_path, fault):
    book = story(tmp_path, f"Text.\n{fault}\n[[X]] [[Y]]")
    assert reached(book) == "XY"
    assert [(finding.code, finding.line) for finding in gamebook.check(book).findings if finding.line == 9][:1] == [
        ("malformed", 9)
    ]


@pytest.mark.parametrize(
    "piece", ["<<if $a>>", "<<set $a to (", "/* ", "[[", "<a ", "<<x '", "<p id='c'><<remove '#c'>>"]
)
def test_endless_openings_are_read(tmp_path, piece):
    assert "Start" in story(tmp_path, piece * 1000).sections


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\na (a > 0): a + 1\na (a > 5): 0\n--\n[if a === 2]\n[[X]]\n[else]\n[[Y]]", "X"),
        ("bag.rope: true\n--\n[unless bag.rope]\n[[X]]\n[continue]\n{link to: 'Y', label: 'On'}", "Y"),
        ("[note]\n[[X]]\n[after 1s]\n[[Y]]", "Y"),
        ("a: random.d6\n--\n[if a > 6]\n[[X]]\n[if a > 5 && passage.visits === 1]\n[[Y]]", "Y"),
        ("{reveal link: 'Look', passage: 'B'}\n:: B\n{embed passage: 'C'}\n:: C\n[[X]]", "X"),
        ("[[B]]\n[if trail.includes('B')]\n[[X]]\n:: B\n{back link}", "X"),
        ("{text input for: 'a'} [[B]]\n:: B\n[if a === 'open']\n[[X]]", "X"),
        ("{cycling link for: 'a', choices: ['p', 'q']} [[B]]\n:: B\n[if a === 'q']\n[[X]]\n[if a === 'r']\n[[Y]]", "X"),
        ("config.footer.left: '[[X]]'\n--\n[[Y]]", "XY"),
        ("a: 0\n--\n[JavaScript]\nfor (;;) a++\n[if a]\n[[X]]", "x"),
    ],
)
def test_chapbook(tmp_path, text, expected):
    assert reached(story(tmp_path, text, "Chapbook")) == expected


def test_snowman_links_under_its_code_are_unknown(tmp_path):
    assert reached(story(tmp_path, "<% if (s.key) { %>[[X]]<% } %> [[Y]]", "Snowman")) == "xY"


def test_a_line_that_many_pages_share_is_impossible_only_if_it_is_so_on_all(tmp_path):
    text = "<<set $a to 0>>[[B]]\n:: B\n<<set $a to 1>>[[X]] [[Y]] <<return>>\n:: PassageFooter\n<<if $a>>Late.<</if>>"
    assert gamebook.check(story(tmp_path, text)).findings == []
