import pytest

from tests.formats.kai.pages import chance, chance_by_hand, foe, pick, to, way

EEL = 'fight "Eel" combat_skill 10 endurance 12'
CLOSED = way("all", "disabled")
FIRST_ROUND = (
    '<combat combatSkillModifier="+4"/><afterCombatTurn turn="1"><combat combatSkillModifier="0"/></afterCombatTurn>'
)


@pytest.mark.parametrize(
    ("held", "disciplines", "rules", "expected"),
    [
        ("axe", [], "", ""),
        ("", [], "", "bonus -4"),
        ("axe", [], '<combat noWeapon="true"/>', "bonus -4"),
        ("axe buckler", [], "", "bonus 2"),
        ("axe buckler", [], '<combat disabledObjects="buckler"/>', ""),
        ("axe brew", [], "", "bonus 2"),
        ("axe", ["Weaponskill", "Weaponskill with Axe"], "", "bonus 2"),
        ("mace", ["Weaponskill", "Weaponskill with Axe"], "", ""),
        ("axe", ["Mindblast"], "", "bonus 2"),
        ("axe", ["Mindblast"], '<combat noMindblast="true"/>', ""),
        ("axe", [], '<combat combatSkillModifier="-3"/>', "bonus -3"),
        ("axe", [], '<combat mindforceCS="-4"/>', "bonus -4"),
        ("axe", ["Mindshield"], '<combat mindforceCS="-4" mindforceEP="-2"/>', ""),
        ("axe", [], '<combat mindforceEP="-2"/>', "each round: endurance -= 2"),
        ("axe", [], FIRST_ROUND, "bonus 4 for 1"),
        ("axe", [], '<combat immuneTurns="2"/>', "takes 0 for 2"),
        ("axe", [], '<combat damageMultiplier="2"/>', "deals 2"),
    ],
)
def test_a_fight_has_the_odds_of_one_written_by_hand(load, held, disciplines, rules, expected):
    book = load({1: (foe() + to(9), rules)}, pick(*held.split()))
    assert chance(book, *disciplines) == chance_by_hand(f"{EEL} {expected}\n-> 9")


def test_a_rule_is_for_the_foe_that_it_names(load):
    book = load({1: (foe() + foe(endurance=3) + to(9), '<combat index="1" combatSkillModifier="-5"/>')}, pick("axe"))
    assert chance(book) == chance_by_hand(f'{EEL}\nfight "Eel" combat_skill 15 endurance 3\n-> 9')


@pytest.mark.parametrize(("rounds", "endurance"), [(0, 5), (2, 9)])
def test_evading_opens_its_way_after_so_many_rounds(load, rounds, endurance):
    rules = (
        f'{CLOSED}<combat eludeTurn="{rounds}"/><afterElude>{way(9)}</afterElude><afterCombats>{way(8)}</afterCombats>'
    )
    book = load({1: (foe() + to(9, 8), rules)}, pick("axe"))
    by_hand = chance_by_hand(f"{EEL} escape 9 after {rounds}\n-> 8", endurance)
    assert 0 < chance(book, endurance=endurance) == by_hand < 1


def test_a_choice_can_rest_on_how_long_the_fight_took(load):
    after = f'{way(8)}<test expression="[COMBATSDURATION] &lt;= 1">{way(9)}</test>'
    book = load({1: (foe() + to(9, 8), f"{CLOSED}<afterCombats>{after}</afterCombats>")}, pick("axe"))
    assert chance(book) * 10 == 1  # only a 0 takes 12 at a blow


def test_a_fight_can_end_on_the_number_of_a_round(load):
    slip = f'<test expression="[COMBATRANDOM] != 3"><disableCombats/>{way(8)}</test>'
    slip += f'<test expression="[COMBATRANDOM] == 3"><disableCombats/>{way(9)}</test>'
    rules = f'{CLOSED}<afterCombatTurn turn="any">{slip}</afterCombatTurn>'
    assert chance(load({1: (foe() + to(9, 8), rules)}, pick("axe"))) * 10 == 1


def test_a_mock_fight_can_be_lost_and_costs_nothing(load):
    ends = f'<test combatsWon="true">{way(8)}</test><test combatsWon="false">{way(2)}</test>'
    fight = foe() + to(2, 8), f'{CLOSED}<combat fake="true"/><afterCombats>{ends}</afterCombats>'
    book = load({1: fight, 2: (to(9), '<endurance count="-9"/>')}, pick("axe"))
    assert chance(book) == 1 - chance_by_hand(f"{EEL}\n-> 9")


def test_a_surge_is_used_for_a_whole_fight_if_it_pays(load):
    book = load({1: (foe() + to(9), "")}, pick("axe"), number=13)
    ways = ["bonus 4", "bonus 8 each round: endurance -= 1"]
    assert chance(book, "Kai-surge") == max(chance_by_hand(f"{EEL} {way}\n-> 9") for way in ways)


@pytest.mark.parametrize(("words", "bonus"), [("is immune", ""), ("is not immune", "bonus 2")])
def test_the_text_tells_an_immunity_that_the_rules_forget(load, words, bonus):
    book = load({1: (f"<p>It {words} to Mindblast.</p>" + foe() + to(9), "")}, pick("axe"))
    assert chance(book, "Mindblast") == chance_by_hand(f"{EEL} {bonus}\n-> 9")
