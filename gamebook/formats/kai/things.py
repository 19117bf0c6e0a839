"""The rules that give, offer, sell and take away things."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from gamebook.formats.kai.chart import (
    ARROWS,
    BACKPACK,
    ENDURANCE,
    GOLD,
    MOST_ENDURANCE,
    Held,
    Statements,
    at_least,
    lose_some,
    names,
    when,
)
from gamebook.formats.kai.conditions import carried, number
from gamebook.formats.kai.formulas import Unreadable, times
from gamebook.formats.kai.objects import Thing, is_true, values
from gamebook.formats.kai.page import Context, KaiPage
from gamebook.formats.kai.series import COINS
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s

NO_HUNTING = e.Flag("nothing to hunt")
_SLOTS = {"weaponSlots": "weapon", "backpackItemSlots": "object", "specialItemSlots": "special"}


def pick(page: KaiPage, context: Context, rule: Element) -> Statements:
    kind = rule.get("objectId") or rule.get("class")
    count = number(page, context, rule.get("count", "1"))
    is_loss = rule.get("count", "").lstrip().startswith("-")
    if kind == "money":
        gains = change(GOLD, _crowns(rule, whole(count)))
    elif kind == "arrow":
        gains = change(ARROWS, count) if is_loss else page.chart.more_arrows(count)
    elif kind == "meal" and is_loss:
        gains = [part for meals in carried(page, "meal") if isinstance(meals, e.Count) for part in change(meals, count)]
    elif isinstance(count, e.Number):
        gains = page.chart.gain(_thing(page, kind), page.id, int(count.value))
    else:
        raise Unreadable(f"how many of {kind} are picked")
    return gains if is_loss else once(page, gains)


def offer(page: KaiPage, context: Context, rule: Element) -> Statements:
    thing = _thing(page, rule.get("objectId"))
    count, name = _count(rule), page.chart.name(thing)
    price = _crowns(rule, number(page, context, rule.get("price", "0")))
    is_free, is_lot = price == e.FALSE, thing.id in ("arrow", "quiver", "money") or price != e.FALSE
    gains = page.chart.gain(thing, page.id, count if is_lot else 1)
    paid = [] if is_free else change(GOLD, -price)
    is_within_means = isinstance(price, e.Op) and price.op == "min" and GOLD in price.args
    can = e.TRUE if is_free or is_within_means else price <= GOLD
    if len(gains) == 1 and isinstance(guard := gains[0], s.If) and not guard.otherwise:
        can, gains = can & guard.condition, list(guard.effects)
    if isinstance(held := page.chart.held.get(thing.id, thing.id == "backpack" and BACKPACK), e.Flag):
        can = can & ~held if gains == [s.Gain((held.name,))] else can
    offers: Statements = []
    if is_true(rule, "useOnSection") and thing.heals > 0:
        return once(page, _eat_or_take(page, thing, can, paid, gains))
    if gains or paid:
        label = f"{'Take' if is_free else 'Buy'} the {name}"
        offers.append(s.May(label, None if can == e.TRUE else can, (*paid, *gains)))
    if is_true(rule, "unlimited"):
        is_one = isinstance(held, e.Flag) or not gains or (thing.kinds and not page.chart.survey.most_taken("weapon"))
        most = 1 if is_one else 2 if thing.kinds else page.chart.series.backpack
        return [part for own in offers if isinstance(own, s.May) for part in repeated(own, most)]
    offers *= 1 if is_lot else min(count, 2 if thing.kinds else page.chart.series.backpack)
    return once(page, offers) if is_free else offers


def repeated(offer: s.May, most: int) -> Statements:
    """The offer is made again each time that it is taken, up to so many times in all."""
    offers: Statements = []
    for _ in range(most):
        offers = [replace(offer, effects=(*offer.effects, *offers))]
    return offers


def sell(page: KaiPage, context: Context, rule: Element) -> Statements:
    chart, price = page.chart, _crowns(rule, number(page, context, rule.get("price", "0")))
    if place := rule.get("class"):
        kept = [chart.held.get(id) for id in ("map", *values(rule, "except"))]
        members = [held for held in chart.members(place) if held not in kept]
    else:
        members = [held for id in values(rule, "objectId") if (held := ARROWS if id == "arrow" else chart.held.get(id))]
    offers: Statements = []
    for held in members:
        is_one, lot = isinstance(held, e.Flag), _count(rule)
        loss = change(held, e.Number(-lot)) if isinstance(held, e.Count) else chart.lose([held])
        can = held if is_one else held >= lot
        offers += [s.May(f"Sell: {held.name}", can, (*loss, *change(GOLD, price)))] * (1 if is_one else 6)
    return offers


def drop(page: KaiPage, _: Context, rule: Element) -> Statements:
    chart, losses = page.chart, []
    if rule.get("restorePoint"):
        if rule.get("objectId") != "kaiweapon":
            raise Unreadable("which thing is lost here, to be found again later")
        return _stash(page, _named_set(page, "kaiweapon") or [], restores=False)
    for id in reversed(values(rule, "objectId")):
        if id == "currentweapon":
            losses = lose_some(chart.weaponlike(), 1)
        elif (members := _named_set(page, id)) is not None:
            losses = chart.lose(members)
        elif losses and id in chart.held:  # only the first that is held
            losses = [s.If(chart.has(id), tuple(chart.lose_one(id, _count(rule))), s.Else(tuple(losses)))]
        else:
            losses = chart.lose_one(id, _count(rule)) or losses
    for attribute, place in _SLOTS.items():
        # The order of the Action Chart is the reader's own.
        slots = ["1" if slot == "last" else slot for slot in values(rule, attribute)]
        if not all(slot.isdecimal() and len(slot) < 3 for slot in slots):
            raise Unreadable("which thing is lost")
        for slot in sorted(map(int, slots), reverse=True):
            is_there = at_least(slot, chart.members(place)) if slot > 1 else e.TRUE
            losses += when(is_there, lose_any(page, chart.members(place), 1))
    return losses


def lose_any(page: KaiPage, members: Sequence[Held], count: int) -> Statements:
    return _minding_armour(page, members, lose_some(members, count))


def use(page: KaiPage, _: Context, rule: Element) -> Statements:
    used: Statements = []
    for id in reversed([id for id in values(rule, "objectId") if id in page.chart.held]):
        thing = page.chart.things[id]
        effects = page.chart.lose_one(id) if rule.get("applyEffect") == "false" else dose(page, thing)
        used = [s.If(page.chart.has(id), tuple(effects), s.Else(tuple(used)) if used else None)]
    return used


def dose(page: KaiPage, thing: Thing) -> Statements:
    return [*page.chart.lose_one(thing.id), *change(ENDURANCE, e.Number(thing.heals))]


def meal(page: KaiPage, context: Context, rule: Element) -> Statements:
    if rule.get("price"):
        price = number(page, context, rule.get("price"))
        eaten = eating(page, [s.If(price <= GOLD, tuple(change(GOLD, -price)), s.Else(tuple(_hunger())))])
    else:
        eaten = [s.Do("eat a Meal", ())]
    can_hunt = page.chart.discipline(page.chart.series.hunting) & (~NO_HUNTING if page.chart.survey.hunts else e.TRUE)
    return when(e.TRUE if is_true(rule, "huntDisabled") else ~can_hunt, eaten)


def eating(page: KaiPage, otherwise: Statements | None = None) -> Statements:
    """A plain Meal is eaten first, then any other food."""
    eaten = otherwise or _hunger()
    for food in sorted((thing for thing in page.chart.named if thing.is_meal), key=lambda thing: thing.id == "meal"):
        eaten = [s.If(page.chart.has(food.id), tuple(dose(page, food)), s.Else(tuple(eaten)))]
    return eaten


def save(page: KaiPage, _: Context, rule: Element) -> Statements:
    return _stash(page, _named_set(page, rule.get("objectsType", "all")) or [], restores=False)


def restore(page: KaiPage, _: Context, rule: Element) -> Statements:
    point = rule.get("restorePoint")
    saves = [own for own in rule.getroottree().iter("saveInventoryState", "drop") if own.get("restorePoint") == point]
    kinds = [own.get("objectId", "") if own.tag == "drop" else own.get("objectsType", "all") for own in saves]
    members = dict.fromkeys(held for kind in kinds for held in _named_set(page, kind) or [])
    left = page.chart.weaponlike() if rule.get("restoreWeapons") == "false" else []
    return _stash(page, [held for held in members if held not in left], restores=True)


def change(counter: e.Count | e.Initial, amount: e.Expr) -> Statements:
    is_loss = amount.value < 0 if isinstance(amount, e.Number) else isinstance(amount, e.Op) and amount.op == "neg"
    size = amount.args[0] if isinstance(amount, e.Op) and is_loss else -amount if is_loss else amount
    return [] if amount == e.FALSE else [s.Change(counter, "-=" if is_loss else "+=", size)]


def whole(amount: e.Expr) -> e.Expr:
    parts = list(e.walk(amount))
    is_divided = any(isinstance(part, e.Op) and part.op == "inv" for part in parts)
    has_fraction = any(isinstance(part, e.Number) and part.value.denominator > 1 for part in parts)
    return e.apply("floor", amount) if is_divided or has_fraction else amount


def once(page: KaiPage, gains: Statements) -> Statements:
    """What was found in a section is not there again."""
    return when(~e.Visited(page.id) if page.is_revisited else e.TRUE, gains)


def _hunger() -> Statements:
    return change(ENDURANCE, e.Number(-3))


def _eat_or_take(page: KaiPage, thing: Thing, can: e.Expr, paid: Statements, gains: Statements) -> Statements:
    """What can be used on the spot needs no room, and no Backpack."""
    name, taken = page.chart.name(thing), e.Flag("just taken")
    take = s.May(f"Take the {name}", can, (*paid, *gains, s.Gain((taken.name,), True)))
    can_pay = paid[0].value <= GOLD if paid and isinstance(paid[0], s.Change) else e.TRUE
    eat = s.May(f"Use the {name} here", ~taken & can_pay, (*paid, *change(ENDURANCE, e.Number(thing.heals))))
    return [replace(take, condition=None) if can == e.TRUE else take, eat, s.Lose((taken.name,))]


def _thing(page: KaiPage, id: str) -> Thing:
    if id not in page.chart.things:
        raise Unreadable(f"the thing {id}, which is not in objects.xml")
    return page.chart.things[id]


def _count(rule: Element) -> int:
    count = rule.get("count", "1")
    if not count.isdecimal() or len(count) > 4:
        raise Unreadable(f"the count {count}")
    return max(1, int(count))


def _crowns(rule: Element, coins: e.Expr) -> e.Expr:
    if (currency := rule.get("currency", "crown")) not in COINS:
        raise Unreadable(f"the currency {currency}")
    return times(coins, e.as_expr(Fraction(1, COINS[currency])))


def _named_set(page: KaiPage, name: str) -> list[Held] | None:
    """The things that a word such as "allweapons" stands for."""
    chart = page.chart
    objects = [*chart.members("weapon", "object", "special"), *[ARROWS] * chart.survey.has_arrows]
    bows = carried(page, "bow")
    sets: dict[str, list[Held]] = {
        "allweapons": chart.members("weapon"),
        "backpackcontent": chart.members("object"),
        "backpack": [BACKPACK, *chart.members("object")],
        "allspecial": chart.members("special"),
        "allmeals": carried(page, "meal"),
        "allobjects": objects,
        "all": [*objects, BACKPACK, GOLD],
        "allhandtohand": [held for held in chart.weaponlike() if held not in bows],
        "kaiweapon": [chart.held[thing.id] for thing in chart.weapons() if thing.excludes],
        **dict.fromkeys(["allweaponlike", "weaponlike"], chart.weaponlike()),
    }
    return bows if name == "bow" and page.has("saveInventoryState") else sets.get(name)


def _stash(page: KaiPage, members: Sequence[Held], restores: bool) -> Statements:
    return _minding_armour(page, members, [s.Stash(*names(members), restores)]) if members else []


def _minding_armour(page: KaiPage, members: Sequence[Held], moves: Statements) -> Statements:
    """The most endurance that the hero can have follows whatever armour these statements give or take."""
    chart = page.chart
    if not any(thing.endurance and chart.held[thing.id] in members for thing in chart.named):
        return moves
    before = page.counter("endurance from armour")
    return [s.Change(before, "=", chart.armour()), *moves, s.Change(MOST_ENDURANCE, "+=", chart.armour() - before)]
