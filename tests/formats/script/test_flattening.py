"""What each kind of variable, page and fault in a script tree becomes."""

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.flattening import flattened
from gamebook.model import expressions as e
from tests.naive.stories import C, V, op


def link(target, *lines):
    return t.Offer(target, (*lines, t.Go(C(target))))


def when(condition, *lines):
    return t.When(condition, lines, words="the test")


def book_of(setup=(), **pages):
    passages = [t.ScriptPassage(name, tuple(lines)) for name, lines in pages.items()]
    passages += [t.ScriptPassage("Win", (), outcome="win")]
    return flattened(t.ScriptStory(tuple(passages), passages[0].name, setup=tuple(setup)), "a.twee", "a story")


def said(book):
    return [(finding.code, finding.message) for finding in gamebook.check(book).findings]


def test_a_link_under_a_lasting_condition_is_a_plain_choice():
    book = book_of(A=[link("B"), when(V("$key"), link("Win"))], B=[t.Put("$key", C(True)), link("A")])
    assert (book.sections["A"].choices[1].condition, book.hidden) == (e.Flag("$key"), ())


def test_a_link_stays_though_its_condition_then_changes():
    book = book_of([t.Put("$key", C(True))], A=[when(V("$key"), link("Win")), t.Put("$key", C(False))])
    assert gamebook.route(book).route == ["A", "Win"]


def test_a_misspelt_test_is_one_finding_with_all_behind_it():
    book = book_of(A=[t.Put("$outfit", C("red")), link("B"), when(op("=", V("$outift"), C("red")), link("Win"))], B=[])
    unwinnable, missing = gamebook.check(book).findings
    assert missing.message == "$outift is tested at A, but nothing sets it; did you mean $outfit?"
    assert (unwinnable.code, missing.behind) == ("unwinnable", ["Win"])


def test_missing_passages_are_named():
    book = book_of(Hall=[t.Include(C("Tide")), when(v.Visits(C("Hal")), t.Show("Again.")), link("Win")])
    assert said(book) == [
        ("broken-link", "Hall includes Tide, which is not written"),
        ("never-gained", "Hall asks about a visit to Hal, but no passage has that name; did you mean Hall?"),
    ]


def test_a_branch_that_folds_away_is_still_reported():
    book = book_of(A=[when(op("=", C(1), C(2)), t.Show("Never.")), link("Win")])
    assert said(book) == [("impossible-condition", "“the test” at A is never true")]


def test_a_count_of_turns_is_capped_and_is_no_farming():
    turn = t.Put("$turns", op("+", V("$turns"), C(1)))
    for test, most in (op(">", V("$turns"), C(2)), e.Number(3)), (op("=", op("%", V("$turns"), C(3)), C(0)), None):
        book = book_of([t.Put("$turns", C(0))], A=[turn, link("A"), when(test, link("Win"))])
        assert (book.counters[0].maximum, said(book)) == (most, [])
        assert gamebook.route(book).route == ["A", "A", "A", "Win"]


def test_a_typed_answer_is_a_choice_among_the_words_tested():
    book = book_of(A=[t.Ask("$word"), when(op("=", V("$word"), C("open")), link("Win")), link("B")], B=[])
    assert gamebook.odds(book, reader="random").win == 0.25


def test_unread_code_spoils_a_variable_only_until_it_is_set():
    book = book_of(
        A=[t.UnreadCode("a script", ("$key",)), when(V("$key"), link("Win")), link("B")],
        B=[t.Put("$key", C(True)), when(V("$key"), link("Win"))],
    )
    assert gamebook.route(book).route == ["A", "Win"]
    assert gamebook.route(book, sure=True).route == ["A", "B", "Win"]


def test_a_computed_include_runs_only_the_passage_named():
    pick = t.Put("$part", v.RandomPick((C("Door"), C("Wall"))))
    book = book_of(A=[pick, t.Include(V("$part"))], Door=[link("Win")], Wall=[link("B")], B=[])
    assert (list(book.sections), gamebook.odds(book).win) == (["A", "B", "Win"], 0.5)


def test_what_only_chooses_prose_is_live_only_for_play_and_check():
    hat = t.Put("$hat", C(True))
    compiled = compile_book(book_of(A=[link("B", hat), link("B")], B=[when(V("$hat"), t.Show("A hat.")), link("Win")]))
    assert [bool(own.flow.live[own.program.entries["B"]]) for own in (compiled, compiled.with_prose)] == [False, True]


def test_markov_numbers_the_states_that_differ_only_in_hidden_names():
    back = t.Offer("back", (t.Go(v.PassageName(is_previous=True)),))
    book = book_of(A=[link("B"), link("Bag")], B=[link("Bag"), link("Win")], Bag=[back])
    assert gamebook.markov_chain(book).states == ["A", "B", "Bag", "Bag #2", "Win"]


def test_a_comparison_of_two_words_is_worded_as_one():
    rooms = v.RandomPick(tuple(map(C, ("hall", "attic", "cellar"))))
    book = book_of(A=[t.Put("$me", rooms), t.Put("$ghost", rooms), when(op("=", V("$me"), V("$ghost")), link("Win"))])
    assert said(book) == [("stuck", "a reader can be stuck at A: every way on needs $me is $ghost")]


def test_a_link_back_is_not_faulted_for_a_way_that_no_play_came_by():
    back = t.Offer("back", (t.Go(v.PassageName(is_previous=True)),))
    book = book_of(A=[link("Bag"), link("Win")], Lost=[link("Bag")], Bag=[back])
    assert "impossible-choice" not in dict(said(book))
