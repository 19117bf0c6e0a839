"""A random script tree as Twee, in SugarCube or in Harlowe."""

import json

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v


class Printer:
    """`operators` has a pattern for each operator, and `patterns` one for each other kind of value or line."""

    def __init__(self, format, version, operators, patterns):
        self.format, self.version, self.operators, self.patterns = format, version, operators, patterns

    def twee(self, story):
        data = json.dumps({"format": self.format, "format-version": self.version, "start": story.start})
        passages = [(f"{own.name} [{own.outcome}]", own.lines) for own in story.passages]
        passages += [(self.patterns[part], getattr(story, part)) for part in ("setup", "header", "menu")]
        texts = [
            f":: {head}\n{'' if head.startswith('Part') else self.patterns['opening']}{self.lines(lines)}\n"
            for head, lines in passages
            if lines
        ]
        return "\n".join([f":: StoryData\n{data}\n", *texts])

    def lines(self, lines):
        return " ".join(map(self.line, lines))

    def line(self, line):
        pattern = self.patterns.get(type(line), "").format
        match line:
            case t.Show(text):
                return text
            case t.Put(name, value):
                return pattern(name, self.value(value))
            case t.When(test, then, otherwise):
                return pattern(self.value(test), self.lines(then), self.lines(otherwise))
            case t.Offer(label, (t.Go(v.Constant(name)),)):
                return f"[[{label}->{name}]]"
            case t.Offer(label, lines):
                is_link = any(isinstance(own, t.Go) for own in lines)
                return self.patterns["link" if is_link else "reveal"].format(label, self.lines(lines))
            case t.Go(target) | t.Include(target):
                return pattern(self.value(target))
        raise ValueError(f"cannot print {line}")

    def value(self, value):
        match value:
            case v.Constant(constant):
                return json.dumps(constant)
            case v.Variable(name):
                return name
            case v.Collection(items):
                return self.patterns[v.Collection].format(", ".join(map(self.value, items)))
            case v.Operation("+" | "-" as sign, (one, v.Collection() as other)):
                return self.operators[sign * 2].format(self.value(one), self.value(other), self.value(other.items[0]))
            case v.Operation(operator, operands):
                return self.operators.get(operator, f"({{}} {operator} {{}})").format(*map(self.value, operands))
            case v.Visits(passage):
                return self.patterns[v.Visits].format(self.value(passage))
            case v.PassageName(is_previous=True):
                return self.patterns[v.PassageName]
        raise ValueError(f"cannot print {value}")


class SugarCubePrinter(Printer):
    def line(self, line):
        """Its arrays change by their methods."""
        match line:
            case t.Put(name, v.Operation("if", (test, one, other))):
                return self.line(t.When(test, (t.Put(name, one),), (t.Put(name, other),)))
            case t.Put(name, v.Operation("+" | "-" as sign, (rest, v.Collection((item,))))):
                before = "" if rest == v.Variable(name) else self.line(t.Put(name, rest))
                return f"{before}<<run {name}.{'push' if sign == '+' else 'delete'}({self.value(item)})>>"
        return super().line(line)


SUGARCUBE = SugarCubePrinter(
    "SugarCube",
    "2.37.3",
    {"=": "({} is {})", "!=": "({} isnot {})", "<": "({} lt {})", ">": "({} gt {})", "not": "(not {})"}
    | {"min": "Math.min({}, {})", "max": "Math.max({}, {})", "defined": "(def {})"}
    | {"contains": "{}.includes({})", "length": "{}.length"},
    {"setup": "StoryInit", "header": "PassageHeader", "menu": "StoryCaption", "opening": ""}
    | {"link": '<<link "{}">>{}<</link>>', "reveal": '<<linkreplace "{}">>{}<</linkreplace>>'}
    | {t.Put: "<<set {} to {}>>", t.When: "<<if {}>>{}<<else>>{}<</if>>", t.Go: "<<goto `{}`>>"}
    | {t.Include: "<<include {}>>", v.Collection: "[{}]", v.Visits: "visited({})", v.PassageName: "previous()"},
)
HARLOWE = Printer(
    "Harlowe",
    "3.3.9",
    {"=": "({} is {})", "!=": "({} is not {})", "not": "(not {})", "if": "(cond: {}, {}, {})"}
    | {"min": "(min: {}, {})", "max": "(max: {}, {})", "++": "({} + {})", "--": "({} - {})"}
    | {"contains": "({} contains {})", "length": "({}'s length)"},
    {"setup": "Setup [startup]", "header": "Top [header]", "menu": "Foot [footer]", "opening": "(set: _seen to false)"}
    | {"link": '(link: "{}")[ {} ]', "reveal": '(link-reveal: "{}")[ {} ]'}
    | {t.Put: "(set: {} to {})", t.When: "(if: {})[ {} ](else:)[ {} ]", t.Go: "(go-to: {})"}
    | {t.Include: "(display: {})", v.Collection: "(a: {})", v.Visits: "(count: (history:), {})"}
    | {v.PassageName: "(history:)'s last"},
)
