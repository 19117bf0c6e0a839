"""JSON to a Book, by way of .book lines, so that one parser checks every statement."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gamebook.formats.book.reader import read_book
from gamebook.formats.book.scope import scene_name
from gamebook.formats.book.spelling import label, target_text
from gamebook.formats.book.syntax import Complaint, has_comment
from gamebook.formats.book.versions import VERSIONS
from gamebook.formats.book.writer import prose
from gamebook.formats.json import NAME
from gamebook.formats.source import Source
from gamebook.formats.text import NO_CHARACTER, tidy
from gamebook.model.book import Book
from gamebook.support.errors import GamebookError, Problem, did_you_mean

_Line = tuple[str, str]  # with its place in the document

# Each object's keys, with the value that stands for a missing one, which also gives its type.
_BOOK = dict.fromkeys(["format", "title", "author", "text", "rules", "start"], "") | {
    "version": 0,
    "partial": False,
    "header": [],
    "sections": [],
}
_SECTION = {"id": "", "title": "", "text": "", "statements": [], "choices": [], "scenes": []}
_SCENE = {"name": "", "statements": [], "choices": []}
_CHOICE = {"target": "", "jump": "", "scene": "", "label": "", "condition": "", "otherwise": False, "effects": ""}
_IDS = ("id", "target", "start")
_TYPES = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
_OUT_OF_PLACE = re.compile(r"\s*(>|->|→|scene\s+\w|section\b(?!\s*[-+*]?=))", re.IGNORECASE)
_TWIN = re.compile(r"(there is already a section .*|.* was already (?:given|declared)) on line ([0-9]{1,9})")


class _Misfit(Exception):
    """The place, what is wrong there, and maybe a fix."""


def read(source: Source) -> Book:
    document = _document(source)
    try:
        lines = list(_book(document))
    except _Misfit as misfit:
        place, message, *fix = misfit.args
        raise source.error(f"{place}: {message}", fix="".join(fix)) from None
    places = ["the document", *(place for _, place in lines), "sections"]
    try:
        return read_book("\n".join(text for text, _ in lines), source.file, lambda _: 0)
    except GamebookError as error:
        raise type(error)(*[_placed(problem, places) for problem in error.problems]) from None


def _placed(problem: Problem, places: list[str]) -> Problem:
    message = problem.message
    # The book's own words can end a message in the same way.
    if (twin := _TWIN.fullmatch(message)) and int(twin[2]) < problem.line:
        message = f"{twin[1]} at {places[int(twin[2])]}"
    return replace(problem, message=f"{places[problem.line]}: {message}", line=0, column=0)


def _document(source: Source) -> dict[str, Any]:
    try:
        document = json.loads(source.decoded, object_pairs_hook=_without_twins)
    except json.JSONDecodeError as error:
        is_cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the file stops short: it seems to be cut off" if is_cut_off else f"this is not JSON: {error.msg}"
        raise GamebookError(Problem(cause, source.file, error.lineno, error.colno)) from None
    except _Misfit as misfit:
        raise source.error(": ".join(misfit.args)) from None
    except (RecursionError, ValueError):
        raise source.error("this JSON is nested too deep, or has too long a number, to be a book") from None
    if not isinstance(document, dict) or document.get("format") != NAME:
        fix = "`gamebook convert BOOK --to json` writes the JSON that can be read"
        raise source.error(f'this JSON is not a book: it has no "format": "{NAME}"', fix=fix)
    if (version := document.get("version")) not in VERSIONS:
        fix = "upgrade gamebook" if isinstance(version, int) and version > VERSIONS[-1] else 'write: "version": 1'
        raise source.error(
            f"version: this gamebook reads up to version {VERSIONS[-1]}, not {json.dumps(version)}", fix=fix
        )
    return document


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _Misfit(key, "this key is given twice in one object")
        found[key] = value
    return found


def _fields(given: Any, defaults: dict[str, Any], place: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _Misfit(place, "this must be an object")
    fields = dict(defaults)
    for key, value in given.items():
        at = f"{place}.{key}".removeprefix(".")
        if key not in defaults:
            raise _Misfit(at, "there is no such key", did_you_mean(key, defaults) or f"use: {', '.join(defaults)}")
        if value is not None:
            value = str(value) if key in _IDS and type(value) is int else value
            fields[key] = _checked(value, type(defaults[key]), at, is_prose=key == "text")
    return fields


def _checked(value: Any, kind: type, place: str, is_prose: bool = False) -> Any:
    if type(value) is not kind:
        raise _Misfit(place, f"this must be {_TYPES[kind]}")
    if isinstance(value, str):
        value = tidy(value)
        if "\n" in value and not is_prose:
            raise _Misfit(place, "this must be on one line")
        if NO_CHARACTER.search(value):
            raise _Misfit(place, "this holds something that is not a character")
    return value


def _code(value: Any, place: str, is_line: bool = False) -> str:
    """A piece of .book text, which must not hide what follows it, nor as a line open a section or a choice."""
    text: str = _checked(value, str, place)
    if has_comment(text) or (is_line and _OUT_OF_PLACE.match(text)):
        raise _Misfit(place, "a comment, a heading, a choice or prose cannot stand here")
    return text


def _book(document: dict[str, Any]) -> Iterator[_Line]:
    book = _fields(document, _BOOK, "")
    for key, spell in (("title", label), ("author", label), ("start", target_text)):
        yield (f"{key} {spell(book[key])}" if book[key] else ""), key
    yield (f"rules {_code(book['rules'], 'rules')}" if book["rules"] else ""), "rules"
    yield "partial" * book["partial"], "partial"
    yield from ((line, "text") for line in prose(book["text"]))
    yield from _codes(book["header"], "header")
    if not book["sections"]:
        raise _Misfit("sections", "the book has no sections")
    for number, section in enumerate(book["sections"]):
        yield from _section(section, f"sections[{number}]")


def _codes(texts: list[Any], place: str) -> list[_Line]:
    return [
        (_code(text, f"{place}[{number}]", is_line=True), f"{place}[{number}]") for number, text in enumerate(texts)
    ]


def _section(given: Any, place: str) -> Iterator[_Line]:
    section = _fields(given, _SECTION, place)
    if not section["id"]:
        raise _Misfit(place, "a section needs an id")
    yield f"section {target_text(section['id'])} {label(section['title'])}".rstrip(), place
    yield from ((line, f"{place}.text") for line in prose(section["text"]))
    yield from _body(section, place)
    for number, own in enumerate(section["scenes"]):
        at = f"{place}.scenes[{number}]"
        scene = _fields(own, _SCENE, at)
        yield _scene(scene["name"], f"{at}.name"), at
        yield from _body(scene, at)


def _scene(name: str, place: str) -> str:
    try:
        return f"scene {scene_name(name)}"
    except Complaint as complaint:
        raise _Misfit(place, complaint.message if name else "a scene needs a name", complaint.fix) from None


def _body(fields: dict[str, Any], place: str) -> Iterator[_Line]:
    yield from _codes(fields["statements"], f"{place}.statements")
    for number, choice in enumerate(fields["choices"]):
        yield _choice(choice, f"{place}.choices[{number}]")


def _choice(given: Any, place: str) -> _Line:
    choice = _fields(given, _CHOICE, place)
    jump, condition, effects = (_code(choice[key], f"{place}.{key}") for key in ("jump", "condition", "effects"))
    scene = choice["scene"] and _scene(choice["scene"], f"{place}.scene")
    if sum(map(bool, (choice["target"], jump, scene))) != 1:
        raise _Misfit(place, "a choice needs either a target or a jump" + ", or else a scene" * bool(scene))
    if condition and choice["otherwise"]:
        raise _Misfit(place, "a choice cannot have both a condition and otherwise")
    words = ["->", f"({jump})" if jump else scene or target_text(choice["target"]), label(choice["label"])]
    words += [condition and f"if {condition}", "otherwise" * choice["otherwise"], effects and f": {effects}"]
    return " ".join(filter(None, words)), place
