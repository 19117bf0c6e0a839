"""Changes to scores, and conditions, in each language."""

import pytest

from gamebook import parse
from gamebook.model.expressions import unknowns
from tests.formats.test_manuscript import STORY, first, read, rules, todos, typed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lose 2 STAMINA points.", "stamina -= 2"),
        ("A dart hits you (deduct one point of Skill).", "skill -= 1"),
        ("Add 1 to your LUCK score.", "luck += 1"),
        ("You lose 3 STAMINA points and 1 SKILL point, and gain a LUCK point.", "stamina -= 3; skill -= 1; luck += 1"),
        ("Vous perdez 2 points d'ENDURANCE.", "stamina -= 2"),
        ("Guadagni 1 punto di FORTUNA.", "luck += 1"),
        ("Pierdes dos puntos de RESISTENCIA.", "stamina -= 2"),
        ("Du verlierst 2 Stärkepunkte.", "stamina -= 2"),
        ("Você perde 1 ponto de HABILIDADE.", "skill -= 1"),
    ],
)
def test_an_outright_change_is_a_rule(text, expected):
    section = first(f"{text} Turn to 2.")
    assert (
        section.statements == parse(f"rules fighting-fantasy\nsection 1\n{expected}\nwin").sections["1"].statements[:-1]
    )


def test_a_change_and_a_link_in_one_sentence():
    book = read(typed(STORY | {1: "Lose 2 STAMINA points and turn to 2."}))
    assert (len(rules(book.sections["1"])), todos(book.sections["1"])) == (1, [])
    assert "usual fighting-fantasy scores" in book.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "If you are wet, lose 2 STAMINA points.",
        "If you drink, it burns. It is foul. Lose 2 STAMINA points.",
        "Lose 2 STAMINA points if you are wet.",
        "Lose 2 STAMINA points for each bite.",
        "Lose 2 STAMINA points or 1 LUCK point.",
        "You may eat here. It is good. Regain 4 STAMINA points.",
        "Drink? Add 2 STAMINA points.",
        "Lose 2 STAMINA points. With a shield, lose 1 instead.",
        "Add 1 SKILL point. It lasts for this fight.",
        "Add 1 to your Initial SKILL.",
        "The troll must lose 2 STAMINA points.",
        "Run (turn to 3). Lose 2 STAMINA points.",
        "RAT SKILL 5 STAMINA 4\nLose 1 SKILL point.",
        "Your STAMINA is halved.",
    ],
)
def test_a_change_that_is_not_sure_is_a_todo(text):
    section = first(f"{text} Turn to 2.")
    assert [part for part in rules(section) if type(part).__name__ != "Fight"] == []
    assert todos(section)


@pytest.mark.parametrize(
    "text",
    [
        "Do not turn to 2.",
        "With the brass key, turn to 2.",
        "You may only turn to 2 when you hold the key.",
        "Pay 5 gold pieces and turn to 2.",
        "Si vous disposez d'une corde, rendez-vous au 2.",
        "Avez-vous la clé ? Si oui, allez au 2.",
        "Si vous ne possédez pas la clé, allez au 2.",
        "Faites un jet de dé. De 1 à 3, allez au 2.",
        "Hai la chiave? Se sì, vai al 2.",
        "Se porti con te la corda, vai al 2.",
        "¿Tienes la llave? Pasa al 2.",
        "Si ya has estado aquí, pasa al 2.",
        "Para huir, pasa a la 2; para luchar, a la 3.",
        "Wenn Sie den Schlüssel haben, lesen Sie weiter bei 2.",
        "Solltest du ein Seil besitzen, weiter bei 2.",
        "Caso tenha a chave, vá para 2.",
        "Se tiveres a chave, vai para o 2.",
    ],
)
def test_a_link_that_is_not_free_is_marked(text):
    section = first(text)
    assert [choice.target for choice in section.choices] == ["2"]
    assert unknowns(section.choices[0].condition) or todos(section)


@pytest.mark.parametrize("text", ["You win a goldfish.", "Has ganado una moneda.", "You are dead tired."])
def test_what_only_sounds_like_an_ending(text):
    assert first(text).ending.outcome == "end"


def test_links_above_the_first_heading_show_that_headings_are_lost():
    book = read("Gate\nTurn to 2, or turn to 3.\n\n4\nYou win.")
    assert "are some missing" in book.setup[0].note
