"""Parsed statements and choices to the model's."""

from dataclasses import replace

from lark import Token

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.scope import text_of
from gamebook.formats.book.syntax import Complaint, Node
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.names import fold
from gamebook.support.errors import did_you_mean

_MISPLACED = "move this above it, or start a new section here"


class StatementReader:
    """Reads one run of statements in order: a section, an action, `each`, or the set-up.

    `confined` names a place that may hold nothing that leaves it but a death.
    """

    def __init__(self, reader: ExpressionReader, confined: str = "") -> None:
        self.reader = reader
        self.scope = reader.scope
        self.confined = confined
        self.left_by = ""

    def effects(self, node: Node, line: int) -> s.Effects:
        effects = []
        for part in node.children:
            if self.left_by and part.data not in ("allow", "todo"):
                left_by, self.left_by = self.left_by, ""  # said once, however much follows
                raise Complaint(part, f"no play gets past the {left_by} before this", _MISPLACED)
            effects.append(replace(self._statement(part, line), line=line))
        return tuple(effects)

    def guarded(self, guard: Node | None, effects: Node | None, line: int) -> tuple[e.Expr | None, s.Effects]:
        """What is rolled or ended under a guard holds only there."""
        condition = None if guard is None else self.reader.condition(guard)
        return condition, () if effects is None else StatementReader(self.reader, self.confined).effects(effects, line)

    def choices(self, node: Node, line: int) -> list[s.Choice]:
        if node.data == "choices":
            return [s.Choice(self._target(target), line=line) for target in node.children]
        target, label, guard, effects = node.children
        otherwise = isinstance(guard, str)
        condition, effects = self.guarded(None if otherwise else guard, effects, line)
        return [s.Choice(self._target(target), text_of(label), condition, otherwise, effects, line=line)]

    def _target(self, target: Node | Token) -> str | e.Expr:
        if isinstance(target, Token):
            return self.scope.section(target)
        jump = self.reader.number(target.children[0])
        if not all(isinstance(part, e.Number | e.Param | e.Here | e.Op) for part in e.walk(jump)):
            raise Complaint(target, "a hidden jump holds only numbers, params and here")
        return jump

    def _statement(self, node: Node, line: int) -> s.AnyStatement:
        parts = node.children
        match node.data:
            case "gain" | "learn":
                return s.Gain(self._flags(parts[0]), learned=node.data == "learn")
            case "lose":
                return s.Lose(self._flags(parts[0]))
            case "lose_some":
                return s.Lose(self._flags(parts[1]), self._how_many(parts[0]))
            case "choose":
                return s.Choose(self._flags(parts[1]), self._how_many(parts[0]))
            case "change" | "change_initial":
                name = self.scope.expect(parts[0], "counter")
                counter = e.Count(name) if node.data == "change" else e.Initial(name)
                return s.Change(counter, str(parts[1].children[0]), self.reader.with_dice(parts[2]))
            case "roll":
                before, self.reader = self.reader, replace(self.reader, rolled=True)
                return s.Roll(before.with_dice(parts[0]))
            case "test":
                name = self.scope.expect(parts[0], "counter", "param")
                return s.Test(e.Param(name) if self.scope.kinds.get(fold(name)) == "param" else e.Count(name))
            case "if_":
                condition, effects = self.guarded(parts[0], parts[1], line)
                assert condition is not None
                return s.If(condition, effects)
            case "may":
                return s.May(text_of(parts[0]), *self.guarded(parts[1], parts[2], line))
            case "fight":
                self._refuse_if_confined(node, "fight")
                return self._fight(node)
            case "goto":
                self._leave(node, "goto")
                return s.Goto(self.scope.section(parts[0]))
            case "ending":
                self._leave(node, parts[0].casefold())
                return s.Ending(parts[0].casefold(), text_of(parts[1]))
            case "todo":
                return s.Todo(text_of(parts[0]))
        for code in parts:
            if code.casefold() not in s.CODES:
                raise Complaint(code, f"check has no finding called {code}", did_you_mean(code, s.CODES))
        return s.Allow(tuple(code.casefold() for code in parts))

    def _leave(self, node: Node, keyword: str) -> None:
        if keyword != "death":
            self._refuse_if_confined(node, keyword)
        self.left_by = keyword

    def _refuse_if_confined(self, node: Node, keyword: str) -> None:
        if self.confined:
            raise Complaint(node, f"{self.confined} cannot hold {keyword}", "put it in a section")

    def _flags(self, node: Node) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.scope.expect(token, "flag") for token in node.children))

    def _how_many(self, node: Node) -> e.Expr:
        count = self.reader.constant(node)
        if isinstance(count, e.Number) and (count.value < 0 or count.value.denominator != 1):
            raise Complaint(node, "this must be a whole number, 0 or more")
        return count

    def _fight(self, node: Node) -> s.Fight:
        foes = [part for part in node.children if part.data == "foe"]
        fight = s.Fight(tuple(self._foe(foe) for foe in foes))
        if len({bool(foe.stats) for foe in fight.foes}) > 1:
            raise Complaint(node, "some of these foes have stats, and some have none", "give stats to all, or to none")
        rules = self.scope.rules
        if len(foes) > 1 and fight.has_stats and rules and not rules.foes_together:
            raise Complaint(foes[1], f"foes come one at a time under the {rules.name} rules", "give each its own fight")
        for part in node.children[len(foes) :]:
            if getattr(fight, part.data) is not None:
                raise Complaint(part, f"this fight already has its {part.data}")
            if part.data == "bonus":
                fight = replace(fight, bonus=self.reader.number(part.children[0]))
            elif part.data == "until":
                fight = replace(fight, until=self.reader.condition(part.children[0]))
            else:
                target, after = part.children
                fight = replace(fight, escape=self.scope.section(target), escape_after=after and self._how_many(after))
        return fight

    def _foe(self, node: Node) -> s.Foe:
        name, *written = node.children
        rules = self.scope.rules
        if not written or (rules is None and self.scope.rules_excused):
            return s.Foe(text_of(name))
        if rules is None:
            self.scope.excuse_rules()
            fix = "add above the first section: rules fighting-fantasy, or rules lone-wolf"
            raise Complaint(written[0], "a foe has stats, but the book names no rules", fix)
        known = {fold(stat): stat for stat in rules.foe_stats}
        stats: dict[str, e.Expr] = {}
        for token, value in zip(written[::2], written[1::2], strict=True):
            stat = known.get(fold(token))
            if stat is None:
                fix = did_you_mean(token, [*rules.foe_stats, "bonus", "escape", "until"])
                raise Complaint(token, f"a foe has no {token}", fix or f"it has: {', '.join(rules.foe_stats)}")
            if stat in stats:
                raise Complaint(token, f"this foe already has its {stat}")
            stats[stat] = self.reader.number(value)
            constant = all(isinstance(part, e.Number | e.Param | e.Op) for part in e.walk(stats[stat]))
            if stat in rules.fixed_stats and not constant:
                raise Complaint(value, f"{stat} must be a number or a param")
        for stat, default in rules.foe_stats.items():
            if default is None and stat not in stats:
                raise Complaint(name, f"{text_of(name)} has no {stat}", f"add it: {stat} 8")
        return s.Foe(text_of(name), tuple((stat, stats[stat]) for stat in rules.foe_stats if stat in stats))
