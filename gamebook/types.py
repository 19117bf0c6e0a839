"""The parts of books and of results, and the types of options, for annotations and `isinstance`."""

from gamebook.analyses.check.context import Finding
from gamebook.analyses.common.detail import Death, Length, Watch
from gamebook.analyses.common.result import Stage
from gamebook.analyses.common.rolled import HeroOdds, Progress
from gamebook.analyses.common.shape import Episode
from gamebook.analyses.common.walkthrough import Assumption, RouteStep
from gamebook.analyses.endings import StoryEnding
from gamebook.analyses.fight import LuckAdvice
from gamebook.analyses.items import Door, Item
from gamebook.analyses.items.counters import CounterUse
from gamebook.analyses.items.no_return import PointOfNoReturn
from gamebook.analyses.items.passes import Pass
from gamebook.analyses.items.shopping import Errand
from gamebook.analyses.odds.picks import Pick, Picks
from gamebook.analyses.odds.strategy import Tip
from gamebook.analyses.policy import Advice
from gamebook.analyses.policy.situations import Held
from gamebook.analyses.sweep import Row
from gamebook.engine.odds.contract import Chance, Reader
from gamebook.model.book import Counter, Section
from gamebook.model.expressions import Expr
from gamebook.model.settings import Settings
from gamebook.model.statements import Action, Choice, Ending, Statement

__all__ = [
    "Action",
    "Advice",
    "Assumption",
    "Chance",
    "Choice",
    "Counter",
    "CounterUse",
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
    "Pick",
    "Picks",
    "PointOfNoReturn",
    "Progress",
    "Reader",
    "RouteStep",
    "Row",
    "Section",
    "Settings",
    "Stage",
    "Statement",
    "StoryEnding",
    "Tip",
    "Watch",
]
