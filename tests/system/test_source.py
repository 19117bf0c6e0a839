"""Rules about the source as a whole."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions

from tests import ROOT


def nodes(*kinds):
    for path in sorted((ROOT / "gamebook").rglob("*.py")):
        yield from ((path, node) for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kinds))


def normalised(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared, providers = set(map(normalised, project["dependencies"])), packages_distributions()
    imported = {
        (node.module if isinstance(node, ast.ImportFrom) else alias.name).partition(".")[0]
        for _, node in nodes(ast.Import, ast.ImportFrom)
        for alias in node.names
    } - {"gamebook", *sys.stdlib_module_names}
    assert "lark" in imported
    assert {name for name in imported if declared.isdisjoint(map(normalised, providers.get(name, [name])))} == set()


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for path, node in nodes(ast.ClassDef):
        homes[node.name].append(str(path.relative_to(ROOT)))
    assert "Book" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
