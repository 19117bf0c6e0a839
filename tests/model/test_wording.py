from fractions import Fraction

import pytest

from gamebook.model.wording import percent


@pytest.mark.parametrize(
    ("chance", "text", "page", "chart", "fight", "fixed"),
    [
        (0, "0%", "0%", "0%", "0%", "0.0%"),
        (2.2e-18, "2.2e-18", "<0.001%", "2.2e-18", "2.2e-16%", "0.0%"),
        (0.000312, "0.0312%", "0.0312%", "0.031%", "0.0312%", "0.0%"),
        (Fraction(1, 2), "50.0%", "50.0%", "50%", "50%", "50.0%"),
        (0.99951, "99.951%", "99.951%", ">99.9%", "99.95%", "100.0%"),
        (1 - 1e-7, "over 99.999%", ">99.999%", ">99.9%", "over 99.99%", "100.0%"),
        (1, "100%", "100%", "100%", "100%", "100.0%"),
    ],
)
def test_each_style_of_percentage(chance, text, page, chart, fight, fixed):
    styles = "text", "page", "chart", "fight", "fixed"
    assert [percent(chance, style) for style in styles] == [text, page, chart, fight, fixed]
