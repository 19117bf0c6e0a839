"""The report as one HTML file, with its script, style and data inside."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import jinja2
import networkx as nx
from markupsafe import Markup

from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.readings import doubts
from gamebook.model.wording import counted, percent
from gamebook.render.maps.looks import FILLS, HEAT, heat_colour, heat_ink
from gamebook.reporting.data import Missing, ReportData
from gamebook.reporting.page import tables
from gamebook.reporting.page.facts import facts, known
from gamebook.reporting.page.labels import Labels
from gamebook.reporting.page.scene import Plain, scene
from gamebook.reporting.page.words import hero_text, one_in, reflowed
from gamebook.support.errors import GamebookError

# In order: they share one scope, and each may use at once only what comes before it.
_SCRIPTS = "book elements address memory camera layers boxes lines painter overview gestures outline section stuck item"
_SCRIPTS += " search hero steps study keys print main"
_STYLES = "theme frame map card study named phone print"
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")


def report_page(report: ReportData, live: bool = False) -> str:
    """With `live`, the page keeps asking its own address whether it has changed. Otherwise it asks for nothing."""
    labels = Labels(report.book)
    graph = labels.with_numbers(to_networkx(report.book))
    script = _joined("script", "js", _SCRIPTS.split() + ["live"] * live)
    drawn, data = _scene(report, graph, labels), facts(report, graph)
    page = (
        _environment(labels, {name for name, _ in data["items"]})
        .get_template("page.html")
        .render(
            **vars(report),
            caveats=[*tables.doubts_of_all(report), *drawn["caveats"]],
            title=_title(report.book),
            graph=graph,
            is_whole=not doubts(report.book),
            has_win=data["hasWin"],
            is_scripted=labels.words.is_scripted,
            kinds_held=Counter(kind for _, kinds in graph.nodes(data="kinds") for kind in kinds),
            no_map=drawn.get("missing"),
            data=data | {"scene": drawn, "heat": HEAT, "isScripted": labels.words.is_scripted},
            fills=FILLS,
            script=script,
            style=_joined("style", "css", _STYLES.split()),
            policy=_policy(script, live),
        )
    )
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", page)


def _title(book: Book) -> str:
    is_from_a_file = book.file and not book.file.startswith("<")  # as <stdin> does
    return book.title or (Path(book.file).stem if is_from_a_file else "Untitled book")


def _scene(report: ReportData, graph: nx.DiGraph, labels: Labels) -> Plain:
    analysis = known(report.analysis)
    try:
        return scene(graph, analysis.episodes if analysis else [], labels)
    except GamebookError as error:
        return {"boxes": [], "links": [], "caveats": [], "missing": error.problems[0].message}


def _joined(folder: str, suffix: str, names: Iterable[str]) -> Markup:
    return Markup("\n".join((files(__package__) / folder / f"{name}.{suffix}").read_text("utf-8") for name in names))


def _policy(script: str, live: bool) -> str:
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    rules = ["default-src 'none'", f"script-src 'sha256-{digest}'", "style-src 'unsafe-inline'", "img-src data:"]
    return "; ".join([*rules, "base-uri 'none'", "form-action 'none'", *["connect-src 'self'"] * live])


def _environment(labels: Labels, items: set[str]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.tests["missing"] = lambda part: isinstance(part, Missing)
    environment.tests["item"] = lambda name: name in items
    environment.filters |= {"counted": counted, "percent": percent, "one_in": one_in}
    environment.filters |= {"hero": hero_text, "heat": heat_colour, "heat_ink": heat_ink, "reflowed": reflowed}
    environment.filters |= {"spaced": labels.spaced, "name": labels.words.name}
    environment.filters["condition"] = labels.condition
    environment.globals["tables"] = tables
    return environment
