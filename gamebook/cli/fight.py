"""The command that needs no book: fight."""

from typing import Any

import click

import gamebook
from gamebook.cli import completion
from gamebook.cli.options import answer, json_option


@click.command(short_help="The odds of one fight, and when to spend luck.")
@click.option("--skill", type=int, required=True, metavar="N", help="Your skill, or combat skill.")
@click.option("--stamina", type=int, required=True, metavar="N", help="Your stamina, or endurance.")
@click.option("--luck", type=int, metavar="N", help="Your luck. Lone Wolf has none.")
@click.option(
    "--foe", required=True, multiple=True, metavar="SKILL/STAMINA", help="Repeat it for foes fought one after another."
)
@click.option(
    "--rules",
    default="fighting-fantasy",
    metavar="RULES",
    shell_complete=completion.rules,
    help="fighting-fantasy (default) or lone-wolf.",
)
@click.option("--exact", is_flag=True, help="Give the chance as a fraction.")
@json_option
def fight(as_json: bool, **options: Any) -> None:
    """Work out the chance of winning one fight, with luck spent as well as it can be.

    \b
      gamebook fight --skill 9 --stamina 14 --luck 9 --foe 10/8
    """
    from gamebook.render.terminal.fight import fight_page

    result = gamebook.fight(**options)
    answer(result, as_json, lambda: fight_page(result, options["foe"], options["luck"]))
