"""A sweep as rows and columns, for a spreadsheet."""

from gamebook.analyses.sweep import Row, Sweep
from gamebook.render.spreadsheet import Cell


def sweep_table(sweep: Sweep) -> list[list[Cell]]:
    """The headings, then a line for each setting. An infinite mean is "inf"."""
    tallied = {
        name: sorted({value for row in sweep.rows for value in (row.tally or {})[name]})
        for name in sweep.rows[0].tally or ()
    }
    any_typical = any(row.detail_for == "typical" for row in sweep.rows)
    any_doubt = any(row.bounds != (row.win, row.win) for row in sweep.rows)

    def cells(row: Row) -> list[tuple[str, Cell]]:
        found: list[tuple[str, Cell]] = [*row.set.items(), ("win", row.win)]
        if any_doubt and row.bounds:
            found += zip(("at least", "at most"), row.bounds, strict=True)
        if row.enough is not None:
            found.append(("enough", "yes" if row.enough else "no"))
        if any_typical:
            found.append(("the rest is for", "the typical hero" if row.detail_for == "typical" else "all"))
        if row.outcomes and row.length:
            found += [(outcome, chance) for outcome, chance in row.outcomes.items() if outcome != "win"]
            found.append(("mean length", _mean(row.length.mean)))
        found += [(f"mean {name}", watch.mean) for name, watch in (row.watch or {}).items()]
        for name, times in (row.tally or {}).items():
            found += [(f"{name} = {value}", _mean(times.get(value, 0))) for value in tallied[name]]
        return found

    lines = list(map(cells, sweep.rows))
    return [[heading for heading, _ in lines[0]], *([cell for _, cell in line] for line in lines)]


def _mean(mean: Cell) -> Cell:
    return "inf" if mean is None else mean
