"""`check` raises no false alarm and starts no avalanche; what it prints, and how it exits."""

import pytest

import gamebook
from gamebook.engine.proofs import coverage


def check(text, **settings):
    """Bars stand for line ends."""
    return gamebook.check(gamebook.parse(text.replace(" | ", "\n")), **settings)


def found(text, **settings):
    result = check(text, **settings)
    assert result.caveats == []
    return [(finding.code, finding.section) for finding in result.findings]


SOUND = {
    "a dice retry loop": "section 1 | roll 1d6 | -> 2 if roll = 6 | -> 1 otherwise | section 2 win",
    "a choice for the lowest roll": "section 1 | roll 3d6 | -> 2 if roll = 3 | -> 3 otherwise | section 2 death"
    " | section 3 win",
    "a loop that wears the hero down": "counter air = 30 fatal | section 1 -> 2, 3 | section 2 | air -= 1 | -> 2"
    " | section 3 win",
    "a loop that counts its way out": "counter turns = 0 | section 1 | turns += 1 | -> 2 if turns >= 50"
    " | -> 1 otherwise | section 2 win",
    "an action that frees": 'action "Pray": learn faith | section 1 | -> 2 if faith | -> 1 otherwise | section 2 win',
    "a loop that the reader may stay in": "section 1 -> 1, 2 | section 2 win",
    "treasure found once": "counter gold = 0 | section 1 | if not looted: learn looted; gold += 5 | -> 1, 2"
    " | section 2 win",
    "treasure from a stock": "counter gold = 0 | counter ore = 9 | section 1 | if ore > 0: ore -= 1; gold += 5"
    " | -> 1, 2 | section 2 win",
    "treasure with a max": "counter gold = 0 max 99 | section 1 | gold += 5 | -> 1, 2 | section 2 win",
    "a wage that is all spent": "counter gold = 0 | section 1 | gold += 5 | -> 2, 3 | section 2 | gold -= 5 | -> 1"
    " | section 3 win",
    "a gap that the dice cannot hit": "section 1 | roll 2d6 | -> 2 if roll in 2..7 | -> 3 if roll in 8..12"
    " | section 2 death | section 3 win",
    "an overlap that leads one way": "section 1 | roll 1d6 | -> 2 if roll <= 4 | -> 2 if roll >= 3 | section 2 win",
    "a door that always has its key": "section 1 | gain key | -> 2 if key | section 2 win",
    "a hidden jump": "section 1 -> (here + 20) | section 21 win",
    "a story with no win": "section 1 -> 2 | section 2 end",
    "a fight that only marks its section": 'section 1 | fight "Rat" | win',
    "a section reached by escape": 'rules fighting-fantasy | section 1 | fight "Orc" skill 7 stamina 6 escape 2 | win'
    " | section 2 end",
}


@pytest.mark.parametrize("name", SOUND)
def test_no_false_alarm(name):
    assert found(SOUND[name]) == []


def corridor(first, last, *lines):
    return " | ".join(" | ".join([f"section {n}", *lines, f"-> {n + 1}"]) for n in range(first, last + 1))


def test_one_missing_item_is_one_finding():
    (finding,) = check(f"{corridor(1, 80, '-> 90 if key')} | section 81 win | section 90 win").findings
    assert (finding.code, finding.section, finding.line, finding.behind) == ("never-gained", "1", 2, ["90"])


def test_what_lies_behind_a_shut_door_is_listed_under_it():
    rooms = corridor(2, 40, "gain gem", "if gem and key: lose gem")
    text = f"section 1 | -> 2 if key | -> 50 | {rooms} | section 41 | gain key | -> 50"
    (finding,) = check(f"{text} | section 50 | -> 51 if gem | -> 52 | section 51 win | section 52 win").findings
    assert (finding.code, finding.line) == ("impossible-choice", 2)
    assert finding.behind == [*map(str, range(2, 42)), "51"]


def test_a_lost_chapter_is_one_finding():
    (finding,) = check(f"section 1 win | {corridor(2, 40)} | section 41 -> 3").findings
    assert (finding.code, finding.section, finding.behind) == ("unreachable", "2", [*map(str, range(3, 42))])


def test_a_long_trap_is_one_finding():
    (finding,) = check(f"section 1 -> 2, 50 | {corridor(2, 40)} | section 41 -> 2 | section 50 win").findings
    assert (finding.code, finding.witness) == ("endless-loop", ["1", "2"])


def test_items_on_different_branches_are_named_with_their_places():
    text = "section 1 -> 171, 88 | section 171 | gain rope | -> 212 | section 88 | gain key | -> 212"
    (finding,) = check(f"{text} | section 212 | -> 5 if rope and key | -> 6 | section 5 win | section 6 win").findings
    assert all(word in finding.message for word in ("rope", "171", "key", "88"))


def test_the_reason_is_true_of_a_door_that_is_the_only_way_on():
    text = "section 1 -> 2, 3 | section 2 | gain rope | -> 4 | section 3 | gain key | -> 4"
    findings = check(f"{text} | section 4 | -> 5 if rope and key | section 5 win").findings
    assert ["no play brings both" in f.message for f in findings if f.code == "impossible-choice"] == [True]


def test_a_door_that_eats_its_key_strands_a_reader_who_comes_back():
    text = "section 1 | gain key | -> 2, 4 | section 2 | -> 3 if key: lose key | section 3 -> 2 | section 4 win"
    assert [(f.code, f.witness) for f in check(text).findings] == [("stuck", ["1", "2", "3", "2"])]


def test_a_misspelt_name_is_guessed():
    findings = check("section 1 | gain lantern | -> 2 if lanturn | -> 2 | section 2 win").findings
    assert ["lantern" in finding.message for finding in findings if finding.code == "never-gained"] == [True]


def test_a_counter_that_only_grows_does_not_stop_a_proof():
    text = "counter coins = 0 | section 1 | coins += 2 | -> 1, 2 | section 2 | -> 3 if coins = 5 | -> 4 if coins > 99"
    assert found(f"{text} | -> 1 | section 3 win | section 4 win") == [("farming", "1"), ("impossible-choice", "2")]


def test_a_raise_with_a_limit_does_not_hide_one_without():
    text = "counter coins = 0 | section 1 | coins += 1 | if coins < 3: coins += 1d2 | -> 1, 2 | section 2 win"
    result = check(text)
    assert ([(finding.code, finding.line) for finding in result.findings], result.caveats) == ([("farming", 3)], [])


def test_what_is_left_unproved_is_a_caveat_and_the_book_is_not_called_clean(run, monkeypatch):
    monkeypatch.setattr(coverage, "_SEARCHES", 0)
    monkeypatch.setattr(coverage, "_ENUMERATION", 0)
    book = "counter gold = 1 max 9\ngold += 1\nsection 1\n  -> 2 if gold > 5\n  -> 2\nsection 2 win\n"
    answer = run("check", "-", "--json", book=book).json
    assert (answer["findings"], [caveat["key"] for caveat in answer["caveats"]]) == ([], ["impossible-choice"])
    assert "gave up" in run("check", "-", book=book).output


def test_a_door_whose_key_is_off_the_map_is_listed_under_the_lost_section():
    text = "section 1 | -> 2 if key | -> 3 | section 2 win | section 3 win | section 4 | gain key | -> 1"
    assert [(f.code, f.section, f.behind) for f in check(text).findings] == [("unreachable", "4", ["2"])]


def test_a_door_whose_key_is_in_an_impossible_section_is_listed_under_it():
    text = "counter air = 1 fatal | section 1 | -> 2 if key | -> 3, 5 | section 2 win | section 3 | air -= 1 | goto 4"
    findings = check(f"{text} | section 4 | gain key | -> 1 | section 5 win").findings
    assert [(f.code, f.section, f.behind) for f in findings] == [("impossible-section", "4", ["2"])]


TWO_TODOS = 'counter gold = 0 | section 1 | todo "x" | {} | -> 2 | section 2 | todo "y" | win'


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (TWO_TODOS.format("allow farming"), ["1", "2"]),
        (TWO_TODOS.format("allow farming, todo"), ["2"]),
        ("allow todo | " + TWO_TODOS.format("allow farming"), []),
    ],
)
def test_allow_waives_its_codes_in_its_section_or_from_the_header_everywhere(text, left):
    assert [finding.section for finding in check(text).findings] == left


def test_partial_still_reports_what_no_new_section_could_put_right():
    text = "partial | section 1 | roll 1d6 | -> 9 if roll < 6 | -> 2 if roll = 7 | section 2 win | section 3 | gain gem"
    assert sorted(f.code for f in check(text).findings) == ["dice-gap", "impossible-choice"]


def test_a_finished_map_is_not_quieted_by_partial():
    assert found("partial | section 1 win | section 2 death") == [("unreachable", "2")]


def test_settings_apply():
    text = "counter gold = 1 | section 1 | -> 2 if gold > 0 | section 2 win"
    assert found(text) == []
    assert ("stuck", "1") in found(text, set={"gold": 0})
    assert found(text, start="2") == [("unreachable", "1")]


CLEAN = "section 1 win\n"
NOTE = "section 1\n  gain gem\n  win\n"
WARNING = "section 1 win\nsection 2 death\n"
ERROR = "section 1\n  -> 2\n  -> 9\nsection 2 win\n"


@pytest.mark.parametrize(("book", "plain", "strict"), [(CLEAN, 0, 0), (NOTE, 0, 0), (WARNING, 0, 1), (ERROR, 1, 1)])
@pytest.mark.parametrize("output", [[], ["--json"]])
def test_exit_status(run, book, plain, strict, output):
    assert run("check", "-", *output, book=book).exit_code == plain
    assert run("check", "-", "--strict", *output, book=book).exit_code == strict


def test_an_unreadable_book_is_no_answer(run):
    result = run("check", "-", book="section 1\n  gian key\n")
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_clean_book_prints_one_line(run):
    assert len(run("check", "-", book=CLEAN).stdout.splitlines()) == 1


def test_lines_are_those_that_editors_read(run, tmp_path):
    (tmp_path / "cave.book").write_text(ERROR + "section 3\n" + "  gain gem\n  death\n")
    findings = run("check", "cave.book", "--json").json["findings"]
    assert [(f["line"], f["severity"], f["code"], f["section"], f["witness"]) for f in findings] == [
        (3, "error", "broken-link", "1", ["1"]),
        (5, "warning", "unreachable", "3", None),
        (6, "note", "never-used", "3", None),
    ]
    lines = [line for line in run("check", "cave.book").stdout.splitlines() if line.startswith("cave.book:")]
    assert lines[:3] == [f"cave.book:{f['line']}: {f['severity']}: {f['message']} [{f['code']}]" for f in findings]


def test_a_long_finding_stays_on_one_line(run):
    name = "a very long name " * 10
    first = run("check", "-", book=f'section 1\n  gain "{name.strip()}"\n  win\n').stdout.splitlines()[0]
    assert first.endswith("[never-used]")


def test_an_ending_named_as_a_win_is_explained():
    book = gamebook.parse("1\nTurn to 2.\n\n2\nThe door swings open.\n", format="txt")
    assert [finding.code for finding in gamebook.check(book).findings] == ["unexplained-ending"]
    assert gamebook.check(book, win="2").findings == []


def test_an_escape_that_always_kills_is_still_open():
    text = (
        "rules fighting-fantasy\ncounter stamina = 1\ncounter luck = 0\ngain horse\n"
        'section 1\nfight "Orc" skill 7 stamina 2 escape 2 if horse\n-> 2\nsection 2 win'
    )
    assert gamebook.check(gamebook.parse(text)).findings == []


def test_a_word_of_a_state_is_used_if_another_is_tested_and_is_no_misspelling():
    text = "state mood = calm of calm, angry, sad\nsection 1\n-> 2 if mood != sad\n-> 1: mood = angry\nsection 2 win"
    [finding] = gamebook.check(gamebook.parse(text)).findings
    assert finding.message == "mood is sad is asked for at 1, but nothing gives it"


def test_a_light_pack_does_not_ask_for_its_members():
    text = "group pack: rope, gem\ngain rope\nsection 1\n-> 2 if pack < 1\n-> 2\nsection 2 gain gem; win"
    [finding] = gamebook.check(gamebook.parse(text)).findings
    assert finding.message.endswith("but every play has rope here")


def test_each_way_on_is_told_with_its_whole_condition():
    story = 'section 1 | may "Take": gain brave | if brave: { if key: goto 2 } else: { goto 2 } | section 2 win'
    [stuck] = [finding for finding in check(f"format 2 | {story}").findings if finding.code == "stuck"]
    assert stuck.message.endswith("every way on needs brave and key or not brave")
