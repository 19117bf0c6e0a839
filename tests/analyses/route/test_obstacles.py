import gamebook

OFFERED = "choose 1 of a, b\nsection 1\n-> 2 if a\n-> 3 if not a\nsection 2 -> 4\nsection 3\n-> 4 if a\nsection 4 win"


def test_a_flag_that_the_set_up_offers_is_said_to_be_found_there():
    assert "it needs a; a is found only at the header" in repr(gamebook.route(gamebook.parse(OFFERED), avoid=["2"]))
