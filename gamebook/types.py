"""The parts of books and of results, and the types of options, for annotations and `isinstance`."""

from gamebook.analyses.chances.detail import Death, Length, Watch
from gamebook.analyses.chances.rolled import HeroOdds, Progress
from gamebook.analyses.chances.situations import Held
from gamebook.analyses.chances.strategy import Tip
from gamebook.analyses.checks.inquiry import Finding
from gamebook.analyses.dossier.compiling import Stage
from gamebook.analyses.fight import LuckAdvice
from gamebook.analyses.items import Door, Item
from gamebook.analyses.ledger.no_return import PointOfNoReturn
from gamebook.analyses.ledger.passes import Pass
from gamebook.analyses.ledger.shopping import Errand
from gamebook.analyses.policy import Advice
from gamebook.analyses.shape import Episode
from gamebook.analyses.sweep import Row
from gamebook.analyses.walkthrough import RouteStep
from gamebook.engine.odds.contract import Chance, Reader
from gamebook.model.book import Counter, Section
from gamebook.model.expressions import Expr
from gamebook.model.settings import Settings
from gamebook.model.statements import Action, Choice, Ending, Statement

__all__ = [
    "Action",
    "Advice",
    "Chance",
    "Choice",
    "Counter",
    "Death",
    "Door",
    "Ending",
    "Episode",
    "Errand",
    "Expr",
    "Finding",
    "Held",
    "HeroOdds",
    "Item",
    "Length",
    "LuckAdvice",
    "Pass",
    "PointOfNoReturn",
    "Progress",
    "Reader",
    "RouteStep",
    "Row",
    "Section",
    "Settings",
    "Stage",
    "Statement",
    "Tip",
    "Watch",
]
