"""The command that lists the formats and combat systems: plugins."""

import sys

import click

from gamebook.cli.options import json_option, print_json
from gamebook.cli.process import NO


@click.command(short_help="List the formats and rules that other packages add.")
@json_option
def plugins(as_json: bool) -> None:
    """List the file formats and combat systems that installed packages add. Exit with 1 if any is left out."""
    from gamebook.formats.registry import FORMATS
    from gamebook.render.terminal.page import Page
    from gamebook.rules.registry import RULE_SETS
    from gamebook.support.registry import OURS

    found = [
        {"kind": kind, "name": name, "from": registry.origins[name]}
        for kind, registry in (("format", FORMATS), ("rules", RULE_SETS))
        for name in registry.all()
        if registry.origins[name] != OURS
    ]
    faults = [*FORMATS.excuses(), *RULE_SETS.excuses()]
    if as_json:
        print_json({"plugins": found, "faults": [fault.message for fault in faults], "caveats": []})
    else:
        rows = [list(row.values()) for row in found]
        (Page().table(["kind", "name", "from"], rows) if rows else Page().text("No plug-in is in use.")).show()
        for fault in faults:
            click.echo(str(fault), err=True)
    if faults:
        sys.exit(NO)
