"""The command line. A command parses its options, calls one analysis and one renderer.

Heavy modules are imported inside the commands that need them, so that `--help` is quick.
"""

import click

from gamebook.cli import annotate, check, convert, designing, endings, fight, items, maps, odds, play, plugins, report
from gamebook.cli.process import MainGroup


@click.group(
    cls=MainGroup,
    commands=[
        maps.analyze,
        maps.route,
        maps.draw,
        maps.books,
        endings.endings,
        items.items,
        check.check,
        odds.odds,
        designing.simulate,
        designing.sweep,
        fight.fight,
        play.play,
        report.report,
        annotate.annotate,
        convert.convert,
        plugins.plugins,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="gamebook")
def main() -> None:
    """Understand a gamebook: its map, its true route, its faults and its odds.

    BOOK is a file, - for standard input, or a bundled book. Try:

    \b
      gamebook analyze deathtrap-dungeon --map map.svg
    """
