"""ink's expressions as the script's values."""

from gamebook.formats.ink import operators as o
from gamebook.formats.ink import parts as p
from gamebook.formats.ink.names import InkNames, subtrees, whole_number, words_of
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.folding import FALSE, TRUE, folded, is_constant, operation
from gamebook.model.wording import counted

TURNS = "turns taken"
_SPELLINGS = {"&&": "and", "||": "or", "has": "?", "hasnt": "!?", "mod": "%"}
_OPPOSITES = {"!=": "==", "!?": "?"}
_COUNTS = {
    "RANDOM": 2,
    "SEED_RANDOM": 1,
    "LIST_RANDOM": 1,
    "TURNS": 0,
    "CHOICE_COUNT": 0,
    "TURNS_SINCE": 1,
    "READ_COUNT": 1,
}


def applied(rule: o.Rule, *operands: v.Value) -> v.Value:
    return folded(v.OwnOperation(rule, operands), v.Variable)


class InkExpressions:
    """The calls that a value needs are added to `out`, and must run just before it is used."""

    def __init__(self, names: InkNames, story: f.FlowStory) -> None:
        self.names, self.story, self.scope = names, story, names.root
        self.out: list[f.FlowLine] = []
        self.is_silent = False
        self._results = 0
        self._within: list[str] = []

    def silently(self, parts: list[p.InkPart]) -> None:
        """Runs what is in this text, without showing it."""
        raise NotImplementedError

    def memory(self, kind: str, label: f.Label) -> v.Variable:
        """The variable for whether a label has been "seen", for its "visits", or for the "turns since"."""
        title = self.names.titles.get(label) or f"{label.knot.name} #{label.number}"
        return self.made_up(f"{kind} {title}")

    def made_up(self, name: str) -> v.Variable:
        self.story.made_up.add(name := name.replace(".", "/"))
        return v.Variable(name)

    def put(self, name: str, value: v.Value, at: t.Placed) -> None:
        self.scope.knot.changed.add(name)
        self.out.append(t.Put(name, value, **placed(at)))

    def result(self) -> v.Variable:
        """A new local."""
        self._results += 1
        return v.Variable(f"{f.LOCAL}({self._results})")

    def kept(self, value: v.Value, at: t.Placed) -> v.Value:
        """The value as it is now, whatever runs before it is used."""
        if is_constant(value) or (isinstance(value, v.Variable) and value.name.startswith(f"{f.LOCAL}(")):
            return value
        self.put((own := self.result()).name, value, at)
        return own

    def condition(self, code: p.InkCode, tree: p.Syntax | None = None) -> v.Value:
        tree = tree or code.tree
        if tree.data == "path" and (label := self._counted(words_of(tree), code.at)):
            return self.memory("seen", label)
        return truth(self.value(code, tree))

    def values(self, terms: list[tuple[p.InkCode, p.Syntax]], as_conditions: bool = False) -> list[v.Value]:
        """From left to right. Those before a call are kept, in case it changes them."""
        found: list[v.Value] = []
        for code, tree in terms:
            if found and self.may_act(code, tree):
                found = [self.kept(own, code.at) for own in found]
            found.append(self.condition(code, tree) if as_conditions else self.value(code, tree))
        return list(map(truth, found)) if as_conditions else found

    def arguments(self, code: p.InkCode, trees: list[p.Syntax], callee: f.Label | v.Value) -> tuple[v.Value, ...]:
        found = self.values([(code, tree) for tree in trees])
        if not isinstance(callee, f.Label):
            return tuple(found)
        wanted = callee.knot.parameters if callee is callee.knot.top else ()
        if len(wanted) != len(trees):
            raise _miscounted(code, self.names.titles[callee], len(wanted), len(trees))
        for at, name in enumerate(wanted):
            if name in callee.knot.references:
                found[at] = v.Variable(self.assignable(code, ".".join(words_of(trees[at])) or "this"))
        return tuple(found)

    def assignable(self, code: p.InkCode, name: str) -> str:
        if not (found := self.names.variable(name, self.scope)):
            raise self.names.missing("variable", name, code.at, self.scope)
        self.scope.knot.changed.add(found)
        return found

    def value(self, code: p.InkCode, tree: p.Syntax | None = None) -> v.Value:
        tree = tree or code.tree
        inner, words = subtrees(tree), words_of(tree)
        match tree.data:
            case "number":
                return v.Constant(whole_number(words[0], code.at))
            case "true" | "false":
                return TRUE if tree.data == "true" else FALSE
            case "string":
                return self._string(code, code.strings[int(words[0][1:-1])])
            case "path":
                return self._named(code, words)
            case "address":
                return self._address(code, words_of(inner[0]))
            case "items":
                return v.Collection(tuple(dict.fromkeys(self._item(code, words_of(own)) for own in inner)))
            case "unary" if words[0] == "-":
                return applied(o.NEGATED, self.value(code, inner[0]))
            case "unary":
                return operation("not", self.condition(code, inner[0]))
            case "binary":
                return self._binary(code, _SPELLINGS.get(words[0], words[0]), inner)
            case "call":
                return self._call(code, words[0], subtrees(inner[0]))
        return v.UnreadValue(f"the decimal {words[0]}")

    def may_act(self, code: p.InkCode, tree: p.Syntax) -> bool:
        called = (str(own.children[0]) for own in tree.find_data("call"))
        is_built_in = (name in o.FUNCTIONS or name in _COUNTS or name in self.names.lists for name in called)
        has_logic = any(not isinstance(own, p.InkWords) for string in code.strings for own in string)
        return has_logic or not all(is_built_in)

    def _binary(self, code: p.InkCode, sign: str, trees: list[p.Syntax]) -> v.Value:
        operands = self.values([(code, tree) for tree in trees], as_conditions=sign in ("and", "or"))
        if sign in ("and", "or"):
            return operation("and" if sign == "and" else "or", *operands)
        result = applied(o.BINARY[_OPPOSITES.get(sign, sign)], *operands)
        return operation("not", result) if sign in _OPPOSITES else result

    def _string(self, code: p.InkCode, parts: list[p.InkPart]) -> v.Value:
        if len(words := [own.text for own in parts if isinstance(own, p.InkWords)]) == len(parts):
            return v.Constant("".join(words))
        self.silently(parts)
        return v.UnreadValue(code.words)

    def _counted(self, path: list[str], at: t.Placed) -> f.Label | None:
        is_taken = path[0] in self.names.constants or self.names.variable(path[0], self.scope)
        return None if (is_taken and not path[1:]) or self.names.item(path, at) else self.names.label(path, self.scope)

    def _named(self, code: p.InkCode, path: list[str]) -> v.Value:
        name = ".".join(path)
        if constant := self.names.constants.get(name):
            if name in self._within or self._within[9:]:
                raise p.slip(constant.at, f"the constant {name} is defined by other constants without end")
            self._within.append(name)
            value = self.value(constant, subtrees(constant.tree)[0])
            self._within.pop()
            return value
        if variable := self.names.variable(name, self.scope):
            return v.Variable(variable)
        if self.names.item(path, code.at):
            return v.Collection((self._item(code, path),))
        if label := self.names.label(path, self.scope):
            return self.memory("visits to", label)
        raise self.names.missing("variable, item or knot", name, code.at, self.scope)

    def _item(self, code: p.InkCode, path: list[str]) -> v.Value:
        if not (item := self.names.item(path, code.at)):
            raise self.names.missing("item of a list", ".".join(path), code.at, self.scope)
        return v.Constant(item)

    def _address(self, code: p.InkCode, path: list[str]) -> v.Value:
        if not isinstance(label := self.target(code, path), f.Label):
            return label
        self.story.addresses[word := f"to {self.names.titles[label]}"] = label
        return v.Constant(word)

    def target(self, code: p.InkCode, path: list[str]) -> f.Label | v.Value:
        if self.names.variable(path[0], self.scope) or path[0] in self.names.constants:
            return self._named(code, path)
        if not (label := self.names.label(path, self.scope)):
            raise self.names.missing("knot, stitch or label", ".".join(path), code.at, self.scope)
        return label

    def _call(self, code: p.InkCode, name: str, trees: list[p.Syntax]) -> v.Value:
        if name in _COUNTS or name in o.FUNCTIONS:
            if (count := _COUNTS[name] if name in _COUNTS else o.FUNCTIONS[name][1]) != len(trees):
                raise _miscounted(code, name, count, len(trees))
            return self._built_in(code, name, trees)
        if name in self.names.externals:
            return self._external(code, name, trees)
        if name in self.names.lists:
            given = self.values([(code, tree) for tree in trees])
            return applied(o.NUMBERED, self._whole(name), given[0]) if given else v.Collection(())
        callee = self.target(code, [name])
        if isinstance(callee, f.Label) and not callee.knot.is_function:
            raise p.slip(code.at, f"{name} is called, but it is no function", f"go to it with -> {name}")
        arguments, result = self.arguments(code, trees, callee), self.result()
        callee = callee if isinstance(callee, f.Label) else self.kept(callee, code.at)
        self.out.append(f.FunctionCall(code.at, callee, arguments, result.name, self.is_silent))
        return result

    def _external(self, code: p.InkCode, name: str, trees: list[p.Syntax]) -> v.Value:
        """A function of the same name runs in its place if the game has none."""
        unread = v.UnreadValue(f"what the game's {name} gives")
        spare = self.names.root.inner.get(name)
        arguments = self.arguments(code, trees, spare.knot.top if spare else unread)
        if spare and spare.knot.is_function:
            call = f.FunctionCall(code.at, spare.knot.top, arguments, self.result().name, is_silent=True)
            self.out.append(f.FlowBranch(f.made_up_test(unread, code.at, f"the game has no {name}"), [call]))
        return self.kept(unread, code.at)

    def _whole(self, name: str) -> v.Value:
        return v.Collection(tuple(map(v.Constant, self.names.lists.get(name, {}).values())))

    def _built_in(self, code: p.InkCode, name: str, trees: list[p.Syntax]) -> v.Value:
        if name in ("TURNS_SINCE", "READ_COUNT"):
            is_plain = trees[0].data == "address"
            place = self.target(code, words_of(subtrees(trees[0])[0])) if is_plain else self.value(code, trees[0])
            return self._history(code, name, place)
        given = self.values([(code, tree) for tree in trees])
        match name:
            case "TURNS" | "CHOICE_COUNT":
                self.story.counts_options |= name == "CHOICE_COUNT"
                return self.ticking(self.made_up(TURNS)) if name == "TURNS" else self.made_up(f.OPTIONS)
            case "RANDOM":
                return self.kept(v.RandomNumber(*given), code.at)
            case "SEED_RANDOM":
                self.out.append(t.UnreadCode("after this, chance is fixed by a seed", **placed(code.at)))
                return v.Constant(0)
            case "LIST_RANDOM":
                items = given[0]
                most = applied(o.FUNCTIONS["MAX"][0], applied(o.FUNCTIONS["LIST_COUNT"][0], items), v.Constant(1))
                return applied(o.NTH, items, self.kept(v.RandomNumber(v.Constant(1), most), code.at))
            case "LIST_ALL" | "LIST_INVERT":
                given.append(self._whole(given[0].name if isinstance(given[0], v.Variable) else ""))
        return applied(o.FUNCTIONS[name][0], *given)

    def ticking(self, counter: v.Variable) -> v.Variable:
        if (put := t.Put(counter.name, plus(counter, 1))) not in self.story.each_turn:
            self.story.each_turn.append(put)
        return counter

    def _history(self, code: p.InkCode, name: str, place: f.Label | v.Value) -> v.Value:
        if not isinstance(place, f.Label):
            return v.UnreadValue(code.words)
        if name == "READ_COUNT":
            return self.memory("visits to", place)
        since = self.ticking(self.memory("turns since", place))
        return v.Operation("if", (self.memory("seen", place), since, v.Constant(-1)))


def truth(value: v.Value) -> v.Value:
    is_test = isinstance(value, v.Operation) and value.operator in ("and", "or", "not")
    return (
        value if is_test or (isinstance(value, v.OwnOperation) and value.rule is o.truth) else applied(o.truth, value)
    )


def plus(value: v.Value, step: int) -> v.Value:
    return applied(o.BINARY["+"], value, v.Constant(step))


def _miscounted(code: p.InkCode, name: str, wanted: int, given: int) -> Exception:
    return p.slip(code.at, f"{name} takes {counted(wanted, 'argument')}, but is given {given}")
