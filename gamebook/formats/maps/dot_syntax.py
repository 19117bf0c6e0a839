"""DOT text to its nodes, edges and subgraphs."""

import html
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gamebook.formats.source import Source
from gamebook.support.errors import LimitError, Problem

Looks = dict[str, str]
_SECONDS = 60
_TOKEN = re.compile(r'/\*.*?(?:\*/|\Z)|//[^\n]*|#[^\n]*|"(?:[^"\\]|\\.)*+"?|->|--|[\w.]+|\S', re.DOTALL)
_MARKUP = re.compile(r"</(b|i|u|font|td|table)>|<br\b[^<>]*/>", re.IGNORECASE)


@dataclass(frozen=True)
class DotGraph:
    """A group is a subgraph's name, label and nodes. `lines` says where each node is written."""

    name: str
    directed: bool
    looks: Looks
    nodes: dict[str, Looks]
    edges: list[tuple[str, str, Looks]]
    groups: list[tuple[str, str, list[str]]]
    lines: dict[str, int]


def parse_dot(source: Source) -> DotGraph:
    lines = _survey(source)
    command = [sys.executable, "-P", str(Path(__file__).with_name("dot_child.py"))]
    try:
        done = subprocess.run(
            command, input=source.text.encode(), capture_output=True, timeout=_SECONDS, env=graphviz_environment()
        )
    except subprocess.TimeoutExpired:
        raise LimitError(Problem(f"Graphviz did not read this in {_SECONDS} seconds", source.file)) from None
    said = done.stderr.decode(errors="replace")
    # Its one warning is of a name like 12a, which it would read as two nodes.
    if found := re.search(r"badly delimited number '(.*?)' in line (\d+)", said):
        raise source.error(f"Graphviz splits a name like {found[1]} in two", int(found[2]), "put the name in quotes")
    if found := re.search(r"Error: (.*?) in line (\d+)(.*)", said):
        cause = found[1].replace("memory exhausted", "nested too deeply")
        raise source.error(f"this is not valid DOT: {cause}{found[3]}", int(found[2]))
    if done.returncode:
        raise source.error(
            f"Graphviz cannot read this: {said.strip().splitlines()[-1] if said.strip() else 'it failed'}"
        )
    return DotGraph(**json.loads(done.stdout), lines=lines)


def graphviz_environment() -> dict[str, str]:
    """Graphviz folds case by the locale, where a Turkish I is no i, and picks its fonts by the language."""
    languages = ("LANGUAGE", "PANGO_LANGUAGE", "FC_LANG")
    return {key: value for key, value in os.environ.items() if key not in languages} | {"LC_ALL": "C"}


def words(label: str, **names: str) -> str:
    r"""A label as it is shown, on one line. `names` are what its escapes stand for: `N="12"` for `\N`."""
    escapes = {"N": "", "n": " ", "l": " ", "r": " "} | names
    if _MARKUP.search(label):
        label = re.sub(r"<[^<>]*>", " ", label)
    label = re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), label)
    return " ".join(html.unescape(label).split())


def record_fields(label: str) -> list[str]:
    """The fields of a record's label, without their ports."""
    fields = re.findall(r"(?:\\.|[^\\{|}])+", label)
    return [re.sub(r"(?<!\\)<[^<>]*>", "", field).strip() for field in fields]


def _survey(source: Source) -> dict[str, int]:
    """Where each name is first the subject of a statement, or else first used. Refuses what Graphviz would skip."""
    subjects: dict[str, int] = {}
    targets: dict[str, int] = {}
    depth, closed, before = 0, False, ""
    for token, line in _tokens(source.text):
        if not before and token.lower() not in ("strict", "graph", "digraph"):
            raise source.error("this is not DOT, which begins with `digraph` or `graph`", line)
        if closed and token != ";":
            raise source.error("more follows the end of the graph", line, "keep one graph in a file")
        depth += (token == "{") - (token == "}")
        closed |= token == "}" and not depth
        if before != "=":
            (targets if before in ("->", "--") else subjects).setdefault(token.strip('"'), line)
        before = token
    if not closed:
        raise source.error("the graph is never closed: the file seems to be cut off" if before else "the file is empty")
    return targets | subjects


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    """Without comments and HTML labels."""
    line, counted, place = 1, 0, 0
    while found := _TOKEN.search(text, place):
        line, counted, place = line + text.count("\n", counted, found.start()), found.start(), found.end()
        if found[0] == "<":
            place = _end_of_markup(text, place)
        if not found[0].startswith(("/*", "//", "#")):
            yield found[0], line


def _end_of_markup(text: str, place: int) -> int:
    depth = 1
    for bracket in re.compile("[<>]").finditer(text, place):
        depth += 1 if bracket[0] == "<" else -1
        if not depth:
            return bracket.end()
    return len(text)
