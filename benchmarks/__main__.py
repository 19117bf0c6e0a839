"""Runs the named benchmarks, or all of them. Exits with 1 if a target is missed."""

import argparse
import sys

from benchmarks import harness, importing, limits, odds, page, report, simulation, soundness, stories, study

BENCHMARKS = {
    "start-up": study.start_up,
    "route": study.route,
    "open-world": study.open_world,
    "scaling": study.scaling,
    "chain": study.chain,
    "items": soundness.items,
    "check": soundness.check,
    "stories": stories.stories,
    "simulate": simulation.simulate,
    "importing": importing.importing,
    "limits": limits.limits,
    "report": report.report,
    "page": page.page,
    "storm": odds.storm,
    "odds": odds.odds,
    "hero": odds.hero,
    "heroes": odds.heroes,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    verdicts = [harness.report(name, BENCHMARKS[name]()) for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
