"""Charts of odds, simulations and sweeps."""

from gamebook.render.charts.canvas import SUFFIXES
from gamebook.render.charts.odds import odds_chart
from gamebook.render.charts.sweep import check_panels, sweep_chart

__all__ = ["SUFFIXES", "check_panels", "odds_chart", "sweep_chart"]
