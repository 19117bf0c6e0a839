"""Two books side by side, for the same hero."""

import gamebook

HERO = {"skill": 10, "stamina": 20, "luck": 10}


def figures(book: gamebook.Book) -> dict[str, str]:
    study = gamebook.analyze(book)
    if study.route is None or study.forced is None:
        raise SystemExit(f"no play wins {book.title}")
    return {
        "": study.title,
        "sections": str(study.sections),
        "shortest win": str(len(study.route)),
        # The share of a shortest win that every other win must read too.
        "linearity": f"{len(study.forced) / len(set(study.route)):.1%}",
        "death density": f"{study.death_density:.1%}",
        "chance to win": f"{float(gamebook.odds(book, set=HERO).win):.10f}",
    }


if __name__ == "__main__":
    one, other = (figures(gamebook.load(name)) for name in ("drowned-bell", "deathtrap-dungeon"))
    for row in one:
        print(f"{row:<16}{one[row]:>20}{other[row]:>20}")
