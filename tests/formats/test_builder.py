import pytest

import gamebook


def test_a_built_book_is_the_parsed_one():
    builder = gamebook.BookBuilder('The "Toll"', start="gate").header("counter gold = 1d6\nparam toll = 3")
    gate = builder.section("gate", "The gate", "It is shut.\nsection 9")
    gate.link(2, "Pay", when="gold >= toll", then="gold -= toll").link(3, when="otherwise").do("gain rope\nlose rope")
    builder.section(2).stop("win", "Through").do("gold += 1")
    builder.section(3).stop("death")
    assert builder.build() == gamebook.parse(
        r"""title "The \"Toll\""
        start gate
        counter gold = 1d6
        param toll = 3
        section gate "The gate"
        > It is shut.
        > section 9
        gain rope; lose rope
        -> 2 "Pay" if gold >= toll: gold -= toll
        -> 3 otherwise
        section 2 gold += 1; win "Through"
        section 3 death"""
    )


def test_every_error_names_its_section_and_statement():
    builder = gamebook.BookBuilder().header("counter gold =")
    builder.section(1).do("gain rope\ngian key").link("cave", when="rope and")
    builder.section("cave").stop("victory")
    with pytest.raises(gamebook.GamebookError) as raised:
        builder.build()
    assert [(problem.message.partition(":")[0], problem.text.strip()) for problem in raised.value.problems] == [
        ("in the header", "counter gold ="),
        ("in section 1", "gian key"),
        ("in section 1", '-> "cave" if rope and'),
        ("in section cave", "victory"),
    ]


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        (lambda builder: None, "no sections"),
        (lambda builder: builder.section(1).do("section 2"), "cannot begin a section"),
        (lambda builder: builder.section("a\nb"), "line end"),
        (lambda builder: [builder.section(1), builder.section("1")], "already a section 1"),
    ],
)
def test_slips_are_refused(slip, complaint):
    slip(builder := gamebook.BookBuilder())
    with pytest.raises(gamebook.GamebookError, match=complaint):
        builder.build()
