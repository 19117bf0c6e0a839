"""The public surface: its names and signatures are pinned, and its docstrings' examples run."""

import dataclasses
import doctest
import inspect
import re
import typing
from importlib import import_module
from pathlib import Path

import pytest

import gamebook
from gamebook import plugins, types
from gamebook.cli import main
from gamebook.model.statements import Written
from tests import ROOT

PACKAGE = Path(gamebook.__file__).parent
PINNED = ROOT / "tests" / "public_names.txt"
PUBLIC = {
    f"{home.__name__}.{name}": getattr(home, name) for home in (gamebook, plugins, types) for name in home.__all__
}
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
# Options that are `load`'s, or only say how to print; and those that the command knows by another name.
NOT_FOR_FUNCTIONS = {"book", "as_json", "format", "link_phrase", "story", "encoding", "overlays", "todos", "live"}
RENAMED = {"picture": "map", "table": "csv"}


def is_ours(thing):
    return (inspect.isclass(thing) or inspect.isfunction(thing)) and thing.__module__.startswith("gamebook")


def methods(thing):
    members = vars(thing).items() if inspect.isclass(thing) else ()
    return {name: member for name, member in members if name[0] != "_" and inspect.isfunction(member)}


def signature(function):
    """Without the annotations and the defaults' addresses, whose spelling is Python's."""
    given = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in given.parameters.values()]
    text = str(given.replace(parameters=bare, return_annotation=given.empty))
    return re.sub(r"<function .*? at \w+>", "...", text)


def surface():
    for name, thing in PUBLIC.items():
        if not is_ours(thing) or name.endswith("NOTHING"):
            yield name
        elif inspect.isfunction(thing):
            yield name + signature(thing)
        else:
            fields = [f.name for f in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
            computed = [key for key, member in vars(thing).items() if isinstance(member, property)]
            made = signature(thing) if thing is gamebook.BookBuilder else ""
            yield " ".join([name + made, *(key for key in (*fields, *computed) if key[0] != "_")])
            yield from (f"{name}.{key}{signature(m)}" for key, m in methods(thing).items() if key not in fields)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(module), verbose=False)
    assert tried and not failed


def test_public_names_are_explained():
    for name, thing in PUBLIC.items():
        if is_ours(thing) and not name.endswith("NOTHING"):
            assert thing.__doc__ and not thing.__doc__.startswith(f"{thing.__name__}("), name
            assert ">>> " in thing.__doc__ or name.startswith("gamebook.types."), name


def test_the_surface_is_as_pinned():
    """People's programs rely on each line of the file: add to it, and take nothing away."""
    assert list(surface()) == PINNED.read_text().splitlines()


@pytest.mark.parametrize("name", sorted(set(main.commands) & set(gamebook.__all__)))
def test_a_function_has_the_options_of_its_command(name):
    taken = set(inspect.signature(getattr(gamebook, name)).parameters)
    taken |= set(types.Settings.__annotations__) if "settings" in taken else set()
    taken |= {"output"} if "path" in taken else set()
    assert {RENAMED.get(option.name, option.name) for option in main.commands[name].params} - NOT_FOR_FUNCTIONS <= taken


def test_every_type_in_a_public_annotation_has_a_public_name():
    def classes(hint):
        parts = hint if isinstance(hint, list) else typing.get_args(hint)
        return [found for part in parts for found in classes(part)] if parts else [hint] * is_ours(hint)

    things = [thing for name, thing in PUBLIC.items() if is_ours(thing) and not name.startswith("gamebook.plugins.")]
    met = {
        found
        for thing in things
        for part in (thing, *methods(thing).values())
        for key, hint in typing.get_type_hints(part).items()
        if key[0] != "_"
        for found in classes(hint)
    }
    assert gamebook.Caveat in met and types.Progress in met
    assert all(issubclass(found, Written) for found in met if found not in things)  # the kinds of a section's parts
