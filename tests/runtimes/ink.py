"""Compares our reading of ink stories with inkjs: python -m tests.runtimes.ink INKJS STORY...

INKJS is a folder in which `npm install inkjs` was run. At each turn of seeded random plays, the text, the choices on
offer and the way of stopping must be the same. Our play to each choice and each stop must be one that inkjs can take.
"""

import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import click

import gamebook
from gamebook.engine.proofs.coverage import Coverage
from gamebook.model import statements as s
from gamebook.model.readings import doubts
from gamebook.rules.steps import Begin, Decide, Stop, Throw
from tests.formats.ink.cases import PLAYS
from tests.naive.ink_stories import random_ink
from tests.runtimes.following import Follower, TooManyWays
from tests.runtimes.inkjs import inkjs

_TURNS = 150
_SEEDS = 300


class Comparison:
    def __init__(self, ask, plays, has_witnesses):
        self.ask, self.plays, self.has_witnesses = ask, plays, has_witnesses
        self.counts = Counter()

    def story(self, path):
        verdict, why = self._verdict(path)
        self.counts[f"stories that {verdict}"] += 1
        if why:
            click.echo(f"{path}: {why}")

    def _verdict(self, path):
        refused = self.ask("open", file=str(path)).get("refused")
        try:
            book = gamebook.load(path)
        except gamebook.GamebookError as error:
            is_alike = refused or not path.read_text(encoding="utf-8").strip()
            return ("are empty, or that both refuse", "") if is_alike else ("DISAGREE", f"only we refuse it: {error}")
        if refused:
            return "only inkjs refuses", refused
        follower = Follower(book)
        try:
            for play in self.ask("wander", plays=self.plays, turns=_TURNS):
                if play[-1]["stop"].startswith("RangeError"):
                    return "crash inkjs", play[-1]["stop"]
                if fault := follower.fault(play):
                    return "DISAGREE", f"after {[turn.get('pick') for turn in play][:20]}, {fault}"
                self.counts["turns of random play that agree"] += len(play)
        except TooManyWays:
            return "have too many ways to follow", "one turn has too many ways to follow"
        if doubts(book):
            return "agree, with something marked unknown", ""
        fault = self._witnesses(follower) if self.has_witnesses else ""
        return "DISAGREE" if fault else "agree", fault

    def _witnesses(self, follower):
        steps = follower.steps
        goals = [at for at, own in enumerate(steps) if isinstance(own, Stop) or _is_choice(own)]
        coverage = Coverage(follower.machine.program, [], [[goal] for goal in goals])
        for goal in filter(coverage.plays.__contains__, goals):
            nodes = coverage.plays[goal].from_start()
            picks = [
                self._pick(follower, own, after) for own, after in pairwise(nodes) if _is_choice(steps[after.step])
            ]
            stop = ("stuck" if steps[goal].outcome == "stuck" else "end") if isinstance(steps[goal], Stop) else ""
            has_dice = any(isinstance(steps[node.step], Throw) for node in nodes)
            if self.ask("replay", picks=picks, stop=stop, seeds=_SEEDS if has_dice else 1):
                self.counts["witnesses that replay" + ", and are stuck" * (stop == "stuck")] += 1
            elif has_dice:
                self.counts[f"witnesses that need luck that {_SEEDS} seeds lacked"] += 1
            else:
                return f"inkjs cannot take {picks} and then {stop or 'go on'}"
        return ""

    def _pick(self, follower, node, after):
        """The place of a choice, and how many before it on offer have the same."""
        step = follower.steps[node.step]
        place = follower.place(step, follower.steps[after.step].source)
        offers = follower.offers((node.step, node.flags, node.counters)) if isinstance(step, Decide) else []
        alike = [state[0] for own, state in offers if own == place]
        return place, alike.index(after.step) if after.step in alike else 0


def _is_choice(step):
    return isinstance(step, Begin) and isinstance(step.source, s.Choice)


@click.command(help=__doc__)
@click.argument("folder", metavar="INKJS", type=click.Path(exists=True, path_type=Path))
@click.argument("stories", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--plays", default=20, help="Random plays of each story.")
@click.option("--random", "count", default=0, help="So many random stories too.")
@click.option("--cases", is_flag=True, help="The small stories of our own tests too.")
@click.option("--first", default=0, help="The seed of the first random story.")
@click.option("--witnesses/--no-witnesses", default=True)
def main(folder, stories, plays, count, cases, first, witnesses):
    with inkjs(folder) as ask, tempfile.TemporaryDirectory() as made:
        comparison = Comparison(ask, plays, witnesses)
        for path in stories:
            comparison.story(path.resolve())
        texts = {name: story for name, (story, *_) in PLAYS.items() if cases}
        texts |= {f"random-{seed}": random_ink(seed) for seed in range(first, first + count)}
        for name, text in texts.items():
            (path := Path(made, f"{name}.ink")).write_text(text, encoding="utf-8")
            comparison.story(path)
    for what, number in sorted(comparison.counts.items()):
        click.echo(f"{number:>7,} {what}")
    sys.exit("stories that DISAGREE" in comparison.counts)


if __name__ == "__main__":
    main()
