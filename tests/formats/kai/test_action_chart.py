from fractions import Fraction

import pytest

import gamebook
from gamebook.model.expressions import Flag
from tests.formats.kai.pages import chance, foe, gate, gold, hurt, pick, to, way

AXE, MACE, SPEAR, NET, PEARL = (f'hasObject="{id}"' for id in ("axe", "mace", "spear", "net", "pearl"))


def knows(*codes):
    return gate(*(f'hasDiscipline="{code}"' for code in codes))


def has_endurance(amount):
    return gate(f'expression="[ENDURANCE] == {amount}"')


@pytest.mark.parametrize(
    ("number", "picks", "codes"),
    [
        (4, 5, "camflage hunting sixthsns tracking anmlknsp mindomtr"),
        (6, 3, "nexus dvnation curing invsblty"),
        (13, 4, "magi alchemy gnosis nexus assimila"),
        (21, 5, "magi alchemy gnosis astrolgy herbmst bardsman"),
    ],
)
def test_each_series_has_its_own_disciplines_and_number_of_them(load, number, picks, codes):
    codes = codes.split()
    assert gamebook.route(load({1: knows(*codes[:picks])}, number=number)).route == ["1", "9"]
    assert not gamebook.route(load({1: knows(*codes)}, number=number)).route


def test_disciplines_and_things_go_by_the_names_in_the_book(load):
    book = load({1: (to(2), '<object objectId="pearl"/>'), 2: gate('hasDiscipline="anmlknsp"', PEARL)})
    assert (chance(book, "Animal Kinship"), chance(book, "Tracking")) == (1, 0)
    assert gamebook.route(book).route
    assert not gamebook.route(book, lack=["Animal Kinship"]).route
    assert not gamebook.route(book, lack=["Pearl of Tides"]).route


@pytest.mark.parametrize(
    ("tag", "flag"),
    [
        ("pearl", "the memory of Pearl of Tides"),
        ("gullcove", "the memory of Gull Cove"),
        ("combatb4s7", "the effect of 7"),
        ("kraken", "kraken"),
    ],
)
def test_a_tag_goes_by_the_words_of_the_book(load, tag, flag):
    book = load({1: ("<p>A gull cove lies by Gull Cove.</p>" + to(2), ""), 2: gate(f'hasTag="{tag}"')})
    assert gamebook.route(book, have=[flag]).route and not gamebook.route(book).route


@pytest.mark.parametrize(("purse", "left"), [(4, 0), (9, 3)])
def test_a_price_of_all_that_you_have_up_to_a_limit(load, purse, left):
    offer = '<object objectId="pearl" price="[MONEY] > 6 ? 6 : [MONEY]"/>'
    book = load({1: (to(2), gold(purse) + offer), 2: gate(PEARL, f'expression="[MONEY] == {left}"')})
    assert gamebook.route(book).route and book.sections["1"].statements[-1].condition == ~Flag("Pearl of Tides")


def test_a_thing_that_is_held_once_is_offered_once(load):
    book = load(
        {1: (to(2), '<object objectId="pearl" index="0"/><object objectId="pearl" index="1"/>'), 2: gate(PEARL)}
    )
    assert [own.label for own in book.sections["1"].statements] == ["Take the Pearl of Tides"]


def test_rank_is_the_number_of_disciplines(load):
    book = load({1: gate('expression="[KAILEVEL] >= 6"')})
    assert not gamebook.route(book).route
    assert gamebook.route(book, set={"disciplines": 6}).route


def test_a_lore_circle_adds_to_endurance(load):
    book = load({1: has_endurance(13)}, number=6)
    assert (chance(book, "Animal Control", "Curing"), chance(book, "Curing")) == (1, 0)


def test_gold_is_picked_from_0_to_9(load):
    book = load({1: gate('expression="[MONEY] >= 17"')}, f"<randomTable>{gold('[RANDOM] + 10')}</randomTable>")
    assert chance(book) == Fraction(3, 10)


@pytest.mark.parametrize(("kind", "tenths"), [("sword", 2), ("axe", 1), ("bow", 0)])
def test_the_dice_pick_the_weapon_of_weaponskill(load, kind, tenths):
    assert chance(load({1: gate(f'hasWeaponskillWith="{kind}"')}), "Weaponskill") == Fraction(tenths, 10)


@pytest.mark.parametrize(("picks", "wins"), [(1, 0), (2, 1)])
def test_only_so_much_equipment_may_be_chosen(load, picks, wins):
    offers = '<object objectId="net"/><object objectId="pearl"/><object objectId="axe"/>'
    assert chance(load({1: gate(NET, PEARL)}, offers, picks=picks)) == wins


@pytest.mark.parametrize(("asked", "wins"), [((AXE, SPEAR), 1), ((MACE, SPEAR), 1), ((AXE, MACE, SPEAR), 0)])
def test_two_weapons_can_be_carried(load, asked, wins):
    assert chance(load({1: (to(2), pick("axe", "mace", "spear")), 2: gate(*asked)})) == wins


@pytest.mark.parametrize(("number", "meals", "wins"), [(4, 7, 1), (4, 8, 0), (13, 9, 1), (13, 10, 0)])
def test_the_backpack_has_a_limit(load, number, meals, wins):
    found = f'<pick objectId="meal" count="{meals}"/>{pick("net")}'
    assert chance(load({1: (to(2), found), 2: gate(NET, f'expression="[MEALS] == {meals}"')}, number=number)) == wins


def test_nothing_can_be_packed_without_a_backpack(load):
    lost = '<drop objectId="backpack"/>'
    assert chance(load({1: (to(2), lost + pick("net")), 2: gate(NET)})) == 0
    assert chance(load({1: (to(2), lost + pick("backpack", "net")), 2: gate(NET)})) == 1


@pytest.mark.parametrize(
    ("rules", "disciplines", "left"),
    [
        ("<meal/>", [], 7),
        (pick("meal") + "<meal/>", [], 10),
        (pick("meal") + "<meal/><meal/>", [], 7),
        ("<meal/>", ["Hunting"], 10),
        ('<meal huntDisabled="true"/>', ["Hunting"], 7),
        ('<huntStatus enabled="false"/><meal/>', ["Hunting"], 7),
        (gold(1) + '<meal price="1"/><meal price="1"/>', [], 7),
        (hurt(4), ["Healing"], 7),
        ("", ["Healing"], 10),
        (hurt(5) + pick("tonic"), [], 9),
        (pick("cap"), [], 12),
        (pick("cap") + '<drop objectId="cap"/>', [], 10),
    ],
)
def test_endurance_after_a_section(load, rules, disciplines, left):
    assert chance(load({1: (to(2), rules), 2: has_endurance(left)}), *disciplines) == 1


def test_a_potion_has_one_dose(load):
    assert chance(load({1: (to(2), hurt(9) + pick("tonic")), 2: (to(9), hurt(4))})) == 1
    assert chance(load({1: (to(2), hurt(9) + pick("tonic")), 2: (to(9), hurt(5))})) == 0


def test_some_potions_are_only_for_after_a_fight(load):
    start, end = (to(2), hurt(9) + pick("salve", "axe")), (to(9), hurt(4))
    assert chance(load({1: start, 2: (to(3), ""), 3: end})) == 0
    assert chance(load({1: start, 2: (foe(endurance=1) + to(3), '<combat enemyMultiplier="0"/>'), 3: end})) == 1


@pytest.mark.parametrize(
    ("held", "shot", "wins"), [("bow quiver", 5, 1), ("bow quiver", 6, 0), ("bow", 0, 0), ("quiver", 0, 0)]
)
def test_a_bow_needs_arrows_and_a_quiver_holds_six(load, held, shot, wins):
    arrows = f'<pick class="arrow" count="9"/><pick class="arrow" count="-{shot}"/>'
    assert chance(load({1: (to(2), pick(*held.split()) + arrows), 2: gate('canUseBow="true"')}, number=6)) == wins


@pytest.mark.parametrize(("crowns", "held", "wins"), [(5, "", 1), (4, "", 0), (2, "mace", 1), (1, "mace", 0)])
def test_buying_and_selling(load, crowns, held, wins):
    shop = '<object objectId="pearl" price="5"/><sell objectId="mace" price="3"/>'
    pages = {1: (to(2), gold(crowns) + pick(*held.split())), 2: (to(3), shop)}
    assert chance(load({**pages, 3: gate(PEARL, 'expression="[MONEY] == 0"')})) == wins


def test_the_purse_holds_fifty_crowns_in_any_currency(load):
    lune = '<pick class="money" count="8" currency="lune"/>'
    assert chance(load({1: (to(2), lune), 2: gate('expression="[MONEY] == 2"')})) == 1
    assert chance(load({1: (to(2), gold(60)), 2: gate('expression="[MONEY] == 50"')})) == 1


def test_what_is_confiscated_comes_back_only_where_it_is_restored(load):
    taken = pick("pearl", "net") + gold(3) + '<saveInventoryState restorePoint="cell"/><drop objectId="all"/>'
    found = '<restoreInventoryState restorePoint="cell"/>'
    book = load({1: (to(2, 3), taken), 2: (to(3), found), 3: gate(PEARL, NET, 'expression="[MONEY] == 3"')})
    assert gamebook.route(book).route == ["1", "2", "3", "9"]
    assert not gamebook.route(book, avoid=2).route


def test_gains_come_once_in_a_loop(load):
    assert chance(load({1: (to(2), gold(1)), 2: (to(1, 3), ""), 3: gate('expression="[MONEY] >= 2"')})) == 0


def test_having_a_thing_closes_if_you_do_not(load):
    text = (
        '<choice idref="sect8">If you possess a Pearl, <link-text>turn to 8</link-text>.</choice>'
        '<choice idref="sect9">If you do not, <link-text>turn to 9</link-text>.</choice>'
    )
    asked = text, f'<test not="true" {PEARL}>{way(8, "disabled")}</test>'
    assert chance(load({1: (to(2), pick("pearl")), 2: asked})) == 0
    assert chance(load({1: (to(2), '<object objectId="pearl"/>'), 2: asked})) == 1


def test_a_discipline_need_not_be_used_where_the_text_leaves_the_other_way_open(load):
    assert chance(load({1: (to(8, 9), f'<test hasDiscipline="tracking">{way(9, "disabled")}</test>')}), "Tracking") == 1


def test_a_discipline_adds_to_the_number_picked(load):
    bonus = '<test hasDiscipline="sixthsns"><randomTableIncrement increment="+2"/></test>'
    table = f'<randomTable><case to="6">{way(8)}</case><case from="7">{way(9)}</case></randomTable>'
    book = load({1: (to(8, 9), way("all", "disabled") + bonus + table)})
    assert (chance(book), chance(book, "Sixth Sense")) == (Fraction(3, 10), Fraction(5, 10))


def test_the_answer_to_a_puzzle_is_a_way_on(load):
    answer = '<test expression="[NUMBERPICKER] == 9"><goToSection section="sect9"/></test>'
    book = load({1: (to(8), f'<numberPicker min="1" max="9"/><numberPickerChoosed>{answer}</numberPickerChoosed>')})
    assert gamebook.route(book, sure=True).route == ["1", "9"]
