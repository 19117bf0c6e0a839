"""Understand gamebooks: their maps, their true routes and their odds.

The names in `__all__` are the public library, with those of `gamebook.types` and `gamebook.plugins`. Every other
module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gamebook import showing as _showing

if TYPE_CHECKING:
    from gamebook.analyses.analyze import Analysis
    from gamebook.analyses.check import Check, check
    from gamebook.analyses.fight import FightOdds, fight
    from gamebook.analyses.items import Ledger, items
    from gamebook.analyses.markov import MarkovChain, markov_chain
    from gamebook.analyses.odds import Odds
    from gamebook.analyses.policy import Policy, policy
    from gamebook.analyses.result import Result
    from gamebook.analyses.route import Route, route
    from gamebook.analyses.simulate import Simulation
    from gamebook.analyses.sweep import Sweep
    from gamebook.engine.product import product_graph
    from gamebook.errors import GamebookError, LimitError, Problem
    from gamebook.formats.draft import BookBuilder, SectionBuilder
    from gamebook.formats.loading import load, parse
    from gamebook.graph import to_networkx
    from gamebook.model.book import Book
    from gamebook.model.caveat import Caveat
    from gamebook.render.commands.analyze import analyze
    from gamebook.render.commands.odds import odds
    from gamebook.render.commands.simulate import simulate
    from gamebook.render.commands.sweep import sweep
    from gamebook.render.conversion import Conversion, convert
    from gamebook.render.drawing import Drawing, draw
    from gamebook.render.reporting import Report, report

# Imported on first use, so that `gamebook --help` loads none of it.
_HOMES = {
    "Analysis": "analyses.analyze",
    "Book": "model.book",
    "BookBuilder": "formats.draft",
    "Caveat": "model.caveat",
    "Check": "analyses.check",
    "Conversion": "render.conversion",
    "Drawing": "render.drawing",
    "FightOdds": "analyses.fight",
    "GamebookError": "errors",
    "Ledger": "analyses.items",
    "LimitError": "errors",
    "MarkovChain": "analyses.markov",
    "Odds": "analyses.odds",
    "Policy": "analyses.policy",
    "Problem": "errors",
    "Report": "render.reporting",
    "Result": "analyses.result",
    "Route": "analyses.route",
    "SectionBuilder": "formats.draft",
    "Simulation": "analyses.simulate",
    "Sweep": "analyses.sweep",
    "analyze": "render.commands.analyze",
    "check": "analyses.check",
    "convert": "render.conversion",
    "draw": "render.drawing",
    "fight": "analyses.fight",
    "items": "analyses.items",
    "load": "formats.loading",
    "markov_chain": "analyses.markov",
    "odds": "render.commands.odds",
    "parse": "formats.loading",
    "policy": "analyses.policy",
    "product_graph": "engine.product",
    "report": "render.reporting",
    "route": "analyses.route",
    "simulate": "render.commands.simulate",
    "sweep": "render.commands.sweep",
    "to_networkx": "graph",
}

__all__ = [
    "Analysis",
    "Book",
    "BookBuilder",
    "Caveat",
    "Check",
    "Conversion",
    "Drawing",
    "FightOdds",
    "GamebookError",
    "Ledger",
    "LimitError",
    "MarkovChain",
    "Odds",
    "Policy",
    "Problem",
    "Report",
    "Result",
    "Route",
    "SectionBuilder",
    "Simulation",
    "Sweep",
    "analyze",
    "check",
    "convert",
    "draw",
    "fight",
    "items",
    "load",
    "markov_chain",
    "odds",
    "parse",
    "policy",
    "product_graph",
    "report",
    "route",
    "simulate",
    "sweep",
    "to_networkx",
]

_showing.show = lambda shown: import_module("gamebook.render.notebook").bundle(shown)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("plugins", "types"):
            return import_module(f"gamebook.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'gamebook' has no attribute {name!r}")
        return getattr(import_module(f"gamebook.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
