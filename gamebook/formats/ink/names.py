"""What each name in a story stands for, by ink's rules of scope."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from lark import Token, Tree

from gamebook.formats.ink import parts as p
from gamebook.formats.ink.lists import ListItem
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.tree import Placed
from gamebook.support import limits
from gamebook.support.errors import GamebookError, did_you_mean

# The section for what stands above the first knot. No knot can have this name.
TOP = "(top)"


@dataclass(eq=False)
class InkScope:
    """A knot, a stitch, a function or the top of the story, with the names that it declares."""

    knot: f.Knot
    parts: list[p.InkPart]
    parent: "InkScope | None" = None
    inner: dict[str, "InkScope"] = field(default_factory=dict)
    labels: dict[str, f.Label] = field(default_factory=dict)
    locals: set[str] = field(default_factory=set)

    def find(self, name: str, is_deep: bool) -> f.Label | None:
        if found := self.labels.get(name) or (name in self.inner and self.inner[name].knot.top):
            return found
        return next((own.labels[name] for own in self.inner.values() if is_deep and name in own.labels), None)


class InkNames:
    """`places` has the label of each choice and gather, and `titles` the full name of each label that has one."""

    def __init__(self, top: p.InkFlow, files: list[list[p.InkFlow]], declarations: list[p.InkCode]) -> None:
        self.places: dict[p.InkPart, f.Label] = {}
        self.titles: dict[f.Label, str] = {}
        self.scopes: dict[f.Knot, InkScope] = {}
        self.root = self._scope(f.Knot(TOP, top.at), top.parts, None)
        for flows in files:
            knot = self.root
            for flow in flows:
                assert flow.heading
                is_stitch = flow.heading.children[0] == "="
                scope = self._flow(flow, flow.heading, knot if is_stitch else self.root)
                knot = knot if is_stitch else scope
        self.constants: dict[str, p.InkCode] = {}
        self.variables: dict[str, p.InkCode] = {}
        self.externals: set[str] = set()
        self.lists: dict[str, dict[str, ListItem]] = {}
        for code in declarations:
            self._declare(code)
        self._items: dict[str, list[ListItem]] = {}
        self._list_items()

    def label(self, path: list[str], scope: InkScope) -> f.Label | None:
        """The knot, stitch, choice or gather that a path names."""
        around: InkScope | None = scope
        found = None
        while around and not found:
            found, around = around.find(path[0], is_deep=around is not self.root), around.parent
        for name in path[1:]:
            if not found or found is not found.knot.top:
                return None
            owner = self.scopes[found.knot]
            found = owner.inner[name].knot.top if name in owner.inner else owner.find(name, is_deep=True)
        return found

    def item(self, path: list[str], at: Placed) -> ListItem | None:
        found = self._items.get(".".join(path), [])
        if found[1:]:
            raise p.slip(at, f"several lists have an item called {path[0]}", f"write {found[0]}, or the like")
        return found[0] if found else None

    def variable(self, name: str, scope: InkScope) -> str:
        """Its name in the script, or "" if there is none."""
        return f.LOCAL + name if name in scope.locals else name if name in self.variables else ""

    def missing(self, what: str, name: str, at: Placed, scope: InkScope) -> GamebookError:
        known = {*self.variables, *self.constants, *self._items, *scope.locals, *scope.labels, *self.titles.values()}
        known.update(scope.parent.inner if scope.parent else ())
        return p.slip(at, f"there is no {what} called {name}", did_you_mean(name, sorted(known)))

    def _flow(self, flow: p.InkFlow, heading: p.Syntax, parent: InkScope) -> InkScope:
        _, is_function, name, parameters, *_ = heading.children
        if str(name) in parent.inner:
            raise _twice(flow.at, str(name), parent.inner[str(name)].knot.at)
        outer = None if parent is self.root else parent.knot
        knot = f.Knot(f"{outer.name}.{name}" if outer else str(name), flow.at, outer, bool(is_function))
        pairs = [own.children for own in subtrees(parameters)] if isinstance(parameters, Tree) else []
        knot.parameters = tuple(f.LOCAL + str(own) for _, own in pairs)
        knot.references = frozenset(f.LOCAL + str(own) for is_reference, own in pairs if is_reference)
        parent.inner[str(name)] = scope = self._scope(knot, flow.parts, parent)
        scope.locals.update(str(own) for _, own in pairs)
        return scope

    def _scope(self, knot: f.Knot, parts: list[p.InkPart], parent: InkScope | None) -> InkScope:
        self.scopes[knot] = scope = InkScope(knot, parts, parent)
        self.titles[knot.label(knot.at)] = knot.name
        for part in p.parts_within(parts):
            if isinstance(part, p.InkLogic) and part.code.tree.data == "temporary":
                scope.locals.add(str(part.code.tree.children[0]))
            elif isinstance(part, p.InkChoice | p.InkGather):
                self.places[part] = label = knot.label(part.at)
                if part.name in scope.labels:
                    raise _twice(part.at, part.name, scope.labels[part.name].at)
                if part.name:
                    scope.labels[part.name] = label
                    self.titles[label] = f"{knot.name}.{part.name}" if parent else part.name
        return scope

    def _declare(self, code: p.InkCode) -> None:
        name = str(code.tree.children[0])
        table = self.constants if code.tree.data == "constant" else self.variables
        if code.tree.data == "external":
            self.externals.add(name)
        elif name in table and (table is self.variables or table[name].tree != code.tree):
            raise _twice(code.at, name, table[name].at)
        elif name in self.root.inner:
            raise _twice(code.at, name, self.root.inner[name].knot.at)
        else:
            table[name] = code

    def _list_items(self) -> None:
        """An item goes by its own name, unless two lists have that name."""
        members = {name: list(ranked(code)) for name, code in self.variables.items() if code.tree.data == "list"}
        uses = Counter(word for own in members.values() for word, _, _ in own)
        for name, own in members.items():
            family: list[ListItem] = []
            self.lists[name] = {}
            for word, rank, _ in own:
                item = ListItem(word if uses[word] == 1 else f"{name}.{word}")
                item.rank, item.family, self.lists[name][word] = rank, family, item
                family.append(item)
                self._items.setdefault(word, []).append(item)
                self._items[f"{name}.{word}"] = [item]


def ranked(declaration: p.InkCode) -> Iterator[tuple[str, int, bool]]:
    """The items of a LIST, each with its number and whether the list starts with it."""
    rank = 0
    for member in subtrees(declaration.tree):
        word, given = member.children
        rank = whole_number("".join(words_of(given)), declaration.at) if isinstance(given, Tree) else rank + 1
        yield str(word), rank, member.data == "held_member"


def whole_number(digits: str, at: Placed) -> int:
    if len(digits) > limits.DIGITS or abs(number := int(digits)) > 2**31:
        raise p.slip(at, "this number is too large for ink")
    return number


def subtrees(tree: p.Syntax) -> list[p.Syntax]:
    return [own for own in tree.children if isinstance(own, Tree)]


def words_of(tree: p.Syntax) -> list[str]:
    return [str(own) for own in tree.children if isinstance(own, Token)]


def _twice(at: Placed, name: str, first: Placed) -> GamebookError:
    where = f"line {first.line}" + f" of {first.file}" * (first.file != at.file)
    return p.slip(at, f"{name} is also declared on {where}")
